"""The commands for data files, for looking at source files, and for trying things out."""

import ast
import os
import pty
import select

from commands.support import RAIDO, CommandTest


class Data(CommandTest):
    def test_generates_within_bounds_and_repeatably(self) -> None:
        options = ["--i8-bounds=-2:2", "-g", "[200]i8"]
        first = self.raido("dataset", *options)
        self.assertEqual(set(ast.literal_eval(first.replace("i8", ""))), {-2, -1, 0, 1, 2})
        self.assertEqual(first, self.raido("dataset", "-s", "1", *options))
        self.assertNotEqual(first, self.raido("dataset", "-s", "2", *options))

    def test_converts(self) -> None:
        binary = self.run_bytes(RAIDO, "dataset", "-b", "-g", "[2][0]f32", "-g", "1.5f16")
        self.assertEqual(self.raido("dataset", stdin=binary), "empty([2][0]f32)\n1.5f16\n")
        self.assertEqual(self.raido("dataset", "-t", stdin=binary), "[2][0]f32\nf16\n")

    def test_refuses_nonsense(self) -> None:
        self.assertIn("neither a type", self.raido("dataset", "-g", "[n]i32", status=2))
        self.assertIn("too large", self.raido("dataset", "-g", f"[{2**62}][4]i32", status=2))
        self.assertIn("wrong way", self.raido("dataset", "--f32-bounds=2:1", status=2))
        self.assertIn("value 2", self.raido("dataset", stdin="1 [2,", status=2))

    def test_compares(self) -> None:
        self.write("a", "[[1, 2], [3, 4]] 1.0")
        self.write("b", "[[1, 0], [0, 4]] 1.0001")
        self.assertEqual(self.raido("datacmp", "a", "a"), "")
        self.assertEqual(
            self.raido("datacmp", "a", "b", status=2),
            "value 1 at [0, 1]: expected 2i32, but got 0i32\n"
            "value 1 at [1, 0]: expected 3i32, but got 0i32\n",
        )

    def test_gets_a_dataset(self) -> None:
        self.write("p.fut", "-- ==\n-- input { 1 }\n-- input { [2u8] }\n")
        binary = self.run_bytes(RAIDO, "dataget", "p.fut", "#1")
        self.assertEqual(self.raido("dataset", stdin=binary), "[2u8]\n")
        self.assertIn("2 datasets match", self.raido("dataget", "p.fut", "#", status=2))


class Sources(CommandTest):
    def test_definitions_of_an_ill_typed_program(self) -> None:
        self.write("p.fut", "type t = u\nmodule m = {\n  def x = y\n}\n")
        self.assertEqual(self.raido("check-syntax", "p.fut"), "")
        self.assertEqual(
            self.raido("defs", "p.fut"),
            "type t p.fut:1:6\nmodule m p.fut:2:8\nvalue m.x p.fut:3:7\n",
        )

    def test_imports_and_hash(self) -> None:
        self.write("p.fut", 'import "lib/a"\nimport "b"\ndef main = a + b')
        self.write("lib/a.fut", 'import "../b"\ndef a = b')
        self.write("b.fut", "def b = 1i32")
        self.assertEqual(self.raido("imports", "p.fut"), "b.fut\nlib/a.fut\n")
        before = self.raido("hash", "p.fut")
        self.write("b.fut", "-- One.\ndef b =\n  1i32\n")
        self.assertEqual(self.raido("hash", "p.fut"), before)
        self.write("b.fut", "def b = 2i32")
        self.assertNotEqual(self.raido("hash", "p.fut"), before)


class Evaluating(CommandTest):
    def test_values_are_shown_as_source(self) -> None:
        self.write("p.fut", "local def pairs n = map (\\i -> {i, odd = i % 2 == 1}) (iota n)")
        for expression, expected in [
            ("1 + 1", "2"),
            ("(0.5f32, (), [[true]])", "(0.5, (), [[true]])"),
            ("pairs 2", "[{i = 0, odd = false}, {i = 1, odd = true}]"),
            ("[#b (-1) 2, #a] : [2](#a | #b i8 u8)", "[#b (-1) 2, #a]"),
            ("i32.abs", "#<i32 -> i32>"),
        ]:
            self.assertEqual(self.raido("eval", "-f", "p.fut", expression), expected + "\n")

    def test_failures(self) -> None:
        self.assertIn("<input>:1:5: error:", self.raido("eval", "1 + nope", status=2))
        self.assertIn("out of bounds", self.raido("eval", "[1][2]", status=1))

    def test_a_session(self) -> None:
        self.write("p.fut", "def x = 100i32")
        lines = ["def x = 2i32", "let x = x * 10", "def y = z", "x / 0", "x + 1", ":t iota"]
        printed = self.raido("repl", stdin="\n".join([*lines, ":load p.fut", "x", ":q", "7"]))
        self.assertIn("[unknown-name]", printed)
        self.assertIn("ivision by zero", printed)
        self.assertIn("[4]> 21\n[5]> iota : (n: i64) -> *[n]i64\n", printed)
        self.assertTrue(printed.endswith("[7]> 100\n[8]> \n"), printed)

    def test_browsing(self) -> None:
        self.write("in/p.fut", "module m = {def b = 1i32 def a = true}")
        printed = self.raido("repl", stdin=":cd in\n:load nothing\n:load p.fut\n:browse m\n")
        self.assertIn("cannot read nothing", printed)
        self.assertIn("[3]> m.a m.b\n", printed)


class AtATerminal(CommandTest):
    def type(self, keys: bytes, awaited: bytes) -> None:
        os.write(self.terminal, keys)
        shown = b""
        while awaited not in shown:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], shown)
            shown += os.read(self.terminal, 4096)

    def test_completion_history_and_interruption(self) -> None:
        process, self.terminal = pty.fork()
        if process == 0:
            os.execve(RAIDO, [RAIDO, "repl"], {"HOME": str(self.folder), "TERM": "xterm"})
        self.addCleanup(os.waitpid, process, 0)
        self.addCleanup(os.close, self.terminal)
        self.type(b"", b"[0]> ")
        self.type(b"f32.sqr\t 6.25\n", b"2.5\r\n[1]> ")
        self.type(b"\x1b[A\n", b"2.5\r\n[2]> ")
        self.type(b"loop x = #[trace] 7i32 while x > 0 do x\n", b"7i32\r\n")
        self.type(b"\x03", b"Interrupt\r\n[3]> ")
        self.type(b"1 + 1\n", b"2\r\n[4]> ")
        self.assertIn("f32.sqrt", (self.folder / ".raido_history").read_text())
