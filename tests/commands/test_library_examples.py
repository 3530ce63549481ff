"""Every function of the standard library has an example, which gives what its comment says."""

import math
import re
from pathlib import Path

from commands.support import CommandTest

LIBRARY = Path(__file__).resolve().parents[2] / "library"
MODULES = sorted(LIBRARY.glob("*.fut"))
# The modules show the functions of this private file too.
DOCUMENTED = [*MODULES, LIBRARY / "internal" / "complex.fut"]

EXAMPLE = re.compile(r"^ *-- >>> (.*(?:\n *-- \.\.\. .*)*)\n *-- (.*)$", re.MULTILINE)
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


def examples_in(path: Path) -> list[tuple[str, str]]:
    found = EXAMPLE.findall(path.read_text())
    return [(re.sub(r"\n *-- \.\.\.", "", code), result) for code, result in found]


def is_alike(printed: str, expected: str) -> bool:
    """Whether the values differ only by rounding, and in how they spell their numbers."""
    return NUMBER.sub("_", printed) == NUMBER.sub("_", expected) and all(
        math.isclose(float(got), float(wanted), rel_tol=1e-6, abs_tol=1e-6)
        if "." in got or "e" in got
        else got == wanted
        for got, wanted in zip(NUMBER.findall(printed), NUMBER.findall(expected), strict=True)
    )


class LibraryExamples(CommandTest):
    def test_examples_give_their_results(self) -> None:
        self.write("all.fut", "".join(f'import "/raido/{each.stem}"\n' for each in MODULES))
        for path in DOCUMENTED:
            examples = examples_in(path)
            self.assertEqual(len(examples), path.read_text().count(">>>"), path)
            printed = self.raido("eval", "-f", "all.fut", *(code for code, _ in examples))
            for (code, expected), got in zip(examples, printed.splitlines(), strict=True):
                with self.subTest(code):
                    self.assertTrue(is_alike(got, expected), f"{got} is not {expected}")

    def test_every_function_has_an_example(self) -> None:
        # A module's functions are indented once. Those of an argument in braces are not its own.
        public = re.compile(r"^((?:  --.*\n)*)  def (\S+)", re.MULTILINE)
        argument = re.compile(r"^local module .*= \w+ \{\n(?:.*\n)*?\}$", re.MULTILINE)
        for path in DOCUMENTED:
            functions = public.findall(argument.sub("", path.read_text()))
            self.assertGreater(len(functions), 5, path)
            self.assertEqual([name for comment, name in functions if ">>>" not in comment], [])

    def test_the_modules_check_without_warnings(self) -> None:
        for each in MODULES:
            self.write("one.fut", f'import "/raido/{each.stem}"\n')
            self.assertEqual(self.raido("check", "one.fut"), "")

    def test_a_wrong_module_is_told_the_right_ones(self) -> None:
        self.write("typo.fut", 'import "/raido/srot"\n')
        self.assertIn("`/raido/sort`", self.raido("check", "typo.fut", status=2))
