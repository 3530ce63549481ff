"""Runs each `.ir` file in tests/passes through its passes. See docs/contributing.md."""

import os
import re
from pathlib import Path

from commands.support import CommandTest

CASES = sorted((Path(__file__).parents[1] / "passes").glob("*.ir"))
MARKER = "\n-- gives:\n"


def setting(text: str, name: str) -> str | None:
    found = re.search(rf"^-- {name}: (.*)$", text, re.MULTILINE)
    return found[1] if found else None


class Passes(CommandTest):
    def check(self, case: Path) -> None:
        given, _, expected = case.read_text().partition(MARKER)
        options, arguments = setting(given, "run"), setting(given, "input")
        assert options, "a case needs `-- run:`"
        self.write("before.ir", given)
        found = self.raido("dev", *options.split(), "before.ir")
        if os.environ.get("RAIDO_UPDATE"):
            case.write_text(given + MARKER + found)
        else:
            self.assertMultiLineEqual(found, expected)
        if "lower-to-loops" in options:
            return

        # The expected text may have been accepted in haste, so its meaning is checked too.
        assert arguments, "a case that gives core IR needs `-- input:`"
        self.write("after.ir", found)
        output = setting(given, "output") or self.raido(
            "dev", "--run=main", "before.ir", stdin=arguments
        )
        result = self.raido("dev", "--run=main", "after.ir", stdin=arguments)
        self.assertEqual(result.split(), output.split())

    def test_each_case(self) -> None:
        self.maxDiff = None
        for case in CASES:
            with self.subTest(case.name):
                self.check(case)

    def test_each_pass_has_a_case(self) -> None:
        tested = set(re.findall(r"--only (\S+)", "".join(case.read_text() for case in CASES)))
        # These run an earlier pass again.
        repeats = {"simplify-hoisted", "cse-fused", "hoist-fused", "simplify-fused"}
        repeats.add("remove-leftovers")
        # A case for this would take thousands of lines, so test_explaining.py makes one.
        tested.add("split-long-bodies")
        for backend in ["c", "multicore", "cuda"]:
            passes = self.raido("dev", "--passes", f"--backend={backend}").split()
            untested = set(passes) - tested - repeats - {"lower"}
            self.assertFalse(untested, "each pass needs a case in tests/passes")
