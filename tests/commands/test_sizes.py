"""What size arithmetic refuses, how it says so, and `--strict`."""

import json

from commands.support import CommandTest

PADDED = "def main [n] (xs: [n]i32) : [1 + n]i32 = xs ++ [0]\n"
STRICT_NOTE = "are equal, but `--strict` compares their spelling; convert with `:>`"


class SizeTest(CommandTest):
    def check(self, source: str, *options: str, status: int = 2) -> str:
        self.write("p.fut", source)
        return self.raido("check", *options, "p.fut", status=status)

    def compare(self, left: str, right: str, status: int = 2) -> str:
        start = "def f (n: i64) (m: i64) (x: f32) (y: f32) (z: f32)"
        return self.check(f"{start} : [{left}]i64 = iota ({right})\n", status=status)


class Refusals(SizeTest):
    def test_the_difference_is_shown(self) -> None:
        for left, right, note in [
            ("n - 1", "n - 2", "never equal: these differ by 1"),
            ("n", "3 + n", "never equal: these differ by 3"),
            ("n * m", "(m + 1) * n", "these differ by `n`"),
            ("n + m", "m + 2 * n - 1", "these differ by `n - 1`"),
        ]:
            with self.subTest(left):
                self.assertIn(note, self.compare(left, right))
        self.assertNotIn("differ by", self.compare("n", "m"))

    def test_other_operations_are_unknowns(self) -> None:
        for left, right in [
            ("n", "n / 2 * 2"),
            ("n * n", "n ** 2"),
            ("n + m", "m i64.+ n"),
            ("i64.f32 (x + y + z)", "i64.f32 (x + (y + z))"),
        ]:
            with self.subTest(right):
                self.assertIn("[size-mismatch]", self.compare(left, right))

    def test_a_redefined_operator_is_an_unknown(self) -> None:
        source = "def f (n: i64) (m: i64) : [n + m]i64 = iota (m + n)\n"
        self.check(source, status=0)
        self.assertIn("[size-mismatch]", self.check("def (+) (a: i64) (_: i64) = a\n" + source))

    def test_nothing_is_solved_for(self) -> None:
        errors = self.check("def f [k] (_: [k + 1]i32) = k\ndef g [n] (xs: [n]i32) = f xs\n")
        self.assertIn("argument 1 of `f`", errors)
        self.assertIn("arithmetic does not solve for a size", errors)

    def test_a_postponed_comparison_is_made(self) -> None:
        source = "def f [m] (xss: [][m]i32) = map (\\xs -> zip xs[1:m] xs[2:]) xss\n"
        self.assertIn("these differ by 1", self.check(source))

    def test_the_limit_on_terms(self) -> None:
        def compare(count: int, status: int) -> None:
            names = " ".join(f"(a{i}: i64)" for i in range(count))
            factors = [f"(a{i} + 1)" for i in range(count)]
            forwards, backwards = " * ".join(factors), " * ".join(reversed(factors))
            self.check(f"def f {names} : [{forwards}]i64 = iota ({backwards})\n", status=status)

        compare(6, 0)
        compare(7, 2)
        compare(80, 2)

    def test_a_spelling_that_gives_a_size_its_value_stays(self) -> None:
        start = (
            "module a = { def f [k] (_: []i32) (_: [k + 1]i32) = k }\n"
            "module b : { val f [n] : [n]i32 -> [n + 1]i32 -> i64 } = a\n"
        )
        self.check(start, status=0)
        for module in "ab":
            respelled = f"module c : {{ val f [n] : [n]i32 -> [1 + n]i32 -> i64 }} = {module}\n"
            self.assertIn("[spec-mismatch]", self.check(start + respelled))


class Strict(SizeTest):
    def test_every_command_that_checks_has_it(self) -> None:
        self.write("p.fut", "-- ==\n-- input { [1] } output { [1, 0] }\n\n" + PADDED)
        plain = "check c multicore opencl cuda run repl dev imports hash".split()
        for command, status in [
            *[([name, "p.fut"], 2) for name in plain],
            (["eval", "-f", "p.fut", "1"], 2),
            (["eval", "zip (iota (1 + 2)) (iota 3)"], 2),
            (["script", "p.fut", "main [1]"], 2),
            (["autotune", "p.fut"], 2),
            (["bench", "p.fut"], 2),
            *[(["test", mode, "p.fut"], 1) for mode in ["-c", "-i", "-I", "-t"]],
        ]:
            with self.subTest(command):
                self.assertIn(STRICT_NOTE, self.raido(*command, "--strict", status=status))

    def test_the_repl_stays_strict_after_loading(self) -> None:
        self.write("empty.fut", "")
        typed = ":load empty.fut\n" + PADDED
        self.assertIn(STRICT_NOTE, self.raido("repl", "--strict", stdin=typed))
        self.assertNotIn("error", self.raido("repl", stdin=typed))

    def test_module_types(self) -> None:
        source = "module m : { val f [n] : [n]i32 -> [1 + n]i32 } = { def f xs = xs ++ [0i32] }\n"
        self.check(source, status=0)
        self.assertIn(STRICT_NOTE, self.check(source, "--strict"))

    def test_the_standard_library_is_refused(self) -> None:
        self.write("lib.fut", 'import "/raido/sort"\n')
        self.check('import "lib"\n', status=0)
        self.assertIn("[strict-import]", self.check('import "lib"\n', "--strict"))

    def test_what_it_accepts_has_the_same_type_without_it(self) -> None:
        self.write(
            "p.fut",
            "entry f (c: bool) (xs: []i32) = if c then xs ++ [0] else [0] ++ xs\n"
            "def g (xs: []i32) = loop xs for _i < 2 do xs[1:] ++ [0]\n"
            "def h xs = zip (xs ++ [0i32]) ([0i32] ++ xs)\n",
        )
        seen = []
        for options in [[], ["--strict"]]:
            types = self.raido("repl", "p.fut", *options, stdin=":type f\n:type g\n:type h\n")
            self.assertIn("[1]i32", types)
            self.raido("c", "--library", "p.fut", *options)
            seen.append((types, json.loads((self.folder / "p.json").read_text())))
        self.assertEqual(seen[0], seen[1])
