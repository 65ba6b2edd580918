"""The inputs that compare.py times."""

import json
import random
import re
import string
from collections.abc import Callable
from pathlib import Path

LOGS = Path(__file__).resolve().parent.parent / "testdata" / "logs"
SAMPLES = {
    "cargo": ["cargo-test-pass", "cargo-test-fail"],
    "pytest": ["pytest-verbose-pass", "pytest-fail"],
    "npm": ["npm-install-deprecations", "jest-fail"],
    "diff": ["git-diff", "git-show"],
    "ci": ["ci-github-download"],
    "server": ["nginx-access", "server-json-lines", "server-logfmt"],
}
UNREPEATED = "unrepeated"
TOOL_KINDS = {"test", "build", "install", "lint", "trace", "mixed"}
LETTERS = (string.ascii_lowercase * 10)[:256].encode()


def sample(case: str) -> bytes:
    return (LOGS / case / "input.log").read_bytes()


def unrepeated(size: int) -> bytes:
    """All the tools' logs, each copy with names and paths of its own, so that few lines have been seen before."""
    kinds = {
        path.parent.name: json.loads(path.read_text())["kind"] for path in sorted(LOGS.glob("*/case.json"))
    }
    logs = b"".join(sample(name) for name, kind in kinds.items() if kind in TOOL_KINDS)
    pieces = re.sub(rb"(?<!\S)(?=\S*[_/])([^\se]*)e", b"\\1\0", logs).split(b"\0")
    seeded = random.Random(1)
    copies = range(size // len(logs) + 1)
    return b"".join(seeded.randbytes(4).translate(LETTERS).join(pieces) for _ in copies)


def typical(name: str, size: int) -> bytes:
    """The samples of one kind, repeated with new clock times and test names."""
    if name == UNREPEATED:
        return unrepeated(size)
    pieces = re.split(rb"\d\d:\d\d:\d\d", b"".join(map(sample, SAMPLES[name])))
    text = bytearray()
    copy = 0
    while len(text) < size:
        clock = b"%02d:%02d:%02d" % (copy // 3600 % 24, copy // 60 % 60, copy % 60)
        text += clock.join(pieces).replace(b"::test", b"::test%d" % copy)
        copy += 1
    return bytes(text)


def repeat(piece: bytes, size: int) -> bytes:
    """Copies of `piece`, with a random letter for each question mark."""
    copies = size // len(piece)
    text = bytearray(piece * copies)
    seeded = random.Random(1)
    for mark in re.finditer(rb"\?", piece):
        text[mark.start() :: len(piece)] = seeded.randbytes(copies).translate(LETTERS)
    return bytes(text)


def after_log(piece: bytes, size: int) -> bytes:
    """Alone, such text would pass whole as content, and the filter would have nothing to do."""
    return sample("cargo-test-fail") + repeat(piece, size)


WORST: dict[str, Callable[[int], bytes]] = {
    "Every line a new error": lambda size: repeat(b"src/????.c:12:9: error: no ?????? in ???????\n", size),
    "Every line a new template": lambda size: repeat(
        b"2026-06-03 14:07:11 INFO ?????? ???? ???????? ????? ???????\n", size
    ),
    "One-byte lines": lambda size: after_log(b"?\n", size),
    "One endless line": lambda size: after_log(b"?????? ???? ", size),
    "One endless block": lambda size: (
        b"Traceback (most recent call last):\n" + repeat(b'  File "????.py", line 7, in ??????\n', size)
    ),
    "All colour codes": lambda size: after_log(b"\x1b[1m\x1b[31m\x1b[0m" * 6 + b"\n", size),
    "One huge JSON array": lambda size: (
        b"[" + repeat(b'{"id":4711,"name":"????????","tags":["???","????"],"ok":true},', size) + b"{}]\n"
    ),
}
