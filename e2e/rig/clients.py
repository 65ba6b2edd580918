"""How each client is configured, started and asked to run a command."""

import json
import os
import re
import unittest
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from .home import Home
from .session import Session
from .wire import Anthropic, Call, ChatCompletions, Google, Json, OpenAi, Wire


class Client(ABC):
    """A client in a home folder. `name` is both its program and its name for `squeeze init`."""

    name: str
    wire: Wire

    def __init__(self, home: Home) -> None:
        if os.environ["E2E_ONLY"] not in ("", self.name):
            raise unittest.SkipTest("another client was asked for")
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


def number(pattern: str, text: str, otherwise: int | None) -> int | None:
    found = re.search(pattern, text, re.MULTILINE)
    return int(found[1]) if found else otherwise


class OpenCode(Client):
    name = "opencode"
    # The client tells no status, so this is squeeze's line.
    wire = ChatCompletions(
        lambda text: number(
            r"^\[\.\.\. exit status (\d+)\]$", text, None if "a rule which prevents" in text else 0
        )
    )

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        # A call that needs approval would end the run.
        rules = {"*": "deny"} | {f"{c} *": "allow" for c in allow} | {f"{c} *": "deny" for c in deny}
        settings = {"$schema": "https://opencode.ai/config.json", "permission": {"bash": rules}}
        self.home.write(
            ".config/opencode/opencode.jsonc", f"// Mine.\n{json.dumps(settings, indent=2)[:-2]},\n}}"
        )

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
        settings = json.dumps({"model": "mock/mock", "provider": {"mock": provider}})
        off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        env = [f"OPENCODE_CONFIG_CONTENT={settings}", *(f"OPENCODE_DISABLE_{name}=1" for name in off)]
        return ["env", *env, "npm_config_offline=true", self.program, "run", *flags, prompt]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("bash", {"command": command, "description": "Run it", **options})


class Copilot(Client):
    name = "copilot"
    wire = ChatCompletions(lambda text: number(r"completed with exit code (\d+)>\Z", text, None))
    rules: tuple[str, ...] = ()

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        kinds = (("allow", allow), ("deny", deny))
        self.rules = tuple(f"--{kind}-tool=shell({c}:*)" for kind, commands in kinds for c in commands)

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        self.home.write(".copilot/config.json", {"trustedFolders": [str(self.home.project)]})
        env = ["COPILOT_OFFLINE=true", f"COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_MODEL=mock"]
        return ["env", *env, self.program, "-p", prompt, *self.rules, *flags]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("bash", {"command": command, "description": "Run it", **options})


class Pi(Client):
    name = "pi"
    wire = ChatCompletions(lambda text: number(r"^Command exited with code (\d+)\Z", text, 0))

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        """pi has none."""

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        self.home.write(
            ".pi/agent/models.json", {"providers": {"mock": provider | {"models": [{"id": "mock"}]}}}
        )
        model = ["--provider", "mock", "--model", "mock"]
        return ["env", "PI_OFFLINE=1", self.program, *model, *flags, "-p", prompt]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("bash", {"command": command, **options})


class Qwen(Client):
    name = "qwen"
    wire = ChatCompletions(lambda text: number(r"^Exit Code: (\d+)$", text, None))
    rules: tuple[str, ...] = ()

    def set_rules(self, allow: list[str], deny: list[str]) -> None:
        self.rules = tuple(f"--allowed-tools=run_shell_command({c})" for c in allow)
        self.configure({"permissions": {"deny": [f"Bash({c} *)" for c in deny]}})

    def configure(self, settings: Json) -> None:
        quiet = {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        self.home.write(".qwen/settings.json", quiet | settings)

    def command(self, url: str, prompt: str, flags: list[str]) -> list[str]:
        path = f"PATH={self.home.path}/.local/share/squeeze/qwen/squeeze-shell:{self.home.env['PATH']}"
        env = [path, f"OPENAI_BASE_URL={url}/v1", "OPENAI_API_KEY=dummy", "OPENAI_MODEL=mock"]
        mode = ["--auth-type", "openai", "--approval-mode", "default"]
        return ["env", *env, self.program, *mode, *self.rules, *flags, "-p", prompt]

    def shell_call(self, command: str, **options: Any) -> Call:
        return Call("run_shell_command", {"command": command, "is_background": False, **options})
