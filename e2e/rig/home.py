"""A user's home folder, made for one test."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from .wire import Json


class Home:
    """Holds a project in `shop/`, and squeeze in `bin/`, which is on the PATH."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.project = path / "shop"
        self.binary = path / "bin" / "squeeze"
        for folder in (self.project, self.binary.parent, path / "tmp"):
            folder.mkdir()
        shutil.copy(os.environ["E2E_SQUEEZE"], self.binary)
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        self.env = {
            "HOME": str(path),
            "PATH": f"{self.binary.parent}:{node}:/usr/bin:/bin",
            "TMPDIR": str(path / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        # A login shell takes its PATH from the system's profile.
        for profile in (".bash_profile", ".zprofile"):
            self.write(profile, f"export PATH={self.env['PATH']}\n")

    @classmethod
    def for_test(cls, test: unittest.TestCase) -> "Home":
        # Not in /tmp, which the clients' sandboxes leave writable.
        path = Path(tempfile.mkdtemp(prefix="squeeze-e2e-", dir="/var/tmp"))
        if os.environ["E2E_KEEP"]:
            print(f"[home: {path}]", flush=True)
        else:
            test.addCleanup(shutil.rmtree, path, ignore_errors=True)
        return cls(path)

    def write(self, name: str, content: str | Json) -> Path:
        """Write a file below the home folder. A script becomes executable."""
        text = content if isinstance(content, str) else json.dumps(content, indent=4) + "\n"
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if text.startswith("#!"):
            file.chmod(0o755)
        return file

    def run(self, *command: str) -> str:
        """Run a command in the project, as the user would, and return all that it printed."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}")
        return done.stdout

    def squeeze(self, *args: str) -> str:
        return self.run(str(self.binary), *args)
