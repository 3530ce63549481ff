"""Executables, servers and libraries, as their users meet them."""

import json
import re
import struct
from pathlib import Path

from commands.support import CommandTest

CLIENTS = Path(__file__).parent / "clients"


class ProductTest(CommandTest):
    def compile(self, source: str, *options: str, backend: str = "multicore") -> None:
        self.write("p.fut", source)
        self.raido(backend, *options, "p.fut")

    def failure(self, *command: str, stdin: bytes) -> str:
        return self.program(*command, stdin=stdin, status=1)


class Executables(ProductTest):
    def test_text_as_users_save_it(self) -> None:
        self.compile("def main (xs: [][]i32) (y: f32) = (transpose xs, y / 3)")
        stdin = b"\xef\xbb\xbf-- rows\r\n[[1, 0x10],\t[-3, 1_000],]\r\n1"
        expected = "[[1i32, -3i32], [16i32, 1000i32]]\n0.33333334f32\n"
        self.assertEqual(self.program("./p", stdin=stdin), expected)

    def test_bad_data_is_located(self) -> None:
        self.compile("def main (n: i32) (rows: [][]u8) = n + i32.i64 (length rows)")
        message = self.failure("./p", stdin=b"1\n [[1,2],[3]]")
        self.assertIn("argument 2 of main (rows: [][]u8): line 2, column 9: irregular", message)

    def test_each_run_gets_its_own_consumed_argument(self) -> None:
        self.compile("def main (xs: *[]i32) = xs with [0] = xs[0] + 1")
        self.assertEqual(self.program("./p", "-r", "3", "-t", "times", stdin=b"[1]"), "[2i32]\n")
        self.assertEqual(len((self.folder / "times").read_text().split()), 3)

    def test_errors_have_backtraces(self) -> None:
        self.compile("def at xs (i: i64) : i32 = xs[i]\ndef main xs (i: i64) = at xs i")
        message = self.failure("./p", stdin=b"[1] 4")
        self.assertRegex(message, r"(?s)^Error: Index \[4\] out of bounds.*p.fut:1:28.*p.fut:2:24")

    def test_runaway_recursion_is_an_error(self) -> None:
        self.compile(
            "def f (n: i64) : f64 = if n < 0 then 0 else f64.sin (f (n + 1))\ndef main = f"
        )
        self.assertIn("Recursion is too deep", self.failure("./p", stdin=b"0"))

    def test_opaque_types_cannot_be_printed(self) -> None:
        self.compile("def main (x: i32) = {a = x}")
        self.assertIn("external representation", self.failure("./p", stdin=b"1"))

    def test_the_source_is_not_replaced(self) -> None:
        self.write("p.fut", "def main (x: i32) = x")
        self.assertIn("would replace", self.raido("c", "p.fut", "-o", "p.fut", status=2))

    def test_the_c_file_stands_alone(self) -> None:
        self.compile("def main (n: i64) = f32.sum (tabulate n (\\i -> f32.tanh (f32.i64 i * 99)))")
        self.program("cc", "-std=c99", "p.c", "-o", "alone", "-lm", "-pthread")
        self.assertEqual(self.program("./alone", stdin=b"100001"), "100000.0f32\n")


class Servers(ProductTest):
    def answers(self, *commands: str) -> list[str]:
        stdin = "".join(command + "\n" for command in commands).encode()
        return [each.strip() for each in self.program("./p", stdin=stdin).split("%%% OK\n")[1:-1]]

    def test_values_are_built_and_taken_apart(self) -> None:
        self.compile((CLIENTS / "shapes.fut").read_text(), "--server")
        self.write("in put", "2.5 [3, 4] 1")
        answers = self.answers(
            'restore "in put" r f64 xs []i32 i i64',
            "construct c shape circle r",
            "call grow both c",
            "project grown both 0",
            "variant grown",
            "destruct grown radius",
            "call pick x xs i",
            "new_array pair []i32 2 x x",
            "store out radius pair",
            "variants shape",
        )
        self.assertEqual(answers[4], "circle")
        self.assertEqual(answers[9], "circle\n- f64\npoint")
        expected = b"b\2\0 f64" + struct.pack("<d", 5) + b"b\2\1 i32" + struct.pack("<q2i", 2, 4, 4)
        self.assertEqual((self.folder / "out").read_bytes(), expected)

    def test_a_bad_command_fails_alone(self) -> None:
        self.compile((CLIENTS / "shapes.fut").read_text(), "--server")
        self.write("data", "[3, 4] 2")
        bad = [
            "call pick x xs i",
            "call pick x i xs",
            "call",
            "free y",
            "index x xs 9",
            "dance",
            '"',
        ]
        answers = self.answers("restore data xs []i32 i i64", *bad, "shape xs")
        self.assertEqual(
            [each.split("\n")[0] for each in answers[1:-1]], ["%%% FAILURE"] * len(bad)
        )
        self.assertEqual(answers[-1], "2")

    def test_a_built_sum_fits_the_sizes_of_other_variants(self) -> None:
        self.write("data", "[1f32, 2] [4f32, 5, 6] [7, 8, 9] [1i64, 1]")
        for backend in ("c", "opencl"):
            self.compile((CLIENTS / "opaque.fut").read_text(), "--server", backend=backend)
            answers = self.answers(
                "restore data two []f32 three []f32 ints []i32 longs []i64",
                "construct series reading series two",
                "construct missing reading missing",
                "construct fixed reading fixed ints",
                "construct weights reading weights longs",
                "call total a series two",
                "call total b missing three",
                "call total c fixed two",
                "new_array all []reading 4 missing series fixed weights",
                "call present d all",
                "store out a b c d",
                "call total e series three",
            )
            self.assertNotIn("FAILURE", "".join(answers[:-1]))
            self.assertIn("invalid size", answers[-1])
            self.assertEqual(
                self.raido("dataset", stdin=(self.folder / "out").read_bytes()),
                "6.0f32\n15.0f32\n27.0f32\n[false, true, true, true]\n",
            )

    def test_inconsistent_data_is_not_restored(self) -> None:
        self.compile((CLIENTS / "opaque.fut").read_text(), "--server")
        self.write("ragged", "[1i64, 2] [1f32]")
        self.write("tag", "9u8 [1, 2, 3] [1f32] [1i64]")
        for answer in self.answers('restore ragged x "[](i64, f32)"', "restore tag y reading"):
            self.assertIn("not a stored value", answer)


class Libraries(ProductTest):
    def test_opencl_queues_and_buffers_are_shared(self) -> None:
        self.compile((CLIENTS / "shapes.fut").read_text(), "--library", backend="opencl")
        flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I."]
        self.program("cc", *flags, "p.c", str(CLIENTS / "queue.c"), "-lm", "-lOpenCL")
        self.assertEqual(self.program("./a.out"), "done\n")

    def test_a_constant_that_fails_in_a_kernel_fails_the_context(self) -> None:
        source = (
            "def table = let xs = iota 9 in map (\\i -> xs[i + 1]) (opaque xs)\nentry main = table"
        )
        self.compile(source, "--server", backend="opencl")
        self.assertIn("out of bounds", self.failure("./p", stdin=b""))

    def test_an_abstract_type_shows_no_fields(self) -> None:
        self.compile((CLIENTS / "opaque.fut").read_text(), "--library")
        record = json.loads((self.folder / "p.json").read_text())["types"]["counter.t"]["record"]
        self.assertEqual(record["fields"], [])
        self.assertIn(record["new"], (self.folder / "p.h").read_text())

    def test_a_client_under_sanitizers(self) -> None:
        self.compile((CLIENTS / "shapes.fut").read_text(), "--library", "--prefix=shapes")
        flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsanitize=undefined"]
        self.program("cc", *flags, "-I.", "p.c", str(CLIENTS / "shapes.c"), "-lm", "-pthread")
        self.assertEqual(self.program("./a.out"), "done\n")

    def test_only_the_api_is_visible(self) -> None:
        for backend in ("multicore", "opencl", "cuda"):
            self.compile((CLIENTS / "shapes.fut").read_text(), "--library", backend=backend)
            self.program("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "p.c")
            names = self.program("nm", "--defined-only", "--extern-only", "-j", "p.o").split()
            declared = re.findall(r"(futhark_\w+)\(", (self.folder / "p.h").read_text())
            self.assertEqual(sorted(names), sorted(declared))

    def test_types_are_named_as_written(self) -> None:
        source = "type v [n] = {x: [n]f32}\ntype w [n] = (v [n], bool)\nentry f (a: w [3]) = a.1"
        self.compile(source, "--library")
        types = json.loads((self.folder / "p.json").read_text())["types"]
        self.assertEqual([field["type"] for field in types["w"]["record"]["fields"]], ["v", "bool"])

    def test_both_conventions_for_tuples(self) -> None:
        for api, key, expected in [
            ("0.27", "output", {"type": "(shape, bool)", "unique": False}),
            ("0.25", "outputs", [{"type": name, "unique": False} for name in ["shape", "bool"]]),
        ]:
            self.compile((CLIENTS / "shapes.fut").read_text(), "--library", f"--api={api}")
            manifest = json.loads((self.folder / "p.json").read_text())
            self.assertEqual(manifest["entry_points"]["grow"][key], expected)
