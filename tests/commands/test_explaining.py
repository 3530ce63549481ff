"""What `--explain` says, and programs so long that their C is cut into functions."""

import os
import subprocess

from commands.support import RAIDO, CommandTest

PROGRAM = """def main (xs: []f32) (is: []i64) =
  let squares = map (\\x -> f32.sqrt x * x) xs
  let picked = map (\\i -> squares[i]) is
  in f32.sum picked
"""


class ExplainingTest(CommandTest):
    def test_fusion_checks_and_vectors_are_reported_by_line(self) -> None:
        self.write("p.fut", PROGRAM)
        report = self.raido("multicore", "--explain", "p.fut")
        self.assertRegex(report, r"p.fut:2:\d+: its result is stored, not fused: its elements may")
        self.assertRegex(report, r"p.fut:2:\d+: vectorised")
        self.assertRegex(report, r"p.fut:3:\d+: fused into what reads it")
        self.assertRegex(report, r"p.fut:3:\d+: a check remains: Index \[_\] out of bounds")

    def test_both_estimates_are_given(self) -> None:
        self.write("p.fut", PROGRAM)
        report = self.raido("c", "--explain", "p.fut")
        self.assertRegex(
            report, r"vectorised \(cycles an iteration: [\d.]+ in lanes, [\d.]+ alone\)"
        )

    def test_vector_code_can_be_turned_off(self) -> None:
        self.write("p.fut", PROGRAM)
        report = self.raido("multicore", "--explain", "--no-vectorise", "p.fut")
        self.assertIn("not vectorised: vector code is turned off", report)
        self.assertNotIn(": vectorised", report)
        self.assertEqual(self.program("./p", stdin="[4, 9] [1, 1, 0]"), "62.0f32\n")

    def test_a_slow_c_compiler_shows_progress_on_a_terminal_alone(self) -> None:
        self.write("p.fut", PROGRAM)
        self.write(
            "slow", '#!/bin/sh\ncase "$*" in *RD_INTERFACE*) sleep 3;; esac\nexec cc "$@"\n'
        ).chmod(0o755)
        self.environment.update(CC="./slow", CFLAGS="-O0")
        self.assertEqual(self.raido("c", "p.fut"), "")
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        os.set_blocking(screen, False)
        command = [RAIDO, "c", "p.fut"]
        subprocess.run(command, stderr=terminal, cwd=self.folder, env=self.environment, check=True)
        self.assertRegex(os.read(screen, 4096), rb"^Compiling the generated C: 2 s\r.*\x1b\[K$")

    def test_a_long_body_gives_its_value_and_its_errors(self) -> None:
        count = 500
        terms = " + ".join(f"{n} * xs[{n}]" for n in range(count))
        self.write("p.fut", f"def main (xs: []i32) = {terms}")
        self.raido("c", "p.fut")
        self.assertIn("void piece_", (self.folder / "p.c").read_text())
        expected = sum(n * n for n in range(count))
        self.assertEqual(self.program("./p", stdin=str(list(range(count)))), f"{expected}i32\n")
        self.assertIn("Index [300]", self.program("./p", stdin=str(list(range(300))), status=1))
