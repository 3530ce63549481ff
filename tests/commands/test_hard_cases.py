"""Input at the edges: odd files, bad data, extreme sizes, and programs at the limits."""

import itertools
import json
import os
import re
import struct

from commands.support import RAIDO, CommandTest

BACKENDS = ("c", "multicore", "opencl", "cuda")
TOTAL = "def main (rows: [][]i32) = i32.sum (flatten rows) / rows[0, 0]\n"


class EveryBackEnd(CommandTest):
    def runners(self, source: str, backends: tuple[str, ...] = BACKENDS) -> list[list[str]]:
        """Commands that run the program: the interpreter, and an executable of each back end."""
        self.write("p.fut", source)
        self.use_gpu_simulator()
        for backend in backends:
            self.raido(backend, "-w", "p.fut", "-o", backend)
        return [[RAIDO, "run", "-w", "p.fut"], *([f"./{backend}"] for backend in backends)]

    def test_files_as_editors_save_them(self) -> None:
        source = "\ufeff-- é\r\ndef main (x: i32) (y: i32) =\r\n\tx + y"
        for command in self.runners(source, ("c",)):
            self.assertEqual(self.program(*command, stdin="\ufeff1\r\n\t2"), "3i32\n")

    def test_lines_that_end_in_carriage_returns(self) -> None:
        self.write("l.fut", "-- A library.\rdef one = 1i32\r")
        source = '-- ==\r-- input { 1 } output { 2 }\rimport "l"\rdef main x = x + one\r\n'
        for command in self.runners(source, ("c",)):
            self.assertEqual(self.program(*command, stdin="1"), "2i32\n")
        self.write("p.fut", source.replace("{ 2 }", "{ 3 }"))
        self.assertIn("expected 3i32", self.raido("test", "-i", "p.fut", status=1))

    def test_each_call_of_a_function_traces(self) -> None:
        source = """
#[noinline] def show (x: i64) : i64 = #[trace(seen)] x
#[noinline] def relay (x: i64) : i64 = show x + 1
def leaves (n: i64) : i64 = if n == 0 then #[trace(seen)] 1 else leaves (n - 1) + leaves (n - 1)

entry twice n = show n + show n
entry relayed n = relay n + relay n
entry recursive n = leaves n
entry in_loop n = loop total = 0 for i < n do total * i + show n
entry in_map n = map (\\i -> f32.sqrt (f32.i64 (i + show n))) (iota n)
entry partly_read n = (map show (iota n))[1]
entry in_order n = i64.sum (map show (iota n))
"""
        cases = [
            ("twice", 5, [5, 5]),
            ("relayed", 5, [5, 5]),
            ("recursive", 3, [1] * 8),
            ("in_loop", 3, [3] * 3),
            ("in_map", 64, [64] * 64),
            ("partly_read", 3, [0, 1, 2]),
            ("in_order", 20_000, list(range(20_000))),
        ]
        for command in self.runners(source, ("c", "multicore", "opencl")):
            for entry, n, expected in cases:
                with self.subTest(command=command, entry=entry):
                    printed = self.program(*command, "-e", entry, stdin=str(n))
                    seen = [int(number) for number in re.findall(r"seen: (\d+)", printed)]
                    self.assertTrue(seen == expected, printed[:200])

    def test_malformed_data(self) -> None:
        header = b"b\x02\x02 i32"
        cases: list[tuple[str | bytes, str]] = [
            ("[[99999999999]]", "99999999999 is outside the range of i32, which is -2147483648 to"),
            ("[[1,2],[3]]", "line 1, column 8: irregular array: this row has length 1, but those"),
            ("[[1,2],[3]]", "those before it have length 2"),
            ("[[1.5]]", "expected a value of type i32"),
            ("[[1]] 2", "more input"),
            ("", "argument 1"),
            (header + struct.pack("<QQ", 2**32, 2**32), "impossibly large"),
            (header + struct.pack("<QQ", 2**64 - 1, 1), "impossibly large"),
            (header + struct.pack("<QQ", 2**20, 2**20), "the input ends after 0"),
            ("[[1]]".encode("utf-16"), "UTF-16"),
            (b"\x1f\x8b\x08", "compressed"),
            (b"\x93NUMPY\x01\x00\x40\x00{", "cut short"),
        ]
        for command in self.runners(TOTAL, ("c",)):
            for data, expected in cases:
                with self.subTest(command=command, data=data):
                    self.assertIn(expected, self.program(*command, stdin=data, status=1))

    def test_malformed_floats(self) -> None:
        for command in self.runners("def main (x: f64) = x", ("c",)):
            for data in ["0b", "f99.inf", "0b" + "1" * 70]:
                with self.subTest(command=command, data=data):
                    self.assertIn("type f64", self.program(*command, stdin=data, status=1))

    def test_extreme_and_empty(self) -> None:
        source = """
entry huge (n: i64) = iota n
entry divide (xs: []i32) (y: i32) = (map (/ y) xs, map (% y) xs, map (// y) xs, xs[0] / y)
entry empty (a: [][]i32) =
  (i32.product (flatten a), map i32.sum a, map (map (+ 1)) a, map i32.sum (transpose a))
"""
        least = "-2147483648i32"
        for command in self.runners(source):
            with self.subTest(command=command):
                printed = self.program(*command, "-e", "huge", stdin=str(2**61 + 1), status=1)
                self.assertIn("out of memory", printed.lower())
                printed = self.program(*command, "-e", "divide", stdin=f"[{least}] -1")
                self.assertEqual(printed, f"[{least}]\n[0i32]\n[{least}]\n{least}\n")
                printed = self.program(*command, "-e", "empty", stdin="empty([0][2]i32)")
                self.assertEqual(printed, "1i32\nempty([0]i32)\nempty([0][2]i32)\n[0i32, 0i32]\n")

    def test_sizes_bound_inside_the_arms_of_a_match(self) -> None:
        source = """
type~ found = #none | #some ([]i64) ([]bool)

def search (way: i32) (n: i64) : found =
  match way
  case 0 -> let xs = filter (> 1) (iota n) in (#some xs [true] : found)
  case _ -> let xs = iota (2 * n) let k = n + 1 in (#some xs (replicate k true) : found)

def main (way: i32) (n: i64) =
  match search way n
  case #none -> ([], 0)
  case #some xs flags -> (xs, length flags)
"""
        for command in self.runners(source):
            self.assertEqual(self.program(*command, stdin="0 4"), "[2i64, 3i64]\n1i64\n")
            self.assertEqual(self.program(*command, stdin="1 1"), "[0i64, 1i64]\n2i64\n")
        # This arm would need the size that only the other computes.
        self.write(
            "p.fut", source.replace("case _", "case 1 -> #none case _").replace(": found)", ")")
        )
        self.assertRegex(self.raido("check", "p.fut", status=2), r"\[(causality|ambiguous-size)\]")


def truncated_quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


class ExtremeSteps(CommandTest):
    """Slices and ranges agree with the same rules worked out in unbounded integers."""

    HUGE = (-(2**63), 1 - 2**63, -(2**62) - 1, -70_000, 70_000, 2**62 + 1, 2**63 - 2, 2**63 - 1)

    def compare(self, body: str, cases: dict[tuple[int, ...], list[int] | None]) -> None:
        """`body` gives each list for its `a`, `b` and `c`, and fails where there is none."""
        self.write("p.fut", f"entry main (a: i64) (b: i64) (c: i64) = {body}")
        self.raido("c", "--server", "p.fut")
        commands = []
        for number, case in enumerate(cases):
            self.write(f"{number}.in", " ".join(f"{each}i64" for each in case))
            commands += [
                f"restore {number}.in a i64 b i64 c i64",
                f"call main r{number} a b c",
                f"store {number}.out r{number}",
                "free a b c",
            ]
        self.program("./p", stdin="\n".join(commands) + "\n")
        for number, (case, expected) in enumerate(cases.items()):
            stored = self.folder / f"{number}.out"
            elements = stored.read_bytes()[15:] if stored.exists() else b""
            found = [each for (each,) in struct.iter_unpack("<q", elements)]
            succeeded = stored.exists() and stored.stat().st_size > 0
            self.assertEqual(found if succeeded else None, expected, case)

    def test_slices(self) -> None:
        def picked(start: int, end: int, stride: int) -> list[int] | None:
            if stride == 0:
                return None
            count = truncated_quotient(end - start + stride - (1 if stride > 0 else -1), stride)
            last = start + (count - 1) * stride
            if count == 0 or (count > 0 and 0 <= start < 5 and 0 <= last < 5 and end >= -1):
                return [start + step * stride for step in range(count)]
            return None

        numbers = (*self.HUGE, -2, -1, 0, 1, 2, 4, 5)
        cases = {case: picked(*case) for case in itertools.product(numbers, repeat=3)}
        self.compare("(iota 5)[a:b:c]", cases)

    def test_ranges(self) -> None:
        cases: dict[tuple[int, ...], list[int] | None] = {}
        for first, second, end in itertools.product((*self.HUGE, -1, 0, 3), repeat=3):
            step = second - first
            # A step that nearly wraps around is refused.
            if step == 0 or (end - first) * step < 0 or abs(step) > 2**64 - 2**16:
                cases[first, second, end] = None
            elif (count := (end - first) // step + 1) < 100:
                cases[first, second, end] = [first + index * step for index in range(count)]
        self.compare("a..b...c", cases)


class Text(CommandTest):
    def test_text_from_a_program_stays_text(self) -> None:
        comment = 'ends */ here "now" ??/ %n é \\'
        source = f"""-- | {comment}
#[note(a)]
entry naïve (int: i32) (größe: []u8) : i32 =
  assert (int > 0 && größe[0] != '%' && length "*/\\"%s\\\\??/" > 0) int
"""
        name = 'a "b" */ %n'.replace("/", "|") + "/p"
        self.write(name + ".fut", source)
        self.raido("c", "-w", "--library", name + ".fut")
        self.program("cc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", name + ".c")
        manifest = json.loads((self.folder / (name + ".json")).read_text())
        self.assertEqual(manifest["entry_points"]["naïve"]["doc"], comment + "\n")
        self.raido("c", "-w", name + ".fut")
        printed = self.program(name, "-e", "naïve", stdin="0 [1]", status=1)
        self.assertIn('length "*/\\"%s\\\\??/" > 0', printed)

    def test_a_profile_of_an_odd_path_is_json(self) -> None:
        name = 'q"\\\t'
        self.write(name + ".fut", "def main (n: i64) = iota n")
        self.raido("c", "--time-lines", name + ".fut", "-o", "p")
        events = json.loads(self.program("./p", "-nP", stdin="3"))["events"]
        self.assertEqual(events[0]["provenance"], name + ".fut:1:21")

    def test_a_failed_compilation_keeps_the_old_output(self) -> None:
        self.write("p.fut", "def main (x: i32) = x")
        self.raido("c", "p.fut")
        self.write("p.fut", "def main (x: i32) = x + 1")
        self.write("partial", '#!/bin/sh\nfor last; do :; done\necho half > "$last"\nexit 1\n')
        (self.folder / "partial").chmod(0o755)
        self.environment["CC"] = "./partial"
        self.raido("c", "p.fut", status=2)
        self.assertEqual(self.program("./p", stdin="1"), "1i32\n")
        names = sorted(path.name for path in self.folder.iterdir())
        self.assertEqual(names, ["p", "p.c", "p.fut", "partial"])


class Outputs(CommandTest):
    def test_no_file_of_the_user_is_replaced(self) -> None:
        files = {"p.fut": 'import "l"\ndef main = one', "l.fut": "def one = 1", "p.json": "[1]"}
        for name, text in files.items():
            self.write(name, text)
        os.mkfifo(self.folder / "pipe")
        for options in (["--depfile", "p.fut"], ["-o", "l.fut"], ["--library"], ["-o", "pipe"]):
            with self.subTest(options=options):
                self.raido("c", *options, "p.fut", status=2)
        self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)
        self.assertEqual(sorted(os.listdir(self.folder)), sorted([*files, "pipe"]))

    def test_a_full_disk_is_an_error(self) -> None:
        printed = self.program("sh", "-c", '"$0" eval 1 > /dev/full', RAIDO, status=2)
        self.assertIn("cannot write to standard output", printed)

    def test_a_colon_in_a_make_rule(self) -> None:
        self.write("a:b.fut", "def main = 1")
        self.raido("c", "--library", "--depfile", "rule", "a:b.fut", "-o", "p")
        self.assertEqual((self.folder / "rule").read_text(), "p.c: a\\:b.fut\n")


class Limits(CommandTest):
    def test_a_match_of_many_cases(self) -> None:
        cases = "".join(f" case {n} -> {n * n}" for n in range(200))
        self.write("p.fut", f"def main (x: i32) : i32 = match x{cases} case _ -> 0")
        self.assertEqual(self.raido("dev", "-e", "main", "p.fut", stdin="150"), "22500i32\n")

    def test_a_loop_that_passes_many_arrays_along(self) -> None:
        names = [f"a{number}" for number in range(150)]
        arrays = ", ".join(f"map (+ {number}) xs" for number in range(150))
        self.write(
            "p.fut",
            f"def main (xs: []i32) (steps: i32) =\n"
            f"  (loop ({', '.join(names)}) = ({arrays}) for _step < steps do\n"
            f"     ({', '.join(names[1:] + names[:1])})).0",
        )
        self.assertEqual(self.raido("dev", "-e", "main", "p.fut", stdin="[1] 152"), "[3i32]\n")

    def test_long_programs(self) -> None:
        lets = "  let x = x + 1\n" * 10_000
        self.write("lets.fut", f"def main (x: i32) =\n{lets}  in x\n")
        self.assertEqual(self.raido("run", "lets.fut", stdin="5"), "10005i32\n")
        self.write("sum.fut", "def main (x: i32) = " + " + ".join(["x"] * 5_000))
        self.assertEqual(self.raido("run", "sum.fut", stdin="2"), "10000i32\n")
        self.write("table.fut", f"def main (i: i64) = {list(range(100_000))}[i]")
        self.assertEqual(self.raido("run", "table.fut", stdin="99999"), "99999i32\n")

    def test_each_kind_of_nesting_has_a_limit(self) -> None:
        for start, opening, middle, closing in [
            ("def f = ", "(", "1", ")"),
            ("def f = ", "[", "1", "]"),
            ("def f = ", "{a = ", "1", "}"),
            ("def f = ", "- ", "1", ""),
            ("def f = ", "\\x -> ", "1", ""),
            ("def f = ", "if true then 1 else ", "1", ""),
            ("def f = ", "let x = 1 ", "in x", ""),
            ("def f = ", "1 + ", "1", ""),
            ("def f = ", "id <| ", "1", ""),
            ("def f x = x", ".a", "", ""),
            ("def f x = x", "[0]", "", ""),
            ("def f = id", " id", "", ""),
            ("def f ", "(", "x", ")"),
            ("def f ", "(x) ", "= 1", ""),
            ("type t = ", "[1]", "i32", ""),
            ("type^ t = ", "i32 -> ", "i32", ""),
            ("", "module m = {", "", "}"),
            ("module type m = ", "{} -> ", "{}", ""),
            ("", "local ", "def x = 1", ""),
            ("#[", "a(", "b", ")"),
        ]:
            with self.subTest(opening=opening):
                self.write("p.fut", start + opening * 200_000 + middle + closing * 200_000)
                printed = self.raido("check", "p.fut", status=2)
                self.assertRegex(printed, r"^p.fut:1:\d+: error: .* \[nesting-too-deep\]")
