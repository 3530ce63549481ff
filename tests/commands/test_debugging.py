"""The REPL's commands, the debugger and `--trap-nan`."""

import os
import pty
import re
import select
import subprocess

from .support import RAIDO, CommandTest

PROMPT = r"\[\d+(?: #\d+)?\]> "

NESTED = """\
def scale (x: f32) (by: i64) =
  let doubled = x * 2
  in #[break] doubled + f32.i64 by
def scale_all [n] (xs: [n]f32) =
  let offset = n + 1
  in map (\\x -> scale x offset) xs
def pick (xs: []i32) (i: i64) =
  let j = i + 1
  in xs[j]
def main (xs: []f32) = scale_all xs
entry picked (xs: []i32) (i: i64) = pick xs i
"""

NANS = """\
def root (x: f32) =
  f32.sqrt x
entry roots (xs: []f32) =
  map root xs
entry total (xs: []f32) =
  f32.sum xs
entry constant (x: f32) =
  x + 0 / 0
entry compared (x: f32) =
  f32.sqrt x < 2
entry guarded (xs: []f32) =
  map (\\x -> if f32.isinf x then 0 else x - x) xs
entry binned (xs: []f32) =
  hist (+) 0 1 (map (const 0) xs) xs
"""

SLOPE = """\
entry slope (x: f32) =
  vjp (\\y ->
         let square = y * y
         in f32.sqrt square) x 1
"""


class ReplTest(CommandTest):
    def talk(self, source: str, *lines: str, options: tuple[str, ...] = ()) -> list[str]:
        """What the REPL prints after each line, and then whatever follows the end of the input."""
        self.write("p.fut", source)
        result = subprocess.run(
            [RAIDO, "repl", "p.fut", *options],
            input="".join(line + "\n" for line in lines),
            capture_output=True,
            text=True,
            cwd=self.folder,
            timeout=120,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return [part.strip() for part in re.split(PROMPT, result.stdout)[1:]]

    def expect(self, source: str, *turns: tuple[str, str], options: tuple[str, ...] = ()) -> None:
        """Each turn is a line and its answer, in which `…` stands for any text."""
        answers = self.talk(source, *(line for line, _ in turns), options=options)
        self.assertGreaterEqual(len(answers), len(turns), answers)
        for (line, expected), answer in zip(turns, answers, strict=False):
            pattern = ".*".join(map(re.escape, expected.split("…")))
            self.assertTrue(re.fullmatch(pattern, answer, re.DOTALL), f"{line}\n{answer}")


class Stopping(ReplTest):
    def test_frames_of_a_breakpoint(self) -> None:
        self.expect(
            NESTED,
            (
                "scale_all [1, 5]",
                "Stopped at a breakpoint.\n"
                "-> #0  p.fut:3:6  in scale\n"
                "   #1  p.fut:6:17  in a lambda\n"
                "   #2  p.fut:6:6  in scale_all\n"
                "   #3  <input>:1:1\n"
                "    3 |   in #[break] doubled + f32.i64 by\n…",
            ),
            (":locals", "x : f32 = 1.0\nby : i64 = 3\ndoubled : f32 = 2.0"),
            ("offset", "<input>:1:1: error: …[unknown-name]…"),
            (":up", "…-> #1 …"),
            ("(x, offset, xs[n - 1])", "(1.0, 3, 5.0)"),
            (":frame 2", "…-> #2 …"),
            (":locals", "n : i64 = 2\nxs : [2]f32 = [1.0, 5.0]\noffset : i64 = 3"),
            (":frame 4", "there is no frame 4; they go from 0 to 3"),
            (":down", "…-> #1 …"),
            ("", "Stopped at a breakpoint.\n-> #0 …"),
            ("doubled", "10.0"),
            (":continue", "[5.0, 13.0]"),
            (":locals", "`:locals` works only while a program is stopped"),
        )

    def test_a_breakpoint_comes_before_its_expression(self) -> None:
        self.expect("", ("#[break] #[trace(t)] 1i32", "Stopped…continues."), ("", "t: 1i32\n1"))

    def test_skipping(self) -> None:
        source = "def f (i: i64) = (#[break] i) + 1\ndef g (i: i64) = #[break] i * 2"
        self.expect(
            source,
            ("map f (iota 5)", "Stopped…"),
            (":continue 3", "Stopped…"),
            ("i", "3"),
            (":unbreak all", "[1, 2, 3, 4, 5]"),
            ("map (f >-> g) (iota 2)", "Stopped…in f…"),
            (":unbreak", "Stopped…#0  p.fut:2:18  in g…"),
            (":abandon", ""),
            ("f 1", "2"),
            (":load", ""),
            ("f 1", "Stopped…"),
        )

    def test_the_end_of_the_input_lets_the_program_finish(self) -> None:
        answers = self.talk(NESTED, "scale_all (replicate 3 1)")
        self.assertEqual(answers[1:], ["[6.0, 6.0, 6.0]", ""])

    def test_loading_and_quitting_abandon_the_evaluation(self) -> None:
        self.write("q.fut", "def q = 7i32")
        answers = self.talk(NESTED, "main [1]", ":load q.fut", "#[break] q", ":quit", "q")
        self.assertEqual([answer[:7] for answer in answers], ["Stopped", "", "Stopped", ""])

    def test_each_kind_of_failed_check(self) -> None:
        source = (
            NESTED + "def half (k: i32) = assert (k % 2 == 0) (k / 2)\n"
            "def share (k: i32) = 10 / (k - 3)\n"
            "def pair (xs: []i32) = xs :> [2]i32\n"
        )
        turns = []
        for call, message, asked, answer in [
            ("pick [7] 0", "Index [1] out of bounds…in pick", "(j, xs)", "(1, [7])"),
            ("half 3", "Assertion is false…in half", "k", "3"),
            ("share 3", "division by zero…in share", "k - 3", "0"),
            ("pair [1]", "Size coercion failed…in pair", "length xs", "1"),
        ]:
            turns += [(call, f"Error: {message}…ends the evaluation."), (asked, answer), ("", "")]
        self.expect(source, *turns, ("1 + 1", "2"), options=("--debug",))

    def test_a_failure_in_a_constant(self) -> None:
        self.expect(
            "def k = 1i64\ndef bad = [1i32][k]\n",
            ("bad + 1", "…out of bounds…in bad…"),
            (":backtrace", "-> #0  p.fut:2:11  in bad…"),
            options=("--debug",),
        )

    def test_a_script_goes_on_after_a_failure(self) -> None:
        self.expect(
            NESTED,
            ("pick [7] 0", "Error: Index…\n\nBacktrace:\n-> #0  p.fut:9:6  in pick\n   #1  <in…"),
            ("j", "…[unknown-name]…"),
        )

    def test_each_call_of_a_recursion_has_its_own_variables(self) -> None:
        source = (
            "def down (n: i32) : i32 = let m = n * 2 in if n == 0 then 1 / n else m + down (n - 1)"
        )
        self.expect(
            source,
            ("down 30", "Error: division by zero…#19 …(and 12 more)…"),
            (":frame 25", "(20 inner frames)…-> #25 …"),
            (":locals", "n : i32 = 25\nm : i32 = 50"),
            ("m + n", "75"),
            options=("--debug",),
        )

    def test_a_stop_inside_a_constant(self) -> None:
        source = (
            "def base = 40i32\n"
            "def table = loop xs = [0i32, 0] for i < 2 do #[break] xs with [i] = base + i\n"
        )
        self.expect(
            source,
            ("table", "Stopped…in table…"),
            ("", "Stopped…"),
            ("(xs, i, base)", "([40, 0], 1, 40)"),
            ("", "[40, 41]"),
        )

    def test_nans(self) -> None:
        self.expect(
            NANS,
            ("roots [-1]", "[f32.nan]"),
            (":nanbreak", "…now…"),
            (
                "roots [f32.nan, 4, -9]",
                "A NaN was made by sqrt(-9f32).\n-> #0  p.fut:2:3  in root…",
            ),
            ("x", "-9.0"),
            ("", "[f32.nan, 2.0, f32.nan]"),
            ("total [f32.inf, -f32.inf]", "A NaN was made by add(f32.inf, -f32.inf).…6:3…"),
            ("", "f32.nan"),
            ("constant 1", "A NaN was made by div(0f32, 0f32).…8:7…"),
            (":nanbreak", "…no longer…"),
            ("", "f32.nan"),
            ("constant 1", "f32.nan"),
        )

    def test_derivatives(self) -> None:
        self.expect(
            SLOPE + "def cube (x: f64) = jvp (\\y -> let s = y * y in #[break] s * y) x 1",
            ("cube 2", "Stopped…in a lambda…in cube…"),
            ("(s, jvp (\\t -> t * s) y 1)", "(4.0, 4.0)"),
            ("", "12.0"),
            ("slope 3", "1.0"),
            ("slope 0", "A NaN was made by mul…derivative of p.fut:3:23…#0  p.fut:2:3  in slope…"),
            ("x", "0.0"),
            (":unbreak all", "f32.nan"),
            ("jvp f32.sqrt (-1) 1", "A NaN was made by sqrt…"),
            ("", "f32.nan"),
            options=("--trap-nan",),
        )


class Inspecting(ReplTest):
    def test_records_sums_and_patterns(self) -> None:
        source = """\
type shape = #disc f32 | #box {w: f32, h: f32} ([2]i32)
def area (shapes: []shape) ((a, _), {b = c}: {b: bool}) =
  loop sum = f32.i32 a for s in shapes do
    match s
    case #disc r -> sum + r
    case #box sides _unused -> #[break] if c then sum + sides.w else sum
"""
        self.expect(
            source,
            ("area [#disc 1, #box {w = 2, h = 3} [4, 5]] ((10, ()), {b = true})", "Stopped…"),
            (
                ":locals",
                "…shapes : [2](#box {h: f32, w: f32} ([2]i32) | #disc f32) = "
                "[#disc 1.0, #box {h = 3.0, w = 2.0} [4, 5]]\na : i32 = 10\nc : bool = true\n"
                "sum : f32 = 11.0\n…\nsides : {h: f32, w: f32} = {h = 3.0, w = 2.0}\n"
                "_unused : [2]i32 = [4, 5]",
            ),
            ("match s case #disc _ -> 0 case #box b ks -> b.h + f32.i32 ks[1]", "8.0"),
            ("_unused[0] + a", "14"),
            ("r", "…[unknown-name]…"),
        )

    def test_polymorphic_values_and_functions(self) -> None:
        source = """\
def apply 't [n] (f: t -> t) (xs: [n]t) =
  let k = 3
  let times (v: i32) = v * k
  let same 'a (v: a) = v
  in #[break] (same (f xs[0]), times 1)
"""
        self.expect(
            source,
            (
                "let d = 5 in (apply (\\p -> p with x = p.x + d) [{x = 1i32}], "
                "apply id [{y = 2i32}])",
                "Stopped…",
            ),
            (":locals", "type t = {x: i32}\nn : i64 = 1\nf : {x: i32} -> {x: i32}\n…k : i32 = 3…"),
            ("map (f >-> same) (xs ++ xs)", "[{x = 6}, {x = 6}]"),
            ("times xs[0].x", "3"),
            ("f {x = 10}", "{x = 15}"),
            ("zip xs (iota n)", "[({x = 1}, 0)]"),
            (":type xs", "xs : [n]t"),
            ("same", "#<a -> a>"),
            ("", "Stopped…"),
            ("xs", "[{y = 2}]"),
        )

    def test_an_expression_cannot_change_an_inferred_type(self) -> None:
        source = "def f (x: bool) = let k = 3 let add a b = a + b in #[break] (x, k, add 1 2)"
        self.expect(
            source,
            ("f true", "Stopped…"),
            ("k + 0.5", "<input>:1:5: error: …"),
            ("add 0.5f32 1", "this expression would change the types…"),
            ("add k 1", "4"),
        )

    def test_sizes_that_no_array_has(self) -> None:
        source = """\
def tail_length [n] (xs: [n + 1]i32) = #[break] xs[0]
def kept (xs: []i32) = let [m] (ys: [m]i32) = filter (> 0) xs in #[break] i64.i32 ys[0] + m
"""
        self.expect(
            source,
            ("tail_length ([1, 2] ++ [3])", "Stopped…"),
            (":locals", "n : i64 = 2\nxs : [3]i32 = [1, 2, 3]"),
            ("iota n", "[0, 1]"),
            (":abandon", ""),
            ("kept [4, -1, 5]", "Stopped…"),
            ("zip ys (iota m)", "[(4, 0), (5, 1)]"),
        )

    def test_names_mean_what_they_do_in_an_imported_module(self) -> None:
        self.write(
            "lib/doubling.fut",
            """\
module type number = {type t val add : t -> t -> t}
local def secret = 9i32
module doubling (N: number) = {
  def label = 1i32
  def twice (x: N.t) = let y = N.add x x in #[break] y
}
""",
        )
        source = """\
import "lib/doubling"
module ranges : {include number val of : i32 -> t} = {
  type t = {low: i32, high: i32}
  def add (a: t) (b: t) = {low = a.low + b.low, high = a.high + b.high}
  def of (k: i32) = {low = -k, high = k}
}
module floats = doubling {type t = f32 def add = (f32.+)}
module wide = doubling ranges
def label = 2i32
"""
        self.expect(
            source,
            ("(floats.twice 1.5, wide.twice (ranges.of 2))", "…lib/doubling.fut:5:45  in twice…"),
            ("(N.add x y, label, secret)", "(4.5, 1, 9)"),
            ("", "Stopped…"),
            ("N.add x y", "{high = 6, low = -6}"),
            ("y.high + label", "5"),
            ("wide.twice x", "…[unknown-name]…"),
        )

    def test_updates(self) -> None:
        source = """\
def set (xs: *[]i32) = let ys = xs with [0] = 9 in #[break] ys
def fill (n: i64) = let ones = replicate n 1i32 in set ones
"""
        self.expect(
            source,
            ("fill 2", "Stopped…"),
            (":locals", "xs : [2]i32, consumed\nys : [2]i32 = [9, 1]"),
            ("xs[0]", "…consumed…"),
            ("ys with [1] = 7", "[9, 7]"),
            ("ys", "[9, 1]"),
            (":up", "…"),
            ("ones[0]", "…has been consumed by an update"),
            ("", "[9, 1]"),
        )

    def test_declarations_faults_and_long_values(self) -> None:
        self.expect(
            NESTED,
            ("scale_all (replicate 100 1)", "Stopped…"),
            ("let twice = doubled * 2", ""),
            ("def plus (v: f32) = v + twice", ""),
            ("plus x", "5.0"),
            ("let broken = nothing", "…[unknown-name]…"),
            ("by / 0", "Error: division by zero"),
            ("scale 1 1", "3.0"),
            ("(x", "<input>:1:…error…"),
            (":format x is {x}", "x is 1.0"),
            (":frame 2", "…"),
            (":locals", "…xs : [100]f32 = [" + "1.0, " * 12 + "...]\n…"),
        )


class Commands(ReplTest):
    def test_format(self) -> None:
        self.expect(
            "def k = 2i32",
            (":format {k} and {k * k}.", "2 and 4."),
            (':format {{a = k}} {length "}"}', "{a = 2} 1"),
            (':format π ≈ {k + 1}, {"é"}', "π ≈ 3, [195, 169]"),
            (":format {k", "a `{` is never closed"),
        )

    def test_module_types(self) -> None:
        source = """\
module type sized = {type t val size : t -> i64}
module plain = {
  type t = (i32, bool)
  def size (_: t) = 2i64
  def (+) 'a [n] (xs: [n]a) (_: a) = xs
  module inner = {def one = 1f32}
}
module hidden : sized = plain
module total (S: sized) = {def of (xs: []S.t) = i64.sum (map S.size xs)}
"""
        self.expect(
            source,
            (
                ":mtype plain",
                "{\n  type t = (i32, bool)\n  val (+) 'a [n] : [n]a -> a -> [n]a\n"
                "  val size : (i32, bool) -> i64\n  module inner : {\n    val one : f32\n  }\n}",
            ),
            (":mtype hidden", "{\n  type t\n  val size : hidden.t -> i64\n}"),
            (":mtype total", "(S: sized) -> {\n  val of …]S.t -> i64\n}"),
            (":mtype total plain", "{\n  val of …](i32, bool) -> i64\n}"),
            (":mtype nothing", "<input>:1:1: error…"),
        )

    def test_help_and_mistakes(self) -> None:
        (listed,) = self.talk("", ":help")[:1]
        for name in "load format type mtype unbreak nanbreak frame pwd cd help quit".split():
            self.assertIn(f"  :{name} ", listed)
        self.expect(
            "",
            (":help mtype", ":mtype MODULE…type."),
            (":nothing", "there is no command `:nothing`…"),
            (":cd", "the command is `:cd FOLDER`"),
        )


class AtATerminal(CommandTest):
    def start(self, command: str) -> None:
        """Runs a line of the shell with a terminal of its own, in which `$RAIDO` is the program."""
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.chdir(self.folder)
            variables = {"HOME": str(self.folder), "TERM": "xterm", "RAIDO": RAIDO}
            os.execve("/bin/sh", ["sh", "-c", command], {**self.environment, **variables})
        self.addCleanup(os.waitpid, self.process, 0)
        self.addCleanup(os.close, self.terminal)

    def type(self, keys: str, awaited: str) -> str:
        os.write(self.terminal, keys.encode())
        shown = b""
        while awaited.encode() not in shown:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], shown)
            shown += os.read(self.terminal, 4096)
        return shown.decode()

    def test_the_repl_stops_at_a_failure(self) -> None:
        self.write("p.fut", NESTED)
        self.start('exec "$RAIDO" repl p.fut')
        self.type("", "[0]> ")
        self.assertIn("division by zero", self.type("1 / 0\n", "[1]> "))
        self.assertIn("out of bounds", self.type("pick [7] 3\n", "[2 #0]> "))
        self.type("length x\t+ 7\n", "8\r\n[3 #0]> ")
        self.type("loop k = #[trace] j while k > 0 do k\n", "4i64\r\n")
        self.type("\x03", "Interrupt\r\n[4 #0]> ")
        self.type("j * 100\n", "400\r\n[5 #0]> ")
        self.type("\n", "[6]> ")
        self.type("\x1b[A", "j * 100")

    def test_run_reads_data_from_a_file_and_commands_from_the_terminal(self) -> None:
        self.write("p.fut", NESTED)
        self.write("data", "[1f32, 5f32]")
        self.start('"$RAIDO" run --debug p.fut < data > result; echo "status $?."')
        self.assertIn("#3  p.fut:10:24  in main", self.type("", "[0 #0]> "))
        self.write("p.fut", "The program has been edited meanwhile.")
        self.type("doubled\n", "2.0\r\n[1 #0]> ")
        self.type(":unbreak\n", "status 0.")
        self.assertEqual((self.folder / "result").read_text(), "[5.0f32, 13.0f32]\n")

    def test_run_fails_after_the_stop(self) -> None:
        self.write("p.fut", NESTED)
        self.start('echo [7] 0i64 | "$RAIDO" run --debug -e picked p.fut 2> log; echo "status $?."')
        self.type("", "[0 #0]> ")
        self.type(":locals\n", "j : i64 = 1\r\n[1 #0]> ")
        self.type("\n", "status 1.")
        self.assertIn("out of bounds", (self.folder / "log").read_text())

    def test_run_stops_at_a_nan_and_can_be_abandoned(self) -> None:
        self.write("p.fut", NANS)
        self.start(
            'echo [-1f32] | "$RAIDO" run --debug --trap-nan -e roots p.fut; echo "status $?."'
        )
        self.assertIn("A NaN was made by sqrt", self.type("", "[0 #0]> "))
        self.assertIn("abandoned", self.type(":quit\n", "status 1."))

    def test_nothing_stops_unasked(self) -> None:
        self.write("p.fut", "-- ==\n-- input { [1f32] } output { [4f32] }\n" + NESTED)
        self.start(
            'echo [1f32] | "$RAIDO" run p.fut && "$RAIDO" eval -f p.fut "main [2]" && '
            '"$RAIDO" test -i p.fut; echo "status $?."'
        )
        self.assertIn("[4.0f32]\r\n[6.0]\r\n", self.type("", "status 0."))

    def test_run_goes_on_without_a_terminal(self) -> None:
        self.write("p.fut", NESTED)
        printed = self.program("setsid", "-w", RAIDO, "run", "--debug", "p.fut", stdin="[1f32]")
        self.assertTrue(printed.startswith("[4.0f32]\nThere is no terminal"), printed)


class TrappingNans(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment.update(CFLAGS="-O0", RAIDO_VERIFY="1")

    def fails(self, command: list[str], entry: str, data: str, operation: str, line: int) -> str:
        printed = self.program(*command, "-e", entry, stdin=data, status=1)
        self.assertRegex(printed, rf"A NaN was made by {operation}\b[^#]*#0  p\.fut:{line}:")
        return printed

    def check(self, *command: str) -> None:
        run = list(command)
        self.fails(run, "roots", "[4f32, -1f32]", "sqrt", 2)
        self.fails(run, "total", "[f32.inf, 1f32, -f32.inf]", "add", 6)
        self.fails(run, "constant", "1f32", "div", 8)
        self.fails(run, "compared", "-1f32", "sqrt", 10)
        self.fails(run, "binned", "[f32.inf, -f32.inf]", "add", 14)
        self.fails(run, "slope", "0f32", "mul", 17)
        for entry, data, result in [
            ("roots", "[4f32, f32.nan]", "[2.0f32, f32.nan]"),
            ("guarded", "[f32.inf]", "[0.0f32]"),
            ("slope", "-2f32", "-1.0f32"),
        ]:
            self.assertEqual(self.program(*run, "-e", entry, stdin=data), result + "\n")

    def test_the_interpreter(self) -> None:
        self.write("p.fut", NANS + SLOPE)
        self.check(RAIDO, "run", "--trap-nan", "p.fut")

    def test_threads(self) -> None:
        self.write("p.fut", NANS + SLOPE)
        self.raido("multicore", "--trap-nan", "p.fut")
        self.check("./p")

    def test_kernels(self) -> None:
        self.write("p.fut", "def main (xs: []f32) =\n  f32.sum (map f32.log xs)")
        self.use_gpu_simulator()
        self.environment["POCL_EXTRA_BUILD_FLAGS"] = "-cl-opt-disable"
        for backend in ["opencl", "cuda"]:
            with self.subTest(backend):
                self.raido(backend, "--trap-nan", "p.fut")
                self.fails(["./p"], "main", "[1f32, -1f32]", "log", 2)
                self.assertEqual(self.program("./p", stdin="[1f32, f32.nan]"), "f32.nan\n")

    def test_callers_and_the_standard_library(self) -> None:
        self.write(
            "p.fut",
            'import "/raido/linalg"\n'
            "def factor (a: [2][2]f32) =\n  linalg.f32.cholesky a\n"
            "def main (a: [2][2]f32) =\n  factor a\n",
        )
        self.raido("c", "--trap-nan", "p.fut")
        printed = self.fails(["./p"], "main", "[[1f32, 2f32], [2f32, 1f32]]", r"sqrt\(-3", 3)
        self.assertIn("#1  p.fut:5:3", printed)

    def test_as_an_option_of_test(self) -> None:
        self.write("p.fut", "-- ==\n-- input { -1f32 } error: NaN\ndef main (x: f32) = f32.log x")
        self.raido("test", "-c", "--pass-compiler-option=--trap-nan", "p.fut")
        self.raido("test", "-c", "p.fut", status=1)
