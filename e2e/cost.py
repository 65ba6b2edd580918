"""Time `true` through Claude Code's entry point against `bash -c true`, and fail above 3 times.
Also time what the hooks add to a command, with a baseline of ten logs, and fail above 5 ms.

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
HOOKS_LIMIT = 0.005
SAMPLES = Path(__file__).resolve().parent.parent / "testdata" / "logs"
BASH = "/bin/bash"


def seconds(command: list[str], env: dict[str, str], stdin: str = os.devnull) -> float:
    actions = [quiet(), (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, env, file_actions=actions), 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start


def quiet() -> tuple[int, int, str, int, int]:
    """Output for a terminal would not be filtered."""
    return (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)


def added_by_hooks(prefix: str, hook: str, env: dict[str, str]) -> float:
    """Both hooks of a command, and its reading of the baseline."""
    call = {"tool_name": "Bash", "tool_input": {"command": "./true"}}
    Path(env["HOME"], "true").symlink_to("/bin/true")
    os.chdir(env["HOME"])

    def event(name: str, **fields: object) -> str:
        Path(name).write_text(
            json.dumps({"hook_event_name": name, "session_id": "a", "prompt_id": "b", **fields})
        )
        return name

    harness = env | {"AI_AGENT": "claude-code_harness"}
    for log in sorted(SAMPLES.glob("*-fail/expected.log"))[:10]:
        after = event("PostToolBatch", tool_calls=[call | {"tool_response": log.read_text()}])
        seconds([prefix, hook], harness, after)
    before = event("PreToolUse", **call)
    command = [prefix, "eval ./true && pwd -P >| /dev/null"]
    return statistics.median(
        seconds([prefix, hook], harness, before)
        + seconds(command, env | {"CLAUDE_CODE_SESSION_ID": "a"})
        + seconds([prefix, hook], harness, after)
        - seconds(command, env)
        for _ in range(ROUNDS // 4)
    )


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.defpath, "SHELL": BASH, "AI_AGENT": "claude-code_agent"}
        subprocess.run([sys.argv[1], "init", "claude"], env=env, check=True, stdout=subprocess.DEVNULL)
        settings = json.loads(Path(home, ".claude", "settings.json").read_text())
        call = [settings["env"]["CLAUDE_CODE_SHELL_PREFIX"], "eval true < /dev/null && pwd -P >| /dev/null"]
        rounds = [(seconds([BASH, "-c", "true"], env), seconds(call, env)) for _ in range(ROUNDS)]
        hooks = added_by_hooks(call[0], settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"], env)
    plain, wrapped = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"bash -c true {plain * 1e3:.2f} ms, through squeeze {wrapped * 1e3:.2f} ms: {wrapped / plain:.2f} times"
    )
    print(f"the hooks add {hooks * 1e3:.2f} ms")
    return int(wrapped > LIMIT * plain or hooks > HOOKS_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
