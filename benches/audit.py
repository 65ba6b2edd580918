"""Time `squeeze audit` beside `jq -c .type` on a 100 MB transcript, and measure its peak memory.

The transcript is one of Claude Code's, repeated with fresh ids as one unbroken conversation, so that
all of it is in context.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "testdata" / "transcripts" / "claude.jsonl"
SIZE = 100_000_000
RUNS = 7
ID = re.compile(r'("(?:uuid|parentUuid|id|tool_use_id)":"[^"]+)"')


def grow(sample: Path, target: Path) -> None:
    text = sample.read_text()
    leaf = [record["uuid"] for record in map(json.loads, text.splitlines()) if "uuid" in record][-1]
    with target.open("w") as out:
        copy = 0
        while out.tell() < SIZE:
            parent = f'"{leaf}-{copy - 1}"' if copy else "null"
            out.write(ID.sub(rf'\1-{copy}"', text).replace('"parentUuid":null', f'"parentUuid":{parent}'))
            copy += 1


def measure(command: list[str], home: str) -> tuple[float, float]:
    """Seconds, and peak MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env={"HOME": home, "PATH": os.environ["PATH"]}
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squeeze", help="a release build")
    parser.add_argument("sample", nargs="?", type=Path, default=SAMPLE, help="the transcript to repeat")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        transcript = Path(home, "long.jsonl")
        grow(args.sample, transcript)
        commands = [[args.squeeze, "audit", str(transcript)], ["jq", "-c", ".type", str(transcript)]]
        rounds = [[measure(command, home) for command in commands] for _ in range(RUNS)]
    audit, jq = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True))
    peak = max(ours[1] for ours, _ in rounds)
    print(f"audit {audit:.2f} s, jq {jq:.2f} s, ratio {audit / jq:.2f}; audit's peak memory {peak:.0f} MiB")


if __name__ == "__main__":
    main()
