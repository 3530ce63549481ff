"""Writes the files of the docs' examples, runs their commands, and compares what they print."""

import re
from pathlib import Path

from commands.support import BUILD, CommandTest

DOCS = Path(__file__).parents[2] / "docs"


class WorkedExamples(CommandTest):
    def test_the_tutorial(self) -> None:
        self.assertGreater(self.follow(DOCS / "tutorial.md"), 10)

    def test_the_walkthrough(self) -> None:
        self.assertGreater(self.follow(DOCS / "walkthrough.md"), 5)

    def test_the_standard_library(self) -> None:
        self.assertGreater(self.follow(DOCS / "standard-library.md"), 5)

    def test_documenting(self) -> None:
        self.assertEqual(self.follow(DOCS / "documenting.md"), 2)

    def test_editors(self) -> None:
        self.assertEqual(self.follow(DOCS / "editors.md"), 2)

    def test_webassembly(self) -> None:
        self.assertEqual(self.follow(DOCS / "webassembly.md"), 4)

    def follow(self, page: Path) -> int:
        """Returns how many commands the page has."""
        self.environment["PATH"] = f"{BUILD}:{self.environment['PATH']}"
        commands = 0
        for language, text in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL):
            if language != "console":
                if name := re.match(r"(?:--|//|#|/\*) (\S+\.\w+)\s", text):
                    self.write(name[1], text)
                continue
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, expected = step.split("\n", 1)
                status = 2 if "error:" in expected else 0
                printed = self.program("bash", "-c", f"exec 2>&1; {command}", status=status)
                pattern = ".*".join(map(re.escape, expected.split("...")))
                self.assertRegex(printed, rf"(?s)\A{pattern}\Z", command)
                commands += 1
        return commands
