"""Generated C can be followed: it has the source's names and, with `-g`, the source's lines."""

import re

from commands.support import CommandTest

PROGRAM = """def main (prices: []f32) (rate: f32) =
  let taxed = map (\\price ->
                     let surcharge = f32.sqrt price * rate
                     in surcharge + price) prices
  in f32.sum taxed
"""


class GeneratedC(CommandTest):
    def test_variables_have_the_names_of_the_source(self) -> None:
        self.write("p.fut", PROGRAM)
        for backend in ["c", "multicore", "opencl", "cuda"]:
            with self.subTest(backend):
                self.raido(backend, "--library", "p.fut")
                text = (self.folder / "p.c").read_text()
                self.assertRegex(text, r"surcharge_\d+ = .*rate_\d+")
                self.assertNotIn("#line", text)

    def test_debuggers_are_given_the_lines_of_the_source(self) -> None:
        self.write("p.fut", PROGRAM)
        for backend in ["c", "multicore"]:
            with self.subTest(backend):
                self.raido(backend, "-g", "p.fut")
                text = (self.folder / "p.c").read_text()
                self.assertRegex(text, r'#line 3 "p.fut"\n.* surcharge_\d+ = ')
                table = self.program("objdump", "--dwarf=decodedline", "p")
                self.assertIn("3", re.findall(r"^p.fut +(\d+) ", table, re.MULTILINE))
                self.assertEqual(self.program("./p", stdin="[4, 9] 2"), "23.0f32\n")

    def test_any_file_name_stays_text_in_a_line_directive(self) -> None:
        name = 'a "quoted" \\ name??.fut'
        self.write(name, PROGRAM)
        self.raido("c", "-g", name, "-o", "p")
        self.assertEqual(self.program("./p", stdin="[4] 2"), "8.0f32\n")

    def test_names_that_c_reserves_are_harmless(self) -> None:
        self.write(
            "p.fut",
            """def main (int: []i32) (worker: i32) (rd_fail: i32) =
                 map (\\static' -> let captured = static' * worker in captured + rd_fail) int""",
        )
        self.raido("multicore", "p.fut")
        self.assertEqual(self.program("./p", stdin="[1, 2] 3 4"), "[7i32, 10i32]\n")
