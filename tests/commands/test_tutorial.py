"""Writes the tutorial's files, runs its commands, and compares what they print."""

import re
from pathlib import Path

from commands.support import BUILD, CommandTest

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


class Tutorial(CommandTest):
    def test_every_example(self) -> None:
        self.environment["PATH"] = f"{BUILD}:{self.environment['PATH']}"
        commands = 0
        for language, text in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
            if language != "console":
                self.write(text.split()[1], text)
                continue
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, expected = step.split("\n", 1)
                status = 2 if "error:" in expected else 0
                printed = self.program("bash", "-c", f"exec 2>&1; {command}", status=status)
                pattern = ".*".join(map(re.escape, expected.split("...")))
                self.assertRegex(printed, rf"(?s)\A{pattern}\Z", command)
                commands += 1
        self.assertGreater(commands, 10)
