"""A small sample of random programs, and checks that the tools which run them can see a fault."""

import random
import sys
from dataclasses import replace
from pathlib import Path

from random_programs.compare import Comparison
from random_programs.generator import PLAIN, Program, new_batch, new_function
from random_programs.model import N, Ring, Type
from random_programs.shrinking import Expression
from random_programs.sites import Site
from random_programs.ways import Runner

from commands.support import RAIDO, CommandTest

TESTS = Path(__file__).resolve().parents[1]


class RandomPrograms(CommandTest):
    def assert_agreement(self, comparison: Comparison, seeds: range) -> None:
        for seed in seeds:
            with self.subTest(seed=seed):
                self.assertEqual(comparison.report(seed), "")

    def test_optimised_programs_agree_with_the_interpreter(self) -> None:
        self.assert_agreement(Comparison(Path(RAIDO), ["optimiser"]), range(100, 110))

    def test_processors_agree_with_the_interpreter(self) -> None:
        self.assert_agreement(Comparison(Path(RAIDO), ["c"]), range(1, 2))
        self.assert_agreement(Comparison(Path(RAIDO), ["multicore"]), range(2, 7))
        self.assert_agreement(Comparison(Path(RAIDO), ["wasm-multicore"]), range(11, 12))

    def test_kernels_agree_with_the_interpreter(self) -> None:
        self.assert_agreement(Comparison(Path(RAIDO), ["simulator"]), range(7, 9))
        self.assert_agreement(Comparison(Path(RAIDO), ["opencl"]), range(9, 10))

    def test_derivatives_agree(self) -> None:
        self.assert_agreement(Comparison(Path(RAIDO), ["optimiser"], True), range(1, 16))

    def test_a_check_that_the_result_needs_still_fails(self) -> None:
        ring = Ring("R", "i32")
        for seed in (1, 2):
            function = new_function(random.Random(seed), [ring], (9, 9))
            site = Site(function, Type(ring, (N,)), {}, depth=4)
            reads = f"map (\\e -> ys[m + R.key e % 3]) {site.part()}"
            text = f"let ys = R.sample 1 m in R.digest ({reads})"
            program = Program(
                PLAIN, Expression(text, tuple(site.parts)), function.inputs, ((9, 4),)
            )
            batch = replace(new_batch(seed).only(program), modules="module R = tools (whole i32)")
            runner = Runner(Path(RAIDO), self.folder, seed)
            for way in ("interpreter", "optimiser", "c", "multicore"):
                with self.subTest(seed=seed, way=way):
                    outcome = runner.run(way, batch.source(), batch.input())
                    self.assertIn("out of bounds", outcome.printed, batch.source())


class Tools(CommandTest):
    def faulty_compiler(self, edit: str) -> Path:
        """One whose optimiser, in effect, makes this edit to the program."""
        script = f'#!/bin/sh\n[ "$1" = dev ] && sed -i \'{edit}\' p.fut\nexec "{RAIDO}" "$@"\n'
        path = self.write("faulty", script)
        path.chmod(0o755)
        return path

    def mutate(self, raido: Path | str, status: int) -> str:
        self.write(
            "programs/sums.fut",
            "-- ==\n-- entry: sums\n-- input { [1, 2, 3] } output { [3, 8, 15] }\n"
            "def unused = 1\nentry sums (xs: []i32) = scan (+) 0 (map (\\x -> x * 2 + 1) xs)\n",
        )
        self.environment["PYTHONPATH"] = str(TESTS)
        command = [sys.executable, "-m", "random_programs.mutate", str(raido), "programs"]
        return self.program(*command, "optimiser", "--mutants=60", status=status)

    def test_a_difference_is_found_and_shrunk(self) -> None:
        faulty = self.faulty_compiler("s/(exscan /(scan /")
        comparison = Comparison(faulty, ["optimiser"])
        seed = next(
            seed for seed in range(1, 20) if replace(comparison, shrinks=False).report(seed)
        )
        report = comparison.report(seed)
        self.assertIn("scan ", report)
        self.assertIn("optimiser gives [", report)
        self.assertLess(len(report), 1500)

    def test_mutants_agree(self) -> None:
        summary = self.mutate(RAIDO, status=0)
        self.assertIn("agreed", summary)
        self.assertIn("refused", summary)

    def test_a_mutant_that_differs_is_shown(self) -> None:
        report = self.mutate(self.faulty_compiler("s/ scan / exscan /"), status=1)
        self.assertIn("= scan ", report)
        self.assertIn("differed", report)
        self.assertNotIn("unused", report)
