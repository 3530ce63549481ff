"""Generated stubs, as mypy reads them."""

import ast
import os
import re
import subprocess
import sys
import unittest

import raido
from support import HERE, run, scratch_folder

COMMENT = [
    "Quotes \"\"\" and ''', \\N{x} \\x0 \\",
    "# mypy: ignore-errors",
    '"""; import os # é \x0c \u2028 "',
]
ODD = (
    "".join(f"-- {'|' * (number == 0)} {line}\n" for number, line in enumerate(COMMENT))
    + """\
entry f' (self: i32) (from: i32) (x': i32) (x_: i32) (ﬁ: i32) (fi: i32) = self + from + x'
entry (+++) (a: i32) (b: i32) = a + b
entry lambda (r: {a': i32, class: bool, 7: f32}) = r
entry tuple (xs: []i32) = (xs, 1i32)
entry int (r: {property: i32, Float: f32, self: bool}) = r.property
entry Program (s: #None | #it's i32) = s
entry __getattr__ (_: ()) = 1i32
entry TypedEntryPoint = true
"""
)

# mypy must find fault with just the lines that say so.
CALLS = """
import dataclasses
from typing import TYPE_CHECKING, cast

import numpy as np

import raido

if TYPE_CHECKING:
    import records
    import values
    from odd import Program_
else:
    values = raido.load("values.fut")
odd = cast("Program_", raido.load("odd.fut"))


@dataclasses.dataclass
class Point:
    x: float
    y: float


class Frame:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


matrix = np.zeros((2, 2), np.float32)
doubles = np.zeros((2, 2), np.float64)
xs = np.array([1, 2], np.int32)
values.scaled(2, values.scaled(np.float32(2), matrix=matrix)).sum()
values.scaled(np.array(2.0), [[1, 2.5], np.zeros(2, np.float32)])
values.scaled(2, doubles)  # wrong: arg-type
values.scaled(2, np.zeros(2, np.float32))  # wrong: arg-type
values.scaled(2, [1.0])  # wrong: list-item
values.scaled("2", matrix)  # wrong: arg-type
values.scaled(2)  # wrong: call-arg
values.scaled(2, matrix=matrix, other=1)  # wrong: call-arg
values.scaled.kernel_source().upper()
values.scald  # wrong: attr-defined
values.bump(raido.give(xs), 0)
values.bump(raido.give(matrix), 0)  # wrong: arg-type
values.bump(xs, 0.5)  # wrong: arg-type
values.bump(values.scaled(2, matrix), 0)  # wrong: arg-type
resident: raido.DeviceArray = values.bump.on_device(raido.to_device(xs, "c"), 0)
first, second, third = values.same(xs)  # wrong: misc
total: np.float32 = values.nested({"x": 1, "y": 2}, (1, ()))["sum"]
values.nested(Point(1, 2), (1, ()))["product"]  # wrong: typeddict-item
values.nested({"x": 1}, (1, ()))  # wrong: arg-type
values.grow(values.grow(values.grow("dot")))
values.grow(("circle", {"x": 1, "y": 2}, 3))
values.grow(("square", 1))  # wrong: arg-type
values.area(values.points(3))
values.area({"x": [1], "y": [2]})
values.area(Frame())
values.area([(1, 2)])  # wrong: arg-type
records.octets(b"bytes")
records.matrix(doubles)
records.matrix(matrix)  # wrong: arg-type
records.ints(xs)  # wrong: arg-type
values.total(3)  # wrong: arg-type
odd["f'"](self=1, from_=2, x_=3, x__=4, fi=5, fi_=6)
odd["+++"](1, 2)
odd["+++"](1, "2")  # wrong: arg-type
odd["lambda"](odd["lambda"]({"a'": 1, "class": True, "7": 2}))
odd["absent"]  # wrong: call-overload
odd.absent  # wrong: attr-defined
odd.tuple(odd.tuple([1])[0])
odd.int({"property": 1, "Float": 2, "self": True})
odd.Program(("it's", 1))
odd.Program(("it's", "1"))  # wrong: arg-type
text: str = odd.TypedEntryPoint()  # wrong: assignment
"""


def command(*arguments, cwd):
    words = [sys.executable, "-m", "raido", "stubs", *arguments]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True)


class Stubs(unittest.TestCase):
    def test_mypy_accepts_right_calls_and_refuses_wrong_ones(self):
        folder = scratch_folder(self)
        (folder / "odd.fut").write_text(ODD)
        run(sys.executable, "-m", "raido", "stubs", folder / "odd.fut")
        for name in ("values", "records"):
            text = raido.stubs(raido.load(HERE / f"{name}.fut", "interpreter"))
            (folder / f"{name}.pyi").write_text(text)
        (folder / "empty.pyi").write_text(raido.stubs(raido.compile("", "interpreter")))
        (folder / "calls.py").write_text(CALLS)
        # The optional libraries take long to read, and the cache saves reading NumPy each time.
        (folder / "mypy.ini").write_text(
            f"[mypy]\nstrict = True\ncache_dir = {os.environ['RAIDO_BUILD']}/mypy-stubs\n"
            "[mypy-IPython.*,pandas.*,pyarrow.*]\nfollow_imports = skip\n"
        )
        checked = subprocess.run(
            [sys.executable, "-m", "mypy", "."], cwd=folder, capture_output=True, text=True
        )
        found = re.findall(r"^(\S+):(\d+): error: .*\[(.*)\]$", checked.stdout, re.MULTILINE)
        wanted = {
            ("calls.py", str(number), line.partition("# wrong: ")[2])
            for number, line in enumerate(CALLS.splitlines(), 1)
            if "# wrong: " in line
        }
        self.assertEqual(set(found), wanted, checked.stdout + checked.stderr)

    def test_a_doc_comment_stays_text(self):
        text = raido.stubs(raido.compile(ODD, "interpreter"))
        compile(text, "odd.pyi", "exec")
        methods = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
        lines = ast.get_docstring(methods[0]).split("\n")
        self.assertRegex(lines[0], r"^f'\(self: i32, from_: i32, .* -> i32$")
        self.assertEqual([line.strip() for line in lines[2:5]], COMMENT)
        self.assertNotRegex(text, "(?m)^# mypy")

    def test_the_command_overwrites_only_its_own_work(self):
        folder = scratch_folder(self)
        (folder / "p.fut").write_text("def f (x: i32) = x")
        (folder / "p.pyi").write_text("mine: int\n")
        refused = command("p.fut", cwd=folder)
        self.assertEqual((refused.returncode, (folder / "p.pyi").read_text()), (1, "mine: int\n"))
        self.assertRegex(refused.stderr, "^p.pyi was not generated by Raido")
        (folder / "q.pyi").write_text(command("p.fut", "-o", "-", cwd=folder).stdout)
        command("p.fut", "-o", "q.pyi", "--entry-point", "f", cwd=folder).check_returncode()
        self.assertIn("\nf: _f\n", (folder / "q.pyi").read_text())

    def test_the_command_reports_a_bad_program_without_a_traceback(self):
        folder = scratch_folder(self)
        (folder / "bad.fut").write_text("entry f = y")
        for name, message in [
            ("bad.fut", "^bad.fut:1:11: error"),
            ("no.fut", "^.*No such.*no.fut"),
        ]:
            failed = command(name, cwd=folder)
            self.assertEqual(failed.returncode, 1)
            self.assertRegex(failed.stderr, message)
        self.assertFalse((folder / "bad.pyi").exists())
