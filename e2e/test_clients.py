"""What a model receives from each client once `squeeze init` has run."""

import json
import re
import unittest
from pathlib import Path

from rig import Claude, Client, Codex, Copilot, Gemini, Home, OpenCode, Pi, Qwen, Result

ALLOWED = ["cargo", "make", "cat", "cd", "pwd"]
DENIED = ["npm", "make install"]
CAUSE = "assertion `left == right` failed: the total is wrong"
SUMMARY = "test result: FAILED. 4999 passed; 1 failed; 0 ignored"
FAILING_RUN = f"""#!/bin/sh
echo 'running 5000 tests'
seq 1 4999 | sed 's/.*/test cart::case_& ... ok/'
cat <<'END'
test cart::total ... FAILED

failures:

---- cart::total stdout ----
thread 'cart::total' panicked at src/cart.rs:81:5:
{CAUSE}
  left: 41
 right: 42

{SUMMARY}
END
echo 'error: test failed, to rerun pass `--lib`' >&2
exit 101
"""
LETTERS = str.maketrans("0123456789", "abcdefghij")
ERRORS = "".join(f"a{n}.c:{n}:5: error: no {str(n).translate(LETTERS)}x\n" for n in range(1, 3001))
MANY_ERRORS = f"#!/bin/sh\ncat <<'END'\n{ERRORS}END\nexit 2\n"
STEADY_RUN = '#!/bin/sh\nfor n in $(seq 3000); do echo "test cart::case_$n ... ok"; sleep 0.02; done\n'
WIDE_SOURCE = "".join(f"fn case_{n}() {{ check({n}); }} // {'wide ' * 15}\n" for n in range(800)) + "// end"
# Tells whether it ran, and whether a sandbox kept it from writing to HOME.
WITNESS = '#!/bin/sh\necho "ran $*"\ntouch "$HOME/touched" 2>/dev/null || echo sandboxed\n'
SOURCE = "".join(f"fn case_{n}() {{\n    // ok  \n\n\tcheck({n});\n}}\n" for n in range(300)) + "// end"


def own_files(home: Home) -> dict[Path, bytes]:
    """The settings, rules and commands of all clients."""
    patterns = (
        "settings*.json",
        "hooks.json",
        "opencode.json*",
        "hooks/*",
        "rules/*",
        "policies/*",
        "commands/*",
    )
    names = (".claude", ".codex", ".gemini", ".config/opencode", ".copilot", ".pi/agent")
    folders = [home.path / name for name in names]
    return {file: file.read_bytes() for folder in folders for glob in patterns for file in folder.glob(glob)}


class Shared:
    """Keeps unittest from running the base class by itself."""

    class Tests(unittest.TestCase):
        client_type: type[Client]
        # `squeeze show`, for a client to which init adds no rule.
        also_allowed: tuple[str, ...] = ()
        # Whether the model learns of a failure without squeeze.
        tells_status = True

        def setUp(self) -> None:
            self.home = Home.for_test(self)
            self.client = self.client_type(self.home)
            self.client.set_rules([*ALLOWED, *self.also_allowed], DENIED)
            self.home.write("bin/cargo", FAILING_RUN)
            for name in ("make", "npm", "pytest"):
                self.home.write(f"bin/{name}", WITNESS)
            self.home.write("shop/sub/cart.rs", SOURCE)

        def init(self, *flags: str) -> None:
            self.home.squeeze("init", self.client.name, *flags)

        def assert_filtered(self, result: Result) -> None:
            self.assertEqual(result.status, 101, result.text)
            for evidence in ("src/cart.rs:81:5", CAUSE, "right: 42", SUMMARY, "error: test failed"):
                self.assertIn(evidence, result.text)
            self.assertLess(len(result.text), 1500)

        def assert_raw(self, result: Result) -> None:
            self.assertEqual(result.status, 101 if self.tells_status else 0, result.text)
            self.assertRegex(result.text, r"(case_\d+ ... ok\n.*){5}|output truncated")
            self.assertNotIn("squeeze show", result.text)

        def recall_command(self, result: Result) -> str:
            found = re.search(r"squeeze show \d+", result.text)
            assert found, result.text
            return f"{found[0]} 10-30"

        def assert_filtered_and_recalled(self) -> None:
            with self.client.session() as model:
                run = model.shell("cargo test")
                self.assert_filtered(run)
                recalled = model.shell(self.recall_command(run))
            self.assertEqual(recalled.status, 0, recalled.text)
            self.assertIn("test cart::case_20 ... ok\n", recalled.text)

        def assert_shows_how_far_it_came(self, **options: object) -> None:
            self.home.write("bin/cargo", STEADY_RUN)
            self.init()
            with self.client.session() as model:
                run = model.shell("cargo test", **options)
                self.assertRegex(run.text, r"line (\d+): test cart::case_\1 ... ok")
                self.assertIn("case_20 ... ok", model.shell(self.recall_command(run)).text)

        def assert_a_long_file_is_exact(self) -> None:
            self.home.write("shop/wide.rs", WIDE_SOURCE)
            self.init()
            with self.client.session() as model:
                self.assertIn(WIDE_SOURCE, model.shell("cat wide.rs").text)

        def decisions(self) -> list[tuple[int | None, list[str]]]:
            commands = [
                "make test",
                "make install",
                "npm test",
                "pytest",
                "make test && npm test",
                "make test && pytest",
                "cd sub && make test",
                "squeeze run npm test",
            ]
            with self.client.session() as model:
                results = [model.shell(command) for command in commands]
            return [
                (r.status, re.findall(r"\bran\b.*|sandboxed", r.text) if r.status == 0 else [])
                for r in results
            ]

        def test_a_failing_run_arrives_filtered_and_can_be_recalled(self) -> None:
            self.init()
            self.assert_filtered_and_recalled()

        def test_a_persons_run_cannot_be_read(self) -> None:
            self.init()
            run = Result(self.home.run("sh", "-c", "cargo test 2>&1 | squeeze"), 0)
            with self.client.session() as model:
                for command in (self.recall_command(run), "squeeze show"):
                    refused = model.shell(command).text
                    self.assertRegex(refused, "is the user's|no run was saved")
                    self.assertNotIn("cart::", refused)

        def test_many_failures_fit_the_clients_limit(self) -> None:
            self.home.write("bin/make", MANY_ERRORS)
            self.init()
            with self.client.session() as model:
                run = model.shell("make test")
            self.assertEqual(run.status, 2, run.text)
            for evidence in ("a1.c:1:5: error", "squeeze show"):
                self.assertIn(evidence, run.text)
            self.assertNotRegex(run.text, "(?i)truncated|too large|Full output")

        def test_commands_are_decided_as_before(self) -> None:
            before = self.decisions()
            if self.client_type is not Pi:
                self.assertEqual([before[0], before[2]], [(0, ["ran test"]), (None, [])])
            # Copilot's rules go by the program alone.
            if self.client_type not in (Pi, Copilot):
                self.assertEqual(before[1], (None, []))
            self.init()
            self.assertEqual(self.decisions(), before)

        def test_cd_persists_where_it_did(self) -> None:
            self.init()
            with self.client.session() as model:
                model.shell("cd sub && make test")
                folder = model.shell("pwd").text
            self.assertIn(str(self.home.project), folder)
            self.assertEqual("shop/sub" in folder, self.client_type is Claude)

        def test_a_source_file_is_exact(self) -> None:
            self.init()
            with self.client.session() as model:
                self.assertIn(SOURCE, model.shell("cat sub/cart.rs").text)

        def test_the_switch_gives_raw_output(self) -> None:
            self.init()
            self.home.env["SQUEEZE"] = "off"
            with self.client.session() as model:
                self.assert_raw(model.shell("cargo test"))

        def test_a_removed_binary_leaves_commands_running(self) -> None:
            self.init(*(["--context", "--remind"] if self.client_type is Claude else []))
            self.home.binary.unlink()
            with self.client.session() as model:
                run = model.shell("cargo test")
            self.assert_raw(run)

        def test_undo_restores_the_settings_and_spares_a_running_client(self) -> None:
            before = own_files(self.home)
            self.init()
            if self.client_type is not Qwen:
                self.assertNotEqual(own_files(self.home), before)
            with self.client.session() as model:
                self.init("--undo")
                run = model.shell("cargo test")
            self.assertRegex(run.text, "cart::|output truncated")
            self.assertEqual(run.status, 101 if self.tells_status else 0)
            self.assertEqual(own_files(self.home), before)
            with self.client.session() as model:
                self.assert_raw(model.shell("cargo test"))

        def test_a_project_is_set_up_without_anything_to_commit(self) -> None:
            self.home.run("git", "init", "--quiet")
            if self.client_type is Gemini:
                self.client.set_rules([*ALLOWED, "squeeze show"], DENIED)
            self.home.write(
                ".codex/config.toml", f'[projects."{self.home.project}"]\ntrust_level = "trusted"\n'
            )
            status, before = self.home.run("git", "status", "--short"), self.decisions()
            self.init("--project")
            self.assertEqual(self.home.run("git", "status", "--short"), status)
            self.assertEqual(self.decisions(), before)
            self.assert_filtered_and_recalled()


class ClaudeCode(Shared.Tests):
    client_type = Claude

    def test_zsh_runs_the_command(self) -> None:
        self.home.env["SHELL"] = self.home.run("sh", "-c", "command -v zsh").strip()
        self.init()
        self.assert_filtered_and_recalled()

    def test_recall_works_in_the_sandbox(self) -> None:
        Claude(self.home).configure({"sandbox": {"enabled": True}})
        self.init()
        with self.client.session() as model:
            self.assertIn("sandboxed", model.shell("make test").text)
        self.assert_filtered_and_recalled()

    def test_an_earlier_prefix_and_hooks_still_run(self) -> None:
        prefix = self.home.write("bin/audit", '#!/bin/sh\necho "$1" >> ~/audit.log\nexec bash -c "$2"\n')
        note = "a note\n" * 500
        reply = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": note}}
        hook = {"type": "command", "command": f"cat {self.home.write('reply.json', reply)}"}
        Claude(self.home).configure(
            {
                "env": {"CLAUDE_CODE_SHELL_PREFIX": f"{prefix} --all"},
                "hooks": {"SessionStart": [{"hooks": [hook]}]},
            }
        )
        self.init()
        with self.client.session() as model:
            self.assert_filtered(model.shell("cargo test"))
        self.assertIn(json.dumps(note.strip())[1:-1], json.dumps(model.requests[0]))
        self.assertEqual((self.home.path / "audit.log").read_text(), "--all\n--all\n")

    def test_an_mcp_server_works_and_its_table_passes_whole(self) -> None:
        server = self.home.write("bin/server", (Path(__file__).parent / "mcp_server.py").read_text())
        config = self.home.write("mcp.json", {"mcpServers": {"shop": {"command": str(server)}}})
        self.init()
        with self.client.session("--mcp-config", str(config), "--allowedTools", "mcp__shop__print") as model:
            self.assertEqual(
                model.call("mcp__shop__print", {"line": "row {} of 500", "times": 500}).text.count("of 500"),
                500,
            )

    def test_a_command_that_times_out_has_shown_its_error(self) -> None:
        self.home.write("bin/cargo", FAILING_RUN.replace("exit 101", "sleep 60"))
        self.home.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
        self.init()
        with self.client.session() as model:
            self.assertIn(CAUSE, model.shell("cargo test", timeout=4000).text)

    def test_a_steady_command_that_times_out_has_shown_how_far_it_came(self) -> None:
        self.home.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
        self.assert_shows_how_far_it_came(timeout=6000)

    def test_a_raised_limit_is_followed(self) -> None:
        Claude(self.home).configure({"bashOutputMaxChars": 100_000})
        self.assert_a_long_file_is_exact()

    def test_a_lowered_limit_is_followed(self) -> None:
        self.home.write("bin/make", MANY_ERRORS)
        self.home.env["BASH_MAX_OUTPUT_LENGTH"] = "5000"
        self.init()
        with self.client.session() as model:
            self.assertRegex(model.shell("make test").text, r"squeeze show .+\]\s*\Z")

    def test_a_servers_raised_limit_is_followed_once_it_has_shown(self) -> None:
        server = self.home.write("bin/server", (Path(__file__).parent / "mcp_server.py").read_text())
        config = self.home.write("mcp.json", {"mcpServers": {"shop": {"command": str(server)}}})
        self.init()
        with self.client.session("--mcp-config", str(config), "--allowedTools", "mcp__shop") as model:
            for times in (10_010, 6000):
                rows = {"line": "row {:05}", "times": times}
                self.assertEqual(model.call("mcp__shop__print_more", rows).text.count("row "), times)
                self.assertNotIn("<persisted-output>", model.call("mcp__shop__print", rows).text)

    def test_the_slash_commands_call_squeeze(self) -> None:
        self.init("--context")
        for name, command in (
            ("/headroom", "squeeze audit"),
            ("/compress-session", "squeeze handoff --save"),
            ("/minify-context", "squeeze minify --check"),
        ):
            with self.subTest(name), self.client.session(prompt=name) as model:
                prompt = json.dumps(model.requests[0]["messages"])
                self.assertIn(command, prompt)
                self.assertNotIn("Delete this line", prompt)
                self.assertIsNotNone(model.shell(f"{command} a b").status, "it needs approval")


class CodexCli(Shared.Tests):
    client_type = Codex

    def test_recall_works_in_the_sandbox(self) -> None:
        self.client.set_rules(allow=[], deny=[])
        self.init()
        with self.client.session() as model:
            self.assertIn("sandboxed", model.shell("make test").text)
        self.assert_filtered_and_recalled()

    def test_zsh_runs_the_command(self) -> None:
        self.init()
        with self.client.session() as model:
            self.assert_filtered(model.shell("cargo test", shell="zsh"))

    def test_a_terminal_is_untouched(self) -> None:
        self.home.write("bin/make", "#!/bin/sh\n[ -t 1 ] && echo on a terminal\n")
        self.init()
        with self.client.session() as model:
            self.assertIn("on a terminal", model.shell("make test", tty=True).text)


class GeminiCli(Shared.Tests):
    client_type = Gemini

    def test_the_users_rule_against_recall_wins(self) -> None:
        self.client.set_rules(allow=["cargo"], deny=["squeeze"])
        self.init()
        with self.client.session() as model:
            self.assertIsNone(model.shell(self.recall_command(model.shell("cargo test"))).status)


class OpenCodeCli(Shared.Tests):
    client_type = OpenCode
    also_allowed = ("squeeze show",)
    tells_status = False

    def test_a_silent_failure_shows_in_the_text(self) -> None:
        self.home.write("bin/make", "#!/bin/sh\nprintf half\nexit 7\n")
        self.init()
        with self.client.session() as model:
            self.assertEqual(model.shell("make test").text, "half\n[... exit status 7]\n")

    def test_a_steady_command_that_times_out_has_shown_how_far_it_came(self) -> None:
        self.home.write("bin/cargo", STEADY_RUN)
        self.init()
        with self.client.session() as model:
            self.assertRegex(model.shell("cargo test", timeout=6000).text, r"(?s)cart::case_.*squeeze show")

    def test_a_raised_limit_is_followed(self) -> None:
        self.home.write("shop/opencode.json", {"tool_output": {"max_bytes": 100_000}})
        self.assert_a_long_file_is_exact()

    def test_the_users_shell_still_runs_the_command(self) -> None:
        self.home.env["SHELL"] = self.home.run("sh", "-c", "command -v zsh").strip()
        self.init()
        with self.client.session() as model:
            self.assertIn("ran zsh", model.shell("make $ZSH_NAME").text)
        self.assert_filtered_and_recalled()


class CopilotCli(Shared.Tests):
    client_type = Copilot
    also_allowed = ("squeeze",)

    def test_the_output_of_a_slow_command_is_filtered_when_it_is_read(self) -> None:
        self.init()
        with self.client.session() as model:
            model.shell("make test")
            self.home.write("bin/cargo", FAILING_RUN.replace("echo", "sleep 3; echo", 1))
            self.assertIsNone(model.shell("cargo test", initial_wait=1, mode="async").status)
            run = model.call("read_bash", {"shellId": "1", "delay": 60})
            self.assert_filtered(run)
            self.assertIn("case_20 ... ok", model.shell(self.recall_command(run)).text)

    def test_a_subagent_can_recall(self) -> None:
        self.init()
        with self.client.session("--allow-all-tools") as model:
            model.send(
                "task",
                {"name": "a", "description": "Test", "prompt": "Test.", "agent_type": "general-purpose"},
            )
            self.assertIn("case_20 ... ok", model.shell(self.recall_command(model.shell("cargo test"))).text)

    def test_a_project_that_is_set_up_too_filters_once(self) -> None:
        self.home.run("git", "init", "--quiet")
        self.init()
        self.init("--project")
        self.assert_filtered_and_recalled()
        self.assertEqual(json.loads(self.home.squeeze("stats", "--json"))["total"]["runs"], 1)


class PiCli(Shared.Tests):
    client_type = Pi

    def test_a_command_that_times_out_has_shown_its_error(self) -> None:
        self.home.write("bin/cargo", FAILING_RUN.replace("exit 101", "sleep 60"))
        self.init()
        with self.client.session() as model:
            self.assertIn(CAUSE, model.shell("cargo test", timeout=4).text)

    def test_a_steady_command_that_times_out_has_shown_how_far_it_came(self) -> None:
        self.assert_shows_how_far_it_came(timeout=6)


class QwenCode(Shared.Tests):
    client_type = Qwen
    also_allowed = ("squeeze show",)

    @unittest.skip("it is set up through its PATH")
    def test_a_project_is_set_up_without_anything_to_commit(self) -> None: ...

    def setUp(self) -> None:
        super().setUp()
        # Qwen Code now and then drops the output of a command that exits at once.
        self.home.write("bin/make", WITNESS + "sleep 0.3\n")

    def test_an_interactive_session_is_filtered(self) -> None:
        Qwen(self.home).configure({"tools": {"shell": {"enableInteractiveShell": True}}})
        self.home.write("shop/ask", "#!/bin/sh\n[ -t 1 ] && echo on a terminal\n")
        self.init()
        with self.client.session("--allowed-tools=run_shell_command(./ask)") as model:
            self.assertIn("on a terminal", model.shell("./ask").text)
        self.assert_filtered_and_recalled()

    def test_hooks_and_a_bash_inside_the_command_are_untouched(self) -> None:
        hook = {"type": "command", "command": "cargo test; readlink /proc/$PPID/exe > ~/parent"}
        Qwen(self.home).configure({"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        self.home.write("bin/make", "#!/bin/sh\nbash -c 'cargo test 2>/dev/null' | grep -c ok$\n")
        self.init()
        with self.client.session() as model:
            self.assertIn("4999", model.shell("make test").text)
        self.assertNotIn("squeeze-shell", (self.home.path / "parent").read_text())
