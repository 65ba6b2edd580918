"""How each client is configured, started and asked to run a command."""

import json
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from .home import Home
from .session import Session
from .wire import Anthropic, Call, Google, Json, OpenAi, Wire


class Client(ABC):
    """A client in a home folder. `name` is both its program and its name for `squeeze init`."""

    name: str
    wire: Wire

    def __init__(self, home: Home) -> None:
        self.home = home
        self.program = str(Path(os.environ["E2E_CLIENTS"], "node_modules", ".bin", self.name))

    def session(self, *flags: str, prompt: str = "Fix the tests.") -> Session:
        return Session(
            self.home, self.wire, lambda url: self.command(url, prompt, list(flags)), self.shell_call
        )

    @abstractmethod
    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        """Write the user's permission rules, each for commands that start with the given words."""

    @abstractmethod
    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]: ...

    @abstractmethod
    def shell_call(self, command: str, **options: Any) -> Call: ...


class Claude(Client):
    name = "claude"
    wire = Anthropic()

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        rules = {"allow": [f"Bash({c}:*)" for c in allow], "deny": [f"Bash({c}:*)" for c in deny]}
        self.configure({"permissions": rules})

    def configure(self, settings: Json) -> None:
        """Add top-level keys to the user's settings."""
        file = self.home.path / ".claude" / "settings.json"
        present = json.loads(file.read_text()) if file.exists() else {}
        self.home.write(".claude/settings.json", present | settings)

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        env = [
            f"ANTHROPIC_BASE_URL={url}",
            "ANTHROPIC_API_KEY=dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
            f"CLAUDE_CODE_TMPDIR={self.home.env['TMPDIR']}",
        ]
        return ["env", *env, self.program, "-p", prompt, "--permission-mode", "default", *flags]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("Bash", {"command": command, **options})


class Codex(Client):
    name = "codex"
    wire = OpenAi()

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        rules = (
            f'prefix_rule(pattern={json.dumps(command.split())}, decision="{decision}")\n'
            for decision, commands in (("allow", allow), ("forbidden", deny))
            for command in commands
        )
        self.home.write(".codex/rules/default.rules", "".join(rules))

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        provider = f'{{name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}}'
        model = ["-c", "model_provider=mock", "-c", f"model_providers.mock={provider}"]
        # A user trusts a new hook at a prompt, which `codex exec` does not have.
        mode = ["--skip-git-repo-check", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]
        return ["env", "MOCK_KEY=dummy", self.program, *model, "exec", *mode, *flags, prompt]

    def shell_call(self, command: str, **options: Any) -> Call:
        run = f"const r = await tools.exec_command({json.dumps({'cmd': command, **options})});"
        return Call("exec", run + "text(`exit=${r.exit_code}\\n${r.output}`);")


class Gemini(Client):
    name = "gemini"
    wire = Google()

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        home.write(".gemini/settings.json", "// Gemini allows comments.\n" + json.dumps(settings, indent=2))

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        rules = (
            f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "{command}"\n'
            f'decision = "{decision}"\npriority = {priority}\n'
            for decision, priority, commands in (("allow", 100, allow), ("deny", 200, deny))
            for command in commands
        )
        self.home.write(".gemini/policies/mine.toml", "\n".join(rules))

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        env = [f"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"]
        return ["env", *env, self.program, "--model", "gemini-2.5-pro", "-p", prompt, *flags]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("run_shell_command", {"command": command, **options})
