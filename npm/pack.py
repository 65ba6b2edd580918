"""Pack the npm packages: one with a platform's binary, and the one that users install."""

import argparse
import json
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
}


def pack(manifest: dict[str, object], program: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in (program, ROOT / "README.md", *ROOT.glob("LICENSE-*")):
            shutil.copy(file, folder)
        Path(folder, "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        command = ["npm", "pack", "--loglevel=warn", "--pack-destination", str(destination.resolve())]
        subprocess.run(command, cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=PLATFORMS)
    parser.add_argument("binary", type=Path)
    parser.add_argument("destination", type=Path)
    args = parser.parse_args()

    cargo = tomllib.loads((ROOT / "Cargo.toml").read_text())
    name, shared = cargo["package"]["name"], cargo["workspace"]["package"]
    common = {
        "version": shared["version"],
        "description": cargo["package"]["description"],
        "license": shared["license"],
        # Yarn would leave it in a zip file, where nothing can be run.
        "preferUnplugged": True,
    }
    system, processor = PLATFORMS[args.target].split("-")
    own = {"name": f"{name}-{system}-{processor}", **common, "os": [system], "cpu": [processor]}
    pack(own, args.binary, args.destination)
    binaries = {f"{name}-{platform}": shared["version"] for platform in PLATFORMS.values()}
    front = {"name": name, **common, "bin": {"squeeze": "squeeze.bin"}, "optionalDependencies": binaries}
    pack(front, ROOT / "npm" / "squeeze.bin", args.destination)


if __name__ == "__main__":
    main()
