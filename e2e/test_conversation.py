"""audit, compact, handoff and their hooks, on conversations that the real clients record."""

import json
import re
import shlex
import sysconfig
import unittest
import uuid
from pathlib import Path

from rig import Claude, Codex, Gemini, Home, Json, Session

RULES = ["Never change the tests.", "The vendor folder belongs to another team."]
DECISION = "We went with floor division for all amounts."
# Real source to read and search: each module of the project starts as one of Python's own.
MODULES = [
    "textwrap",
    "shlex",
    "fractions",
    "heapq",
    "calendar",
    "string",
    "pprint",
    "queue",
    "sched",
    "netrc",
]
BUG, FIX = "return cents / parts", "return cents // parts"
TOOLS = ("--tools", "Bash,Read,Edit,Grep")


def make_project(home: Home) -> None:
    for name in MODULES:
        source = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text()
        home.write(f"shop/shop_{name}.py", f"{source}\n\ndef share(cents, parts):\n    {BUG}\n")
        cases = "".join(
            f"\n    def test_{cents}_in_{parts}(self):\n"
            f"        self.assertEqual(share({cents}, {parts}), {cents // parts})\n"
            for cents, parts in [(101, 2), *((parts * 12, parts) for parts in range(1, 40))]
        )
        head = f"import unittest\n\nfrom shop_{name} import share\n\n\nclass Share(unittest.TestCase):"
        home.write(f"shop/test_{name}.py", head + cases)
    home.write("shop/publish.py", "import shop_upload\n")
    home.write("shop/.gitignore", "__pycache__\n")
    home.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
    home.run("sh", "-c", "git init -q -b shares && git add . && git commit -q -m Start")


def fix_module(model: Session, home: Home, name: str) -> None:
    """Eleven calls, as an agent spends them on one small bug."""
    file, test = f"shop_{name}.py", f"python3 -B -m unittest -v test_{name}"
    path = str(home.project / file)
    model.shell(test)
    model.call("Grep", {"pattern": "def share", "output_mode": "content"})
    model.call("Read", {"file_path": str(home.project / f"test_{name}.py")})
    model.call("Read", {"file_path": path})
    model.shell(f"grep -n 'def ' {file}")
    model.call("Edit", {"file_path": path, "old_string": BUG, "new_string": FIX})
    model.shell(f"tail -n 60 {file}")
    model.shell(test)
    model.shell("git diff")
    model.shell(f"git commit -am 'Round down in {name}'")
    model.shell("git log --stat -3")


def results(request: Json) -> list[Json]:
    lists = (message["content"] for message in request["messages"] if isinstance(message["content"], list))
    return [block for blocks in lists for block in blocks if block["type"] == "tool_result"]


class ClaudeConversation(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Home.for_test(self)
        make_project(self.home)
        self.client = Claude(self.home)
        self.client.configure({"permissions": {"allow": ["Bash", "Edit"]}})
        self.session_id = str(uuid.uuid4())

    def start(self, *flags: str) -> Session:
        prompt = " ".join(["Fix share() in every module.", *RULES])
        return self.client.session("--session-id", self.session_id, *TOOLS, *flags, prompt=prompt)

    def resume(self, prompt: str) -> Session:
        return self.client.session("--resume", self.session_id, *TOOLS, prompt=prompt)

    def test_layers_meet_their_aims_and_the_copy_resumes(self) -> None:
        with self.start() as model:
            for name in MODULES[:5]:
                fix_module(model, self.home, name)
        with self.resume(f"{DECISION} Do the rest, then publish.") as model:
            for name in MODULES[5:]:
                fix_module(model, self.home, name)
            model.shell("python3 publish.py")
            inside = json.loads(model.shell("squeeze audit --json").text)
        # The client writes its transcript in batches, so the last calls may not be in it yet.
        self.assertIn(inside["tool_calls"], range(55, 113))
        audit = json.loads(self.home.squeeze("audit", "--json"))
        self.assertEqual(audit["tool_calls"], 112)
        self.assertEqual(audit["reads"], {"stale": 10, "superseded": 0, "fresh": 20})
        original = model.requests[-1]

        for layer, aim in [("micro", 30), ("auto", 60), ("full", 85)]:
            text = self.home.squeeze("compact", "--layer", layer)
            sizes = re.search(r"^Before: .* (\d+)% smaller.*", text, re.MULTILINE)
            assert sizes, text
            print(f"\n{layer}: {sizes[0]}", flush=True)
            self.assertGreaterEqual(int(sizes[1]), aim)
            for kept in [*RULES, DECISION, "No module named 'shop_upload'"]:
                self.assertIn(kept, text)

        printed = self.home.squeeze("compact", "--copy")
        print(printed, flush=True)
        program, *flags = shlex.split(printed.splitlines()[0])
        self.assertEqual(program, "claude")
        with self.client.session(*flags, *TOOLS, prompt="Go on.") as model:
            before, after = results(original), results(model.requests[0])
            self.assertEqual([r["tool_use_id"] for r in after], [r["tool_use_id"] for r in before])
            self.assertLess(len(json.dumps(after)), 0.7 * len(json.dumps(before)))
            stub = re.search(r"stale read, .*?; (squeeze show \d+)", json.dumps(after))
            assert stub
            self.assertIn(BUG, model.shell(f"{stub[1]} --grep parts").text)
            reread = model.call("Read", {"file_path": str(self.home.project / "shop_textwrap.py")})
            self.assertIn(FIX, reread.text)

    def test_the_brief_audit_reaches_the_user_and_not_the_model(self) -> None:
        self.home.squeeze("init", "claude", "--context")
        with self.start("--output-format", "stream-json", "--verbose") as model:
            for name in MODULES[:2]:
                fix_module(model, self.home, name)
        (transcript,) = self.home.path.glob(f".claude/projects/*/{self.session_id}.jsonl")
        attachments = [json.loads(line).get("attachment", {}) for line in transcript.read_text().splitlines()]
        shown = [a["content"] for a in attachments if a.get("type") == "hook_system_message"]
        self.assertEqual(len(shown), 1)
        self.assertIn("tokens can be recovered", shown[0])
        self.assertNotIn("tokens can be recovered", json.dumps(model.requests))

    def test_a_compaction_is_held_once_then_guided_and_followed_by_the_note(self) -> None:
        self.home.squeeze("init", "claude", "--context", "--remind")
        with self.start() as model:
            fix_module(model, self.home, MODULES[0])
            model.shell("python3 publish.py")
        with self.resume("/compact") as model:
            self.assertEqual(model.requests, [])
        self.assertIn("squeeze held back this compaction", model.output)

        for _ in range(2):
            with self.resume("/compact") as model:
                instructions = json.dumps(model.requests[0]["messages"][-1])
                model.say("<summary>Some work was done.</summary>")
            self.assertRegex(instructions, f"Preserve: .*{RULES[0]}.*Discard: ")
            with self.resume("Go on.") as model:
                context = json.dumps(model.requests[0]["messages"])
            self.assertEqual(context.count("# Hand-off note"), 1)
            note = context.partition("# Hand-off note")[2]
            for kept in [*RULES, "No module named 'shop_upload'", "shop_textwrap.py", "Branch: `shares`"]:
                self.assertIn(kept, note)
        self.assertIn("Earlier hand-off note", note)

    def test_an_automatic_compaction_is_followed_by_the_note(self) -> None:
        self.home.squeeze("init", "claude", "--context")
        with self.start() as model:
            fix_module(model, self.home, MODULES[0])
            model.prompt_tokens = 990_000
            model.send("Bash", {"command": "python3 publish.py"})
            model.prompt_tokens = None
            self.assertIn("Preserve: ", json.dumps(model.requests[-1]["messages"][-1]))
            model.say("<summary>Some work was done.</summary>")
            note = json.dumps(model.requests[-1]["messages"]).partition("# Hand-off note")[2]
            for kept in [*RULES, "No module named 'shop_upload'"]:
                self.assertIn(kept, note)
            saved = model.shell("squeeze handoff --save shares").text
        self.assertIn("_compression_shares.md", saved)
        self.assertEqual(self.home.run("git", "status", "--porcelain"), "")


class OtherClients(unittest.TestCase):
    def test_the_projects_newest_conversation_is_found_and_read(self) -> None:
        home = Home.for_test(self)
        make_project(home)
        for client, flags in [(Codex(home), []), (Gemini(home), ["--yolo"])]:
            with client.session(*flags, prompt=RULES[0]) as model:
                model.shell("cat shop_shlex.py")
                model.shell("sed -i 's/cents/amount/' shop_shlex.py")
                model.shell("python3 -B publish.py")
            audit = json.loads(home.squeeze("audit", "--json"))
            self.assertEqual((audit["client"], audit["tool_calls"]), (client.name, 3))
            self.assertEqual((audit["reads"]["stale"], audit["files_changed"]), (1, ["shop_shlex.py"]))
            self.assertEqual(audit["constraints"], [{"turn": 1, "text": RULES[0]}])
            self.assertEqual(audit["unresolved"], [{"turn": 3, "text": "python3 -B publish.py"}])


class BackgroundConversation(unittest.TestCase):
    COMMAND = "sleep 2; python3 -B publish.py"

    def setUp(self) -> None:
        self.home = Home.for_test(self)
        make_project(self.home)

    def assert_unresolved(self) -> None:
        note = self.home.squeeze("handoff")
        self.assertEqual(note.count("Unresolved: "), 1, note)
        self.assertIn(f"Unresolved: `{self.COMMAND}` failed with status 1", note)
        self.assertEqual(note.count("Task, turn"), 1, note)

    def test_claude_is_told_of_the_failure(self) -> None:
        client = Claude(self.home)
        client.configure({"permissions": {"allow": ["Bash"]}})
        with client.session() as model:
            model.shell(self.COMMAND, run_in_background=True)
            model.shell("python3 -c 'import time; time.sleep(4)'")
            model.shell("pwd")
        self.assert_unresolved()

    def test_codex_polls_for_the_failure(self) -> None:
        start = json.dumps({"cmd": self.COMMAND, "yield_time_ms": 250})
        with Codex(self.home).session() as model:
            process = model.call("exec", f"text((await tools.exec_command({start})).session_id);").text
            poll = json.dumps({"session_id": int(process.split()[-1]), "chars": "", "yield_time_ms": 9000})
            model.call("exec", f"text(await tools.write_stdin({poll}));")
        self.assert_unresolved()
