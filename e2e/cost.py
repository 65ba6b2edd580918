"""Time `true` through Claude Code's entry point against `bash -c true`, and fail above 3 times.

usage: cost.py SQUEEZE

The two take turns, so that a busy machine slows both alike. Give it a release build.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 2000
LIMIT = 3.0
BASH = "/bin/bash"


def seconds(command: list[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, env, file_actions=[quiet()]), 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start


def quiet() -> tuple[int, int, str, int, int]:
    """Output for a terminal would not be filtered."""
    return (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.defpath, "SHELL": BASH, "AI_AGENT": "claude-code_agent"}
        subprocess.run([sys.argv[1], "init", "claude"], env=env, check=True, stdout=subprocess.DEVNULL)
        settings = json.loads(Path(home, ".claude", "settings.json").read_text())
        call = [settings["env"]["CLAUDE_CODE_SHELL_PREFIX"], "eval true < /dev/null && pwd -P >| /dev/null"]
        rounds = [(seconds([BASH, "-c", "true"], env), seconds(call, env)) for _ in range(ROUNDS)]
    plain, wrapped = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"bash -c true {plain * 1e3:.2f} ms, through squeeze {wrapped * 1e3:.2f} ms: {wrapped / plain:.2f} times"
    )
    return int(wrapped > LIMIT * plain)


if __name__ == "__main__":
    sys.exit(main())
