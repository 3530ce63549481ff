"""What errors and warnings say beyond their names, and the forms in which they are printed."""

import json
import os
import pty
import subprocess

from commands.support import RAIDO, CommandTest


class MessageTest(CommandTest):
    def check(self, source: str, *options: str, status: int = 2) -> str:
        self.write("p.fut", source)
        return self.raido("check", *options, "p.fut", status=status)


class Advice(MessageTest):
    def test_the_usual_slips(self) -> None:
        start = "def f (a: [][]f32) (xs: []f32) (x: f32) (i: i64) (b: bool) =\n  "
        for body, advice in [
            ("f32.summ xs", "did you mean `sum`?"),
            ("sqrt x", "`f32.sqrt`"),
            ("len xs", "did you mean `length`?"),
            ("xs.length", "`length xs`"),
            ("a [i, i]", "remove the space before `[`"),
            ("f32.abs a [i, i]", "remove the space before `[`"),
            ("f32.exp -x", "write `f (-x)`"),
            ("x / i", "write `f32.i64 i`"),
            ("length xs * x", "write `f32.i64 (length xs)`"),
            ("i * 0.5", "write `f32.i64 i` or `f64.i64 i`"),
            ("xs with [0] = 1", "put `*` before its type"),
            ("for j < i do x", "a loop starts with its state"),
            ("i : f32", "`f32.i64` converts"),
            ("xs + xs", "write `map2 (+) xs xs`"),
            ("xs * 2", "write `map (* 2) xs`"),
            ("1 - xs", "write `map (1 -) xs`"),
            ("xs - 1", "write `map (\\x -> x - 1) xs`"),
            ("f32.sqrt xs", "write `map f32.sqrt xs`"),
            ("reduce (+) xs", "an argument may be missing before this one"),
            ("f32.max x + 1", "missing an argument"),
            ("f32.max x : f32", "missing an argument"),
            ("f32.max (x, x)", "not as a tuple"),
            ("x ^ 2", "a power is written `**`"),
            ("b and b", "write `&&`"),
            ("g x\ndef g y = y", "p.fut:3:5: note: it is declared here"),
            ("map (\\y -> (y + 1) xs\ndef g = 1", "p.fut:2:7: note: to close this `(`"),
            ("if x = 1 then 1 else 2", "write `==`"),
            ("\\y => y", "written `->`"),
            ("1. * x", "both sides of its point"),
            ("// a remark", "starts with `--`"),
            ("let y = x; y", "no semicolons"),
        ]:
            with self.subTest(body=body):
                self.assertIn(advice, self.check(start + body))

    def test_consumption_through_calls_and_loop_heads(self) -> None:
        start = "def twice (n: i64) : #two ([]i64) ([]i64) = let xs = iota n in #two xs xs\n"
        for body, name in [
            ("let g = const (iota n) in (g 0 with [0] = 1, g 1)", "use-after-consume"),
            ("match twice n case #two xs ys -> (xs with [0] = 1, ys)", "use-after-consume"),
            ("let xs = iota n in loop xs for _ < (xs with [0] = 2)[0] do xs", "use-after-consume"),
            ("loop xs = iota n while (xs with [0] = 2)[0] > 3 do iota n", "not-consumable"),
        ]:
            with self.subTest(body=body):
                self.assertIn(f"[{name}]", self.check(f"{start}def f (n: i64) = {body}"))

    def test_types_stand_side_by_side(self) -> None:
        self.assertIn(
            "note: expected  {a: []f32, b: (i64, []i32)}\n"
            "        actual  {a: []f32, b: (i64, []bool)}\n"
            "                                      ^^^^\n",
            self.check("def f (xs: []f32) : {a: []f32, b: (i64, []i32)} = {a=xs, b=(1, [true])}"),
        )

    def test_only_the_sizes_that_differ_are_numbered_and_marked(self) -> None:
        printed = self.check("def f [n] (a: [n][]f32) : [n][]f32 = filter (\\_ -> true) a")
        self.assertIn(
            "expected  [n][]f32\n        actual  [?1][]f32\n" + " " * 17 + "^^\n", printed
        )
        self.assertNotIn("?2", printed)

    def test_consumption_shows_the_alias(self) -> None:
        lines = ["def f (a: *[][]i32) =", "let row = a[0]", "let a[1, 1] = 0", "in (a, row)"]
        printed = self.check("\n".join(lines))
        self.assertIn("p.fut:4:8: error: `row` is used after", printed)
        self.assertIn("p.fut:3:5: note: `a` is consumed here", printed)
        self.assertIn(
            "p.fut:2:5: note: `row` is bound here, and may share the memory of `a`", printed
        )


class LineEndings(MessageTest):
    def test_carriage_returns_count_as_lines(self) -> None:
        printed = self.check("-- One.\rdef two = 2i32\rdef three = nope\r")
        self.assertIn("p.fut:3:13: error", printed)
        self.assertIn("    3 | def three = nope\n", printed)

    def test_a_mixture_that_hides_a_line_is_named(self) -> None:
        cause = "only a carriage return comes before it"
        hidden = "-- One.\n-- Two.\rdef main = 3i32\n"
        self.assertIn(cause, self.check(hidden, status=0))
        self.assertIn(cause, self.raido("run", "p.fut", status=2))
        self.assertIn(cause, self.check(hidden + "def four = main + 1\n"))

    def test_a_mixture_that_hides_nothing_is_not(self) -> None:
        source = "-- One.\r\r\n-- Two.\r  -- Three.\ndef four = 4i32\rdef five = four + 1\n"
        self.assertEqual(self.check(source, status=0), "")


class Refusals(MessageTest):
    def test_a_name_twice_in_one_type(self) -> None:
        for written in [
            "(n: i64) -> bool -> (n: i64) -> i32",
            "(n: i64) -> ((n: i64) -> i32) -> i32",
            "(n: (n: i64) -> i32) -> i32",
            "(n: i64) -> {next: (n: i64) -> i32}",
        ]:
            with self.subTest(written=written):
                self.assertIn("[duplicate-name]", self.check(f"type^ t = {written}"))
                self.assertIn("[duplicate-name]", self.check(f"def f (_: {written}) = true"))
        self.check("type^ t = ((n: i64) -> [n]u8) -> (n: i64) -> [n]u8", status=0)

    def test_lifted_types_at_entry_points(self) -> None:
        start = """module m : {type^ t val make : i32 -> t val use : t -> i32} = {
  type^ t = i32 -> i32
  def make (x: i32) = (+ x)
  def use (f: t) = f 1
}
"""
        for entry in [
            "entry e (pair: (i32, m.t)) = m.use pair.1",
            "entry e (_: #none | #some m.t) = true",
            "entry e = m.use",
            "def main f = m.use f",
        ]:
            with self.subTest(entry=entry):
                self.assertIn("[higher-order-entry-point]", self.check(start + entry))
        self.check("type^ plain = i32 entry e (x: plain) = x", status=0)

    def test_lifted_types_that_cannot_be_copied(self) -> None:
        start = "module f (m: {type^ rule type~ bag type~ grid [n]}) = {\n"
        for definition in [
            "def g (x: m.rule) = copy x",
            "def g [n] (x: m.grid [n]) = copy x",
            "def g (x: m.bag) = [copy x]",
            "def g (x: m.bag) = replicate 2 (copy x)",
            "def g '~a (x: a) = copy x",
        ]:
            with self.subTest(definition=definition):
                self.assertIn("[lifted-type]", self.check(start + definition + "}"))


class Recovery(MessageTest):
    def test_each_independent_error_is_reported_once(self) -> None:
        printed = self.check("""def f (x: i32) =
  let a = nope + 1
  let b: bool = x
  in (a + nope, !b, x + true)
def g y = (f y + 1, 1 2)
def h = g 1
""")
        places = [line.split(": ")[0] for line in printed.splitlines() if "error:" in line]
        self.assertEqual(places, ["p.fut:2:11", "p.fut:3:17", "p.fut:4:25", "p.fut:5:21"])

    def test_types_and_modules_do_not_end_the_run(self) -> None:
        self.write("broken.fut", "type t = u")
        printed = self.check("""type t = nope
def f (x: t) = x
module type s = {val x : t}
module m : s = {def x = 1}
module a = import "broken"
module b = import "broken"
def g : bool = m.x + b.y + 1i8
""")
        places = [line.split(": ")[0] for line in printed.splitlines() if "error:" in line]
        self.assertEqual(places, ["broken.fut:1:10", "p.fut:1:10", "p.fut:7:16"])

    def test_there_is_a_limit(self) -> None:
        errors = self.check("".join(f"def f{n} = nope\n" for n in range(500)))
        self.assertEqual(errors.count("error:"), 100)
        warnings = self.check("".join(f"def f{n} x = 1i8\n" for n in range(500)), status=0)
        self.assertEqual(warnings.count("warning:"), 100)
        self.assertIn("further warnings are left out", warnings)


class Laws(MessageTest):
    def warnings(self, body: str) -> str:
        return self.check(f"def main (xs: []i32) (ys: []f32) = (xs, ys, {body})", status=0)

    def test_counterexamples(self) -> None:
        for body, name in [
            ("reduce (-) 0 xs", "not-associative"),
            ("scan (\\a b -> (a + b) / 2) 0 ys", "not-associative"),
            ("reduce_comm (\\a b -> a * a + b * b) 0 ys", "not-associative"),
            ("reduce (+) 1 xs", "not-neutral"),
            ("reduce i32.max 0 xs", "not-neutral"),
            ("scan (\\(a, b) (c, d) -> (a + c, b * d)) (0, 0) (zip xs ys)", "not-neutral"),
        ]:
            with self.subTest(body=body):
                self.assertIn(f"[{name}]", self.warnings(body))

    def test_lawful_operators(self) -> None:
        for body in [
            "reduce (+) 0 (map (/ 3) ys)",
            "reduce (\\a b -> f32.sqrt (a * a + b * b)) 0 (map f32.abs ys)",
            "reduce i32.max 0 (map i32.abs xs)",
            "scan (\\(f, a) (g, b) -> (f || g, if g then b else a + b)) (false, 0)"
            " (zip (map (> 0) xs) ys)",
            "reduce (\\a b -> match (a, b) case (#some x, _) -> #some x case _ -> b)"
            " (#none : #none | #some i32) (map (\\x -> if x > 0 then #some x else #none) xs)",
            "reduce (\\a b -> loop a while a != b do a + 1) 0 xs",
        ]:
            with self.subTest(body=body):
                self.assertEqual(self.warnings(body), "")


class Formats(MessageTest):
    def test_json_has_a_line_for_each_diagnostic(self) -> None:
        self.write("p.fut", 'def é : i32 =\n  "\\""\ndef b = nope')
        for command in ("check", "c"):
            printed = self.raido(command, "--error-format=json", "p.fut", status=2)
            first, second = map(json.loads, printed.splitlines())
            self.assertEqual((first["severity"], first["name"]), ("error", "type-mismatch"))
            start, end = {"line": 2, "column": 3}, {"line": 2, "column": 7}
            self.assertEqual(first["location"], {"file": "p.fut", "start": start, "end": end})
            self.assertEqual(first["notes"][0]["location"]["start"], {"line": 1, "column": 9})
            self.assertEqual(second["name"], "unknown-name")

    def test_json_has_warnings_and_faults_without_a_place(self) -> None:
        warning = json.loads(self.check("def f (x: i32) = 1i8", "--error-format=json", status=0))
        self.assertEqual((warning["severity"], warning["name"]), ("warning", "unused-name"))
        missing = json.loads(self.raido("check", "--error-format=json", "none.fut", status=2))
        self.assertEqual((missing["name"], missing["location"]), ("command-failed", None))

    def test_colour_is_for_terminals(self) -> None:
        self.assertNotIn("\x1b", self.check("def f = nope"))
        for no_color, is_coloured in [("", True), ("1", False)]:
            ours, theirs = pty.openpty()
            environment = {**self.environment, "TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([RAIDO, "check", self.folder / "p.fut"], stderr=theirs, env=environment)
            self.assertEqual(b"\x1b[1;31merror:" in os.read(ours, 4096), is_coloured)
            os.close(ours)
            os.close(theirs)
