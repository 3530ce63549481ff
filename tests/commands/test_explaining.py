"""What `--explain` says, and programs so long that their C is cut into functions."""

from commands.support import CommandTest

PROGRAM = """def main (xs: []f32) (is: []i64) =
  let squares = map (\\x -> f32.sqrt x * x) xs
  let picked = map (\\i -> squares[i]) is
  in f32.sum picked
"""


class ExplainingTest(CommandTest):
    def test_fusion_checks_and_vectors_are_reported_by_line(self) -> None:
        self.write("p.fut", PROGRAM)
        report = self.raido("multicore", "--explain", "p.fut")
        self.assertRegex(report, r"p.fut:2:\d+: its result is stored, not fused: its elements may")
        self.assertRegex(report, r"p.fut:2:\d+: vectorised")
        self.assertRegex(report, r"p.fut:3:\d+: fused into what reads it")
        self.assertRegex(report, r"p.fut:3:\d+: a check remains: Index \[_\] out of bounds")

    def test_a_long_body_gives_its_value_and_its_errors(self) -> None:
        count = 500
        terms = " + ".join(f"{n} * xs[{n}]" for n in range(count))
        self.write("p.fut", f"def main (xs: []i32) = {terms}")
        self.raido("c", "p.fut")
        self.assertIn("void piece_", (self.folder / "p.c").read_text())
        expected = sum(n * n for n in range(count))
        self.assertEqual(self.program("./p", stdin=str(list(range(count)))), f"{expected}i32\n")
        self.assertIn("Index [300]", self.program("./p", stdin=str(list(range(300))), status=1))
