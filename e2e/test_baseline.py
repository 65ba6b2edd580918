"""What Claude Code's hooks do: shorten what a reader has had already, and filter the results of MCP tools."""

import json
import re
import unittest
from dataclasses import replace
from pathlib import Path

from rig import Claude, Home, Json, Session
from rig.wire import Anthropic, Call, Reply

TESTS = "python3 -B -m unittest -v test_cart"
# A line of the trace, which the short form of a failure leaves out.
TRACE = "self.compare_with_the_price_list(expected, currency=None)"
SUITE = f"""import unittest

def total(count):
    return 100 * count

class Cart(unittest.TestCase):
    def check(self, expected):
        self.check_the_whole_order(expected, with_shipping=False)

    def check_the_whole_order(self, expected, with_shipping):
        {TRACE}

    def compare_with_the_price_list(self, expected, currency):
        self.compare_in_cents(expected, rounding=None)

    def compare_in_cents(self, expected, rounding):
        self.assertEqual(total(3), expected)
""" + "".join(f"\n    def test_{n}(self):\n        self.check({300 + n * (n < 5)})\n" for n in range(40))


class WithParallelCalls(Anthropic):
    """Adds the calls in `beside` to the next reply."""

    def __init__(self) -> None:
        self.beside: list[Call] = []

    def events(self, request: Json, reply: Reply) -> list[Json]:
        events = super().events(request, reply)
        for index, call in enumerate(self.beside, 1):
            block = super().events(request, replace(reply, content=call))[1:-2]
            events[-2:-2] = [event | {"index": index} for event in block]
        self.beside = []
        return events


class Hooks(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Home.for_test(self)
        self.home.write("shop/test_cart.py", SUITE)
        self.client = Claude(self.home)
        self.client.wire = self.wire = WithParallelCalls()
        self.client.configure({"permissions": {"allow": ["Bash", "Agent", "mcp__shop__print"]}})
        self.home.squeeze("init", "claude")

    def assert_full(self, text: str) -> None:
        self.assertIn(TRACE, text)
        self.assertNotIn("[... unchanged", text)

    def assert_short(self, text: str) -> None:
        self.assertNotIn(TRACE, text)
        for kept in ("unchanged", "test_4", "FAILED (failures=4)", "squeeze show"):
            self.assertIn(kept, text)

    def recall(self, model: Session, text: str, arguments: str) -> str:
        return model.shell(f"{re.findall(r'squeeze show [0-9]{8}', text)[-1]} {arguments}").text

    def test_a_rerun_is_short_and_can_be_recalled_and_a_change_is_whole(self) -> None:
        with self.client.session() as model:
            self.assert_full(model.shell(TESTS).text)
            rerun = model.shell(f"cd . && {TESTS}").text
            self.assert_short(rerun)
            self.assertIn(TRACE, self.recall(model, rerun, "--failure test_4"))
            changed = model.shell(f"sed -i s/304/305/ test_cart.py && {TESTS}").text
            self.assertIn("300 != 305", changed)
            self.assertIn(TRACE, changed)

    def test_a_subagent_gets_everything_and_may_recall_its_parents_run(self) -> None:
        with self.client.session() as model:
            first = model.shell(TESTS).text
            task = {"description": "Test", "prompt": "Run the tests.", "subagent_type": "general-purpose"}
            model.send("Agent", task | {"run_in_background": False})
            self.assertNotIn(TRACE, json.dumps(model.requests[-1]["messages"]))
            self.assert_full(model.shell(TESTS).text)
            self.assert_short(model.shell(TESTS).text)
            self.assertIn(TRACE, self.recall(model, first, "--failure test_4"))
            model.say("Four fail.")
            self.assert_short(model.shell(TESTS).text)

    def test_after_a_compaction_everything_comes_again(self) -> None:
        with self.client.session() as model:
            self.assert_full(model.shell(TESTS).text)
            for _ in range(4):
                model.shell("true")
            model.prompt_tokens = 990_000
            model.send("Bash", {"command": "true"})
            model.prompt_tokens = None
            model.say("<summary>The tests were run.</summary>")
            self.assertNotIn(TRACE, json.dumps(model.requests[-1]["messages"]))
            self.assert_full(model.shell(TESTS).text)
            self.assert_short(model.shell(TESTS).text)

    def test_parallel_calls_are_no_baseline_for_each_other(self) -> None:
        with self.client.session() as model:
            for check in (self.assert_full, self.assert_short):
                others = [self.client.shell_call(command) for command in (TESTS, f"cd . && {TESTS}")]
                self.wire.beside = list(others)
                check(model.shell(TESTS).text)
                for call in others:
                    result = self.wire.result(model.requests[-1], call)
                    check(result.text if result else "")

    def test_a_resumed_conversation_gets_everything_and_another_cannot_recall(self) -> None:
        with self.client.session() as model:
            first = model.shell(TESTS).text
        with self.client.session("--continue") as model:
            self.assert_full(model.shell(TESTS).text)
            self.assertIn(TRACE, self.recall(model, first, ""))
        with self.client.session() as model:
            self.assertIn("another conversation", self.recall(model, first, ""))

    def test_hooks_that_fail_change_nothing(self) -> None:
        self.home.write(
            "bin/squeeze", '#!/bin/sh\ncase $1 in hook) echo no >&2; exit 2; esac\nexec bash -c "$1"\n'
        )
        with self.client.session() as model:
            self.assertEqual(model.shell("echo hello").text, "hello")

    def test_an_mcp_tools_log_is_filtered_and_what_is_too_long_is_cut_to_fit(self) -> None:
        server = self.home.write("bin/server", (Path(__file__).parent / "mcp_server.py").read_text())
        config = self.home.write("mcp.json", {"mcpServers": {"shop": {"command": str(server)}}})
        error = "error: test failed, to rerun pass `--lib`"
        with self.client.session("--mcp-config", str(config)) as model:
            for times in (500, 3000, 30_000):
                log = {"line": "test case_{} ... ok", "times": times, "end": error}
                text = model.call("mcp__shop__print", log).text
                self.assertIn(error, text)
                self.assertLess(len(text), 500)
                self.assertEqual(self.recall(model, text, "400"), "test case_399 ... ok")
            whole = model.call("mcp__shop__print", {"line": "row {:05}", "times": 4999}).text
            self.assertEqual(whole.count("row "), 4999)
            cut = model.call("mcp__shop__print", {"line": "row {:05}", "times": 5002}).text
            self.assertGreater(cut.count("row "), 1000)
            self.assertEqual(self.recall(model, cut, "4001"), "row 04000")
