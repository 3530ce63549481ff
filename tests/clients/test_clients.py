"""Futhark's own Python clients, and NumPy's files, with what Raido generates."""

# mypy: disable-error-code="import-not-found, import-untyped"

import importlib
import io
import sys
from pathlib import Path
from typing import Any

import futhark_data
import futhark_ffi
import futhark_server
import numpy
from commands.support import RAIDO, CommandTest

SOURCE = """
type~ state = {count: i32, sums: []f32}
entry begin (n: i64) : state = {count = 0, sums = replicate n 0}
entry add (s: state) (rows: [][]f32) : state =
  {count = s.count + 1, sums = map2 (+) s.sums (map f32.sum rows)}
entry finish (s: state) : (i32, []f32) = (s.count, s.sums)
entry pick (xs: []f32) (i: i64) : f32 = xs[i]
"""
ROWS = numpy.array([[1, 2], [3, 4]], dtype=numpy.float32)


class Bindings(CommandTest):
    def load(self, name: str, backend: str, *options: str) -> Any:
        self.write(f"{name}.fut", SOURCE)
        self.raido(backend, "--library", *options, f"{name}.fut")
        self.environment["CFLAGS"] = "-O0 -g0"
        self.program(str(Path(sys.executable).with_name("build_futhark_ffi")), name)
        sys.path.insert(0, str(self.folder))
        return futhark_ffi.Futhark(importlib.import_module(f"_{name}"))

    def test_opaque_values_arrays_and_errors(self) -> None:
        for backend in ("multicore", "opencl"):
            library = self.load(backend, backend, "--api=0.25")
            state = library.restore_state(library.store_state(library.begin(2)))
            count, sums = library.finish(library.add(state, ROWS))
            self.assertEqual((count, library.from_futhark(sums).tolist()), (1, [3, 7]))
            with self.assertRaisesRegex(ValueError, "out of bounds"):
                library.pick(sums, 2)

    def test_the_current_api(self) -> None:
        self.assertEqual(self.load("current", "c").pick(ROWS[1], 0), 3)


class Servers(CommandTest):
    def test_calls_and_failures(self) -> None:
        self.write("p.fut", SOURCE)
        self.raido("multicore", "--server", "p.fut")
        with futhark_server.Server(self.folder / "p") as server:
            server.put_value("n", numpy.int64(2))
            server.put_value("rows", ROWS)
            server.cmd_call("begin", "empty", "n")
            server.cmd_call("add", "state", "empty", "rows")
            server.cmd_call("finish", "result", "state")
            count, sums = server.get_value("result")
            self.assertEqual((count, sums.tolist()), (1, [3, 7]))
            server.cmd_project("sums", "result", "1")
            with self.assertRaisesRegex(futhark_server.Failure, "out of bounds"):
                server.cmd_call("pick", "x", "sums", "n")
            self.assertEqual(server.cmd_inputs("add"), ["state", "[][]f32"])


class Data(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p.fut", "def main (a: [][]f32) (b: bool) = (transpose a, !b)")
        self.raido("c", "p.fut")

    def npy(self, *arrays: Any) -> bytes:
        file = io.BytesIO()
        for array in arrays:
            numpy.save(file, array)
        return file.getvalue()

    def test_futhark_data(self) -> None:
        stdin = futhark_data.dumpb(ROWS) + b" true"
        for options in ([], ["-b"]):
            printed = io.BytesIO(self.run_bytes("./p", *options, stdin=stdin))
            rows, flag = futhark_data.load(printed)
            self.assertEqual((rows.tolist(), bool(flag)), (ROWS.T.tolist(), False))

    def test_npy_in_and_out(self) -> None:
        wide = numpy.arange(6, dtype=numpy.float32).reshape(2, 3)
        for array in (wide, wide.T, wide.astype(">f4"), wide[:0]):
            printed = io.BytesIO(self.run_bytes("./p", "--npy-output", stdin=self.npy(array, True)))
            numpy.testing.assert_array_equal(numpy.load(printed), array.T.astype("f4"), strict=True)
            numpy.testing.assert_array_equal(numpy.load(printed), False, strict=True)

    def test_every_element_type_survives(self) -> None:
        kinds = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()
        cube = numpy.asfortranarray(numpy.arange(24).reshape(2, 3, 4))
        arrays = [cube.astype(kind) for kind in kinds]
        printed = io.BytesIO(self.run_bytes(RAIDO, "dataset", "--npy", stdin=self.npy(*arrays)))
        for array in arrays:
            numpy.testing.assert_array_equal(numpy.load(printed), array, strict=True)

    def test_npy_of_another_type_is_refused(self) -> None:
        for array, message in [
            (ROWS.astype("f8"), "expected a value of type [][]f32, found one of type [][]f64"),
            (ROWS.astype("c8"), "not integers, floats or booleans"),
        ]:
            self.assertIn(message, self.program("./p", stdin=self.npy(array), status=1))
