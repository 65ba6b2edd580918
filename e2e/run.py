"""Run the real agent clients against a mock model, with squeeze set up and the network cut off.

Needs Linux, cargo, Node.js 22 (20 for Claude Code alone), util-linux and iproute2.
Every e2e/test_*.py is part of the suite.
Other arguments go to unittest: `-k Codex` runs the tests whose names hold that word.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

SUITE = Path(__file__).resolve().parent


def install_clients(folder: Path, only: str) -> None:
    """Install the pinned clients whose package has `only` in its name, unless the folder has them."""
    pins: dict[str, str] = json.loads((SUITE / "package.json").read_text())["dependencies"]

    def present(name: str) -> bool:
        manifest = folder / "node_modules" / name / "package.json"
        return manifest.exists() and json.loads(manifest.read_text())["version"] == pins[name]

    wanted = {name: version for name, version in pins.items() if only in name}
    if not wanted:
        sys.exit(f"no client is called {only}")
    if not all(map(present, wanted)):
        folder.mkdir(parents=True, exist_ok=True)
        kept = {name: version for name, version in pins.items() if name in wanted or present(name)}
        (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": kept}))
        subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)


def build_squeeze() -> Path:
    build = ["cargo", "build", "--bin", "squeeze", "--message-format=json-render-diagnostics"]
    done = subprocess.run(build, cwd=SUITE.parent, check=True, stdout=subprocess.PIPE, text=True)
    messages = map(json.loads, done.stdout.splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--clients", type=Path, default=SUITE.parent / "target" / "e2e-clients")
    parser.add_argument("--only", default="", metavar="CLIENT", help="install and test this client alone")
    parser.add_argument("--squeeze", type=Path, help="the binary to test, instead of a fresh build")
    parser.add_argument("--keep", action="store_true", help="keep each test's home folder")
    args, rest = parser.parse_known_args()
    install_clients(args.clients, args.only)
    env = os.environ | {
        "E2E_CLIENTS": str(args.clients.resolve()),
        "E2E_SQUEEZE": str((args.squeeze or build_squeeze()).resolve()),
        "E2E_ONLY": args.only,
        "E2E_KEEP": "1" if args.keep else "",
    }
    # A process namespace too, so that nothing a client starts outlives the suite.
    isolate = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        isolate.append("--map-root-user")
    with_loopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"', "sh"]
    tests = [sys.executable, "-B", "-m", "unittest", "discover", "-v", "-s", str(SUITE), *rest]
    return subprocess.run([*isolate, *with_loopback, *tests], env=env, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
