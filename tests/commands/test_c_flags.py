"""The flags that the C compiler gets, and the warning when they leave the code unoptimised."""

import json

from commands.support import CommandTest

# The test block demands that the program itself has no warning.
PROGRAM = """-- ==
-- warning: ^$
-- input { 1 } output { 1 }
entry main (x: i32) = x
"""
WARNING = "[unoptimised-c]"


class CFlags(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p.fut", PROGRAM)
        self.environment["CFLAGS"] = "-pipe"

    def test_cflags_replaces_the_defaults_with_a_warning(self) -> None:
        printed = self.raido("c", "-v", "--Werror", "p.fut")
        self.assertEqual(printed.count(WARNING), 1)
        self.assertIn("\ncc -pipe -pthread", printed)
        self.assertEqual(self.program("./p", stdin="3"), "3i32\n")
        message = json.loads(self.raido("c", "--error-format=json", "p.fut"))
        self.assertEqual((message["severity"], message["name"]), ("warning", "unoptimised-c"))

    def test_fast_math_leaves_conversions_and_functions_right(self) -> None:
        self.write(
            "p.fut",
            """-- ==
-- input { [3i64, 1152921504606846976] [1f32] }
-- output { [3.0, 1152921504606846976.0] [1i64, 384307168202282325] [2.71828f32] [0.84147f32] }
def main (is: []i64) (xs: []f32) =
  (map f64.i64 is, #[vectorise] map (/ 3) is, map f32.exp xs, map f32.sin xs)
""",
        )
        for flags in ["-Ofast -march=native", "-O2 -funsafe-math-optimizations"]:
            with self.subTest(flags):
                self.environment["CFLAGS"] = flags
                self.assertIn("1 passed", self.raido("test", "-c", "p.fut"))

    def test_no_warning_where_it_would_not_help(self) -> None:
        self.assertEqual(self.raido("c", "-w", "p.fut"), "")
        self.assertEqual(self.raido("c", "--library", "p.fut"), "")
        self.assertNotIn(WARNING, self.raido("test", "-i", "p.fut"))
        self.assertEqual(self.raido("c", "--extra-cflags", "-O0", "p.fut"), "")
        option = "--pass-compiler-option=--extra-cflags=-O0"
        self.assertNotIn(WARNING, self.raido("test", option, "p.fut"))
        self.environment["CFLAGS"] = "-pipe -O0"
        self.assertEqual(self.raido("c", "p.fut"), "")

    def test_commands_that_start_compilers_warn_once(self) -> None:
        self.write("q.fut", PROGRAM)
        for command in (
            ["test", "p.fut", "q.fut"],
            ["bench", "-v", "--no-convergence-phase", "p.fut", "q.fut"],
            ["script", "p.fut", "main 1i32"],
        ):
            with self.subTest(command[0]):
                self.assertEqual(self.raido(*command).count(WARNING), 1)

    def test_extra_flags_follow_the_defaults(self) -> None:
        del self.environment["CFLAGS"]
        self.environment["RAIDO_EXTRA_CFLAGS"] = "-O0 -DONE"
        printed = self.raido(
            "c", "-v", "--extra-cflags=-DTWO -DTHREE", "--extra-cflags=-g0", "p.fut"
        )
        self.assertRegex(printed, "\ncc -O2 -march=native .* -O0 -DONE -DTWO -DTHREE -g0 -pthread")
        self.assertNotIn(WARNING, printed)
