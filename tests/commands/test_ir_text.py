"""Core IR as text: what `raido dev` prints reads back the same, and bad text gets a clear error."""

import random
import re
import subprocess
from pathlib import Path

from commands.support import RAIDO, CommandTest

TESTS = Path(__file__).parents[1]

PICK = """\
-- | Picks one.
entry pick (xs: []f32) (i: i64) = (map f32.exp xs)[i]
"""


def function(*lines: str, stage: str = "lowered") -> str:
    """The first of the lines is line 3."""
    head = "function f(c: bool, x: f32, n: i64, xs: [n]f32, *own: [n]f32) -> (r: f32) {"
    return "\n".join([f"stage {stage}", head, *lines, "in x }"])


class RoundTrip(CommandTest):
    def test_the_projects_programs_after_every_pass(self) -> None:
        folders = ["language", "optimise", "autodiff", "gpu"]
        programs = sorted(
            program
            for folder in folders
            for program in (TESTS / "programs" / folder).glob("*.fut")
            if not re.search(r"^-- error:", program.read_text(), re.MULTILINE)
        )
        self.assertGreater(len(programs), 50)
        for number, program in enumerate(programs):
            backend = "cuda" if program.parent.name == "gpu" or number % 2 else "multicore"
            with self.subTest(program=program.name):
                self.raido("dev", "--reread", "--counts", f"--backend={backend}", str(program))

    def test_printing_what_was_read_gives_the_same_text(self) -> None:
        self.write("p.fut", PICK)
        text = self.raido("dev", "--after=hoist", "p.fut")
        self.assertIn('documentation "Picks one.\\n"', text)
        self.write("p.ir", text)
        self.assertEqual(self.raido("dev", "p.ir"), text)

    def test_a_file_as_other_editors_save_it(self) -> None:
        self.write("p.fut", PICK)
        text = self.raido("dev", "p.fut")
        self.write("p.ir", "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t"))
        self.assertEqual(self.raido("dev", "p.ir"), text)

    def test_the_pipeline_goes_on_from_the_text(self) -> None:
        self.write("p.fut", PICK)
        self.write("p.ir", self.raido("dev", "--after=hoist", "p.fut"))
        self.assertEqual(
            self.raido("dev", "--from=simplify-hoisted", "p.ir"), self.raido("dev", "p.fut")
        )

    def test_a_failed_check_names_its_source_without_the_file(self) -> None:
        source = self.write("p.fut", PICK)
        expected = self.raido("dev", "--run=pick", "p.fut", stdin="[1f32] 4", status=1)
        self.assertIn("p.fut:2:35", expected)
        self.write("p.ir", self.raido("dev", "p.fut"))
        source.unlink()
        found = self.raido("dev", "--run=pick", "p.ir", stdin="[1f32] 4", status=1)
        self.assertEqual(found, expected)

    def test_constants_are_exact(self) -> None:
        for constant in [
            "-9223372036854775808",
            "18446744073709551615u64",
            "-128i8",
            "-0f32",
            "1e-45f32",
            "3.4028235e+38f32",
            "5e-324f64",
            "65504f16",
            "-f16.inf",
            "f64.nan",
            "f32.nan.ffc00001",
            "true",
            "()",
        ]:
            with self.subTest(constant):
                self.write("p.ir", function(f"let t: unit = trace({constant})"))
                self.assertIn(f"trace({constant})", self.raido("dev", "p.ir"))

    def test_no_name_or_string_is_taken_for_syntax(self) -> None:
        lines = [
            "let let: f32 = alias(x)",
            "let update: [n]f32 = alias(xs)",
            "let in: f32 = update[0]",
            "let `true`: f32 = add(let, in)",
            r"let `a\`b é`: f32 = neg(`true`)",
            r'let %0: unit = trace("\"}) -- \\ \n\x01" `a\`b é`)',
        ]
        self.write("p.ir", function(*lines))
        text = self.raido("dev", "p.ir")
        for line in lines:
            self.assertIn(f"  {line}\n", text)


class BadText(CommandTest):
    def refuse(self, text: str, *options: str) -> str:
        self.write("p.ir", text)
        return self.raido("dev", *options, "p.ir", status=2)

    def test_malformed_statements(self) -> None:
        for line, message in [
            ("let y: f32 = add(x, z)", "3:21: error: `z` is not in scope"),
            ("let y: f32 = add(y, x)", "`y` is not in scope"),
            ("let y: f32 = plus(x, x)", "expected an operation, but found `plus`"),
            ("let y = neg(x)", "expected `:`, but found `=`"),
            ("let y: float = neg(x)", "expected one of `i8`"),
            ("let y: u8 = alias(256u8)", "`256u8` is not a value of any scalar type"),
            ("let y: f16 = alias(1e9f16)", "is not a value"),
            ('let y: unit = trace("open)', 'the line ends before the closing "'),
            (r'let y: unit = trace("\q")', "the escapes are"),
            ("let y: f32 = x + x", "has no meaning in IR"),
            ("let y: f32 = neg(x) @p:1:1-2", "there is no source `p`"),
            ("let y: [n]f32 = soac i < n { in x } -> accumulate", "differ in number"),
            ("y", "expected `let` or `in`"),
        ]:
            with self.subTest(line):
                self.assertRegex(
                    self.refuse(function(line)), re.escape(message) + r".*\[malformed-ir\]"
                )

    def test_ill_formed_statements(self) -> None:
        adds = r"from (0f32) \(a: f32, b: f32) { let s: f32 = add(a, b) in s }"
        for line, message in [
            ("let y: f32 = add(x, n)", "3:1: error: this statement is ill typed"),
            ("let y: f32 = fma(x, n, x)", "is ill typed"),
            ("let = neg(x)", "is ill typed"),
            ("let y: f32 = xs[0, 0]", "is ill typed"),
            ("let y: [n]f32 = rearrange(xs, [1])", "is ill typed"),
            ("let y: f32 = if c { in x } else { in }", "is ill typed"),
            ("let y: f32 = loop (p: f32) = (x) while { in p } do { in p }", "is ill typed"),
            ("let y: f32 = soac i < n { in x } -> reduce 2147483647", "is ill typed"),
            ("let y: [0]f32 = concat()", "is ill typed"),
            ("let y: [n]f32 = update own[] = xs", "is ill typed"),
            ("let m: i64 = soac i < n { in c } -> filter 0", "is ill typed"),
            ("let y: [x]f32 = scratch", "`y` has a size that is not an i64"),
            ("let y: f32 = call g(x)", "calls a function that does not exist"),
            (f"let y: f32 = prefix(x) over n {adds}", "is not directly in the body of the SOAC"),
            ("let y: f32 = call f(c, x, n, own, own)", "`own` is used after it was consumed"),
            ("let y: [n]f32, z: [n]f32 = accumulate (own, own)[0] = (x, x)", "consumed twice"),
            ("let y: [n]f32 = update xs[0] = x", "`xs` is consumed by a function that only"),
            ("let y: [n]f32 = update own[0] = x let z: f32 = own[0]", "`own` is used after it"),
        ]:
            with self.subTest(line):
                self.assertRegex(
                    self.refuse(function(line)), re.escape(message) + r".*\[ill-formed-ir\]"
                )

    def test_each_stage_allows_its_own_operations(self) -> None:
        stages = ["lowered", "differentiated", "distributed", "scheduled", "settled", "planned"]
        for line, allowed in [
            (r"let y: f32, d: f32 = jvp(x) seeds (x) \(t: f32) { in t }", stages[:1]),
            ("let y: [n]f32 = soac i < n { in x } -> collect", stages[:4]),
            ("let y: [n]f32 = parallel i < n { in x } -> collect", stages[2:]),
            ('let y: i64 = tuning blocks "" otherwise 1', stages[2:]),
            ("let y: [n]f32 = parallel i < n lanes { in x } -> collect", stages[5:]),
            ("let y: [n]f32 = relayout(xs, 0, c)", stages[5:]),
            ("let y: [1]f32 = gpu { let box: [1]f32 = [x] in box }", stages[5:]),
        ]:
            for stage in stages:
                with self.subTest(line=line, stage=stage):
                    self.write("p.ir", function(line, stage=stage))
                    found = self.raido("dev", "p.ir", status=0 if stage in allowed else 2)
                    self.assertEqual("is not allowed at the stage" in found, stage not in allowed)

    def test_functions_and_entry_points(self) -> None:
        for more, message in [
            ("function f() -> () { in }", "2:1: error: this function has the name of a later one"),
            ("function g() -> (r: f32) { in 1 }", "gives other results than it declares"),
            ("function g() -> (r: i64) { in 1 }" + " entry e() -> i64 = g" * 2, "an earlier one"),
            ("entry main() -> f32 = g", "4:1: error: this entry point names a function that"),
            ("entry main(x: f32) -> f32 = f", "does not have the types of its function"),
        ]:
            with self.subTest(more):
                self.assertIn(message, self.refuse(function() + "\n" + more))

    def test_a_function_may_not_consume_a_global(self) -> None:
        text = """stage lowered
            constants { let table: [1]i64 = [7] in table }
            function f() -> (r: [1]i64) { let new: [1]i64 = update table[0] = 1 in new }"""
        self.assertIn("`table` is consumed, but may be a global", self.refuse(text))

    def test_passes_that_do_not_fit(self) -> None:
        for options, message in [
            (["--only=fuse"], "takes IR at the stage `differentiated`, but this is at `lowered`"),
            (["--only=melt"], "there is no pass `melt`"),
            (["--from=fuse", "--after=cse"], "the pass `cse` comes before `fuse`"),
            (["--from=fuse", "--after=lower"], "the pass `lower` comes before `fuse`"),
            (["--after=cse"], "needs `--from`"),
            (["--only=inline", "--after=cse"], "goes with neither"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.refuse(function(), *options))

    def test_a_loop_pass_that_does_not_fit(self) -> None:
        printed = self.refuse(function(stage="planned"), "--only=lower-to-loops", "--only=outline")
        self.assertIn("takes loop IR at the stage `Expanded`, but this is at `Lowered`", printed)

    def test_nesting_has_a_limit(self) -> None:
        def nested(levels: int) -> str:
            return function("let = if c {" * (levels - 1), "in } else { in }" * (levels - 1))

        self.write("p.ir", nested(50_000))
        self.assertEqual(self.raido("dev", "p.ir").count(" = if c {"), 49_999)
        self.assertIn("nested too deeply", self.refuse(nested(50_001)))

    def test_no_damage_crashes_the_reader_or_the_verifier(self) -> None:
        chooser = random.Random(1)
        statuses = set()
        for case in sorted((TESTS / "passes").glob("*.ir")):
            text = case.read_text().partition("-- gives:\n")[2]
            for _ in range(25):
                tokens = re.findall(r"[\w.%`]+|->|#\[|\S", text)
                tokens[chooser.randrange(len(tokens))] = chooser.choice([*tokens, ""])
                path = self.write("p.ir", " ".join(tokens))
                result = subprocess.run([RAIDO, "dev", path], capture_output=True, text=True)
                self.assertIn(result.returncode, (0, 2), f"{result.stderr}\n{path.read_text()}")
                statuses.add(result.returncode)
        self.assertEqual(statuses, {0, 2})
