"""Run squeeze beside other tools, and rewrite the tables and charts of docs/benchmarks.md.

Needs Linux, ripgrep, GNU time and `pip install rs-bpe`. rtk and squeez join in if they are on PATH.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import charts
import inputs

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
ALARMS = "error|fail|warn|panic"
RIPGREP = ["rg", "-ci", ALARMS]
PEERS = {"rtk pipe": ["rtk", "pipe"], "rtk log": ["rtk", "log"], "squeez filter": ["squeez", "filter"]}
PEER_MB = 8  # rtk pipe refuses more than 10 MiB
RUNS = 3
START_UPS = 100
NO_NETWORK = ["unshare", "--net", "--map-root-user"]
COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")

Tools = dict[str, list[str]]


@dataclass
class Cost:
    seconds: float
    mib: float


@contextmanager
def scratch_home() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as home:
        yield {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}


def check(command: list[str], status: int, complaint: str = "") -> None:
    found_nothing = ALARMS in command and status == 1
    if status and not found_nothing:
        sys.exit(f"{' '.join(command)} ended with status {status}\n{complaint}".strip())


def output(command: list[str], text: bytes = b"") -> str:
    with scratch_home() as env:
        done = subprocess.run(command, input=text, capture_output=True, env=env, cwd=env["HOME"], check=False)
    check(command, done.returncode, done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def cpu_seconds(command: list[str], log: Path) -> float:
    with scratch_home() as env, subprocess.Popen(["cat", log], stdout=subprocess.PIPE) as cat:
        child = subprocess.Popen(
            command, stdin=cat.stdout, stdout=subprocess.DEVNULL, env=env, cwd=env["HOME"]
        )
        _, status, usage = os.wait4(child.pid, 0)
    check(command, os.waitstatus_to_exitcode(status))
    return usage.ru_utime + usage.ru_stime


def costs(tools: Tools, text: bytes) -> dict[str, Cost]:
    """The tools take turns, so that a busy spell slows them alike."""
    with tempfile.TemporaryDirectory() as folder:
        log, report = Path(folder, "log"), Path(folder, "peak")
        log.write_bytes(text)
        rounds = [{tool: cpu_seconds(command, log) for tool, command in tools.items()} for _ in range(RUNS)]
        found = {}
        for tool, command in tools.items():
            # A child of this script would report the script's own peak, so GNU time stands between.
            cpu_seconds(["time", "-q", "-f", "%M", "-o", str(report), *command], log)
            found[tool] = Cost(min(times[tool] for times in rounds), int(report.read_text()) / 1024)
    return found


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---", *["---:"] * (len(head) - 1)], *rows])


def race(tools: Tools, megabytes: int) -> tuple[str, dict[str, dict[str, float]]]:
    """A table, and its multiples of ripgrep's time by input and tool."""
    tools = {**tools, "ripgrep": RIPGREP}
    found = {
        name: costs(tools, inputs.typical(name, megabytes * 10**6))
        for name in [inputs.UNREPEATED, *inputs.SAMPLES]
    }
    ratios = {
        name: {tool: cost.seconds / by_tool["ripgrep"].seconds for tool, cost in by_tool.items()}
        for name, by_tool in found.items()
    }
    rows = [
        [
            tool,
            *(f"{by_tool[tool]:.2f}" for by_tool in ratios.values()),
            f"{max(by_tool[tool].mib for by_tool in found.values()):.1f}",
        ]
        for tool in tools
    ]
    return table([f"{megabytes} MB", *found, "Peak MiB"], rows), ratios


def start_up(tools: Tools) -> str:
    log = inputs.sample("cargo-test-pass")
    times: dict[str, list[float]] = {tool: [] for tool in tools}
    with scratch_home() as env:
        for _ in range(START_UPS):
            for tool, command in tools.items():
                start = time.perf_counter()
                subprocess.run(
                    command, input=log, stdout=subprocess.DEVNULL, env=env, cwd=env["HOME"], check=True
                )
                times[tool].append(time.perf_counter() - start)
    medians = {tool: statistics.median(taken) for tool, taken in times.items()}
    rows = [[tool, f"{taken * 1000:.2f}", f"{taken / medians['cat']:.2f}"] for tool, taken in medians.items()]
    return table(["Tool", "Milliseconds", "Times cat"], rows)


def worst_cases(squeeze: str, megabytes: int) -> str:
    makers = {"Server log": lambda size: inputs.typical("server", size), **inputs.WORST}
    found = {}
    for name, make in makers.items():
        text = make(megabytes * 10**6)
        cost = costs({"squeeze": [squeeze]}, text)["squeeze"]
        found[name] = (len(text) / 1e6 / cost.seconds, cost.mib)
    usual, _ = found["Server log"]
    rows = [[name, f"{rate:.0f}", f"{usual / rate:.1f}", f"{mib:.1f}"] for name, (rate, mib) in found.items()]
    return table([f"{megabytes} MB", "MB/s", "Times the server log", "Peak MiB"], rows)


def words(text: str) -> str:
    return " ".join(COLOUR.sub("", text).split())


def is_kept(wanted: str | list[str], kept: str) -> bool:
    """A list means any one of its strings."""
    return any(words(form) in kept for form in ([wanted] if isinstance(wanted, str) else wanted))


def evidence(tools: Tools, folder: Path) -> tuple[str, str]:
    """A table and a chart."""
    count = importlib.import_module("rs_bpe.bpe").openai.o200k_base().count
    cases = {
        path.with_name("input.log"): json.loads(path.read_text())
        for path in sorted(folder.glob("*/case.json"))
    }
    tokens_in = sum(count(log.read_bytes().decode(errors="replace")) for log in cases)
    rows, points = [], {}
    for tool, command in tools.items():
        tokens, shares = 0, []
        for log, case in cases.items():
            # squeez does not sniff: it picks its rules by the command that wrote the log.
            hint = [case["command"]] if command[0] == "squeez" else []
            kept = output([*command, *hint], log.read_bytes())
            tokens += count(kept)
            kept = words(kept)
            shares.append(statistics.mean(is_kept(wanted, kept) for wanted in case["must_keep"]))
        left, share = points[tool] = 100 * tokens / tokens_in, 100 * statistics.mean(shares)
        rows.append(
            [
                tool,
                f"{share:.1f}%",
                f"{shares.count(1)} of {len(cases)}",
                f"{left:.1f}%",
                f"{tokens / len(cases):,.0f}",
            ]
        )
    head = ["Tool", "Evidence kept", "Logs with all of it", "Tokens left", "Tokens a log"]
    return table(head, rows), charts.evidence(points, len(cases))


def machine(tools: Tools) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    programs = dict.fromkeys(command[0] for command in tools.values())
    versions = ", ".join(output([program, "--version"]).splitlines()[0] for program in programs)
    return (
        f"Processor: {model[1] if model else os.uname().machine}, {os.cpu_count()} cores.\nTools: {versions}."
    )


def rewrite(page: Path, sections: dict[str, str]) -> None:
    text = page.read_text()
    for name, body in sections.items():
        start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
        if start not in text or end not in text:
            sys.exit(f"{page} lacks the marker comments for {name}")
        text = f"{text[: text.index(start)]}{start}\n{body}\n\n{text[text.index(end) :]}"
    page.write_text(text)


def peers(is_offline: bool) -> Tools:
    """The installed peers. Before it gives any, it starts this script again without network."""
    installed = {tool: command for tool, command in PEERS.items() if shutil.which(command[0])}
    if not installed or os.environ.get("CI"):
        return {}
    if is_offline:
        return installed
    if shutil.which("unshare") and subprocess.run([*NO_NETWORK, "true"], check=False).returncode == 0:
        os.execvp("unshare", [*NO_NETWORK, sys.executable, *sys.argv, "--offline"])
    print("The network cannot be turned off, so rtk and squeez are left out.", file=sys.stderr)
    return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--squeeze", type=Path, default=ROOT / "target/release/squeeze", help="a release build"
    )
    parser.add_argument("--mb", type=int, default=128, help="the size of the large inputs (default: 128)")
    parser.add_argument("--logs", type=Path, help="only print the evidence kept of the cases in this folder")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    squeeze = str(args.squeeze.absolute())
    if args.mb < 4:
        parser.error("--mb must be at least 4")
    for program in (squeeze, "rg", "time"):
        if not shutil.which(program):
            parser.error(f"cannot find {program}")
    if not importlib.util.find_spec("rs_bpe"):
        parser.error("cannot find the tokenizer: pip install rs-bpe")

    if args.logs:
        if not any(args.logs.glob("*/case.json")):
            parser.error(f"{args.logs} has no folder with a case.json")
        print(evidence({"squeeze": [squeeze], "tail -n 200": ["tail", "-n", "200"]}, args.logs)[0])
        return
    others = peers(args.offline)
    ours, cat, tail = {"squeeze": [squeeze]}, {"cat": ["cat"]}, {"tail -n 50": ["tail", "-n", "50"]}
    levels = {f"squeeze --level {level}": [squeeze, "--level", level] for level in ("light", "hard")}
    search = {"ripgrep": ["rg", "-i", ALARMS]}
    sections = {"machine": machine(ours | others | search | cat)}
    sections["evidence"], evidence_chart = evidence(ours | levels | others | search | tail | cat, inputs.LOGS)
    sections["speed"], _ = race(ours | cat | tail, args.mb)
    sections["peers"], ratios = race(ours | others, PEER_MB)
    sections["start-up"] = start_up(ours | others | {"ripgrep": RIPGREP} | cat)
    sections["worst"] = worst_cases(squeeze, args.mb // 4)

    print(*sections.values(), sep="\n\n")
    rewrite(DOCS / "benchmarks.md", sections)
    (DOCS / "speed.svg").write_text(charts.speed(ratios, PEER_MB))
    (DOCS / "evidence.svg").write_text(evidence_chart)


if __name__ == "__main__":
    main()
