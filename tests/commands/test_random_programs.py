"""Runs random programs in different ways, which must agree with the interpreter on unoptimised IR.

RAIDO_SEED chooses the first batch of programs, RAIDO_BATCHES how many batches there are, and
RAIDO_BACKENDS the ways: back ends, or `optimiser` for the interpreter on optimised IR.
"""

import os
import random
import subprocess
from collections.abc import Callable

from commands.generator import INTEGERS, Generator, header
from commands.shrinking import Expression, shrink
from commands.support import RAIDO, CommandTest

FIRST = int(os.environ.get("RAIDO_SEED", "1"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("RAIDO_BATCHES", "2")))
WAYS = os.environ.get("RAIDO_BACKENDS", "optimiser c multicore").split()
BATCH_SIZE = 10

# The sizes are small, so batches take turns at what only large ones would otherwise reach.
C_FLAGS = ("-O2 -march=native -DRD_WORTH_SHARING=1.0f", "-O1 -DRD_WORTH_SHARING=1.0f", "")
GPU_OPTIONS: tuple[list[str], ...] = ([], ["--default-threshold=0"])


# Calls a function at each pair of sizes, on scrambled numbers, and digests each result.
DRIVER = """
def scrambled (seed: i64) (i: i64) = T.i64 ((i * 7919 + seed * 104729) % 211 - 100)
def digest (vs: []t) = foldl (\\sum v -> sum * 31 + T.to_i64 v) 0 (#[opaque] vs)
def at_sizes (f: (n: i64) -> (m: i64) -> t -> [n]t -> [m]t -> [n][m]t -> i64) sizes =
  loop sum = 0 for (n, m) in sizes do
    let xs = #[opaque] tabulate n (scrambled 1)
    let ys = #[opaque] tabulate m (scrambled 2)
    in sum * 37 + f n m (scrambled n m) xs ys (#[opaque] tabulate_2d n m scrambled)
"""
SIZES = "[0i64, 1i64, 4i64, 19i64, 3i64] [2i64, 0i64, 3i64, 5i64, 33i64]"

# Along one direction: forward mode, reverse mode and central differences agree.
DERIVATIVES = """
def agree (f: (n: i64) -> (m: i64) -> t -> [n]t -> [m]t -> [n][m]t -> t) (n, m) =
  let wave (i: i64) (j: i64) = f64.sin (f64.i64 (3 * i + 7 * j + 1))
  let (x, xs, ys, a) =
    #[opaque] (0.3, tabulate n (wave 1), tabulate m (wave 2), tabulate_2d n m wave)
  let g (x, xs, ys, a) = f n m x xs ys a
  let change = (0.5, map f64.cos xs, map f64.sin ys, map (map f64.cos) a)
  let (dx, dxs, dys, da) = change
  let step h =
    let move vs ds = map2 (\\v d -> v + h * d) vs ds
    in g (x + h * dx, move xs dxs, move ys dys, map2 move a da)
  let forward = jvp g (x, xs, ys, a) change
  let (gx, gxs, gys, ga) = vjp g (x, xs, ys, a) 1
  let dot us vs = f64.sum (map2 (*) us vs)
  let backward = gx * dx + dot gxs dxs + dot gys dys + dot (flatten ga) (flatten da)
  let is_near tolerance v = f64.abs (v - forward) <= tolerance * (1 + f64.abs forward)
  in is_near 1e-7 backward && is_near 1e-2 ((step 1e-7 - step (-1e-7)) / 2e-7)
"""


def program(prelude: str, calls: str, functions: list[Expression]) -> str:
    """`calls` is the code that uses one function, `{}`, at the `sizes`."""
    definitions = [
        f"def f{number} n m (x: t) (xs: [n]t) (ys: [m]t) (a: [n][m]t) = {function}\n"
        for number, function in enumerate(functions)
    ]
    results = ", ".join(calls.format(f"f{number}") for number in range(len(functions)))
    return f"{prelude}{''.join(definitions)}def main ns ms = let sizes = zip ns ms in [{results}]\n"


def wrapped(text: str, expression: Expression) -> Expression:
    return Expression(text.format("\0"), (expression,), text.format(expression.leaf))


class RandomPrograms(CommandTest):
    seed = 0

    def outcome(self, way: str, source: str, sizes: str = SIZES) -> str:
        """What the program prints, or its error."""
        self.write("p.fut", source)
        on_gpu = GPU_OPTIONS[self.seed % len(GPU_OPTIONS)]
        options = {"multicore": ["--num-threads=3"], "opencl": on_gpu, "cuda": on_gpu}.get(way, [])
        commands = {
            "interpreter": [[RAIDO, "run", "-w", "p.fut"]],
            "optimiser": [[RAIDO, "dev", "-e", "main", "p.fut"]],
        }.get(way, [[RAIDO, way, "-w", "p.fut"], ["./p", *options]])
        flags = C_FLAGS[self.seed % len(C_FLAGS)]
        environment = {**self.environment, "RAIDO_VERIFY": "1", "CFLAGS": flags}
        for command in commands:
            result = subprocess.run(
                command,
                input=sizes,
                capture_output=True,
                text=True,
                cwd=self.folder,
                env=environment,
            )
            if result.returncode != 0:
                return f"status {result.returncode}: {result.stderr}"
        return result.stdout

    def check(self, functions: list[Expression], fault: Callable[[list[Expression]], str]) -> None:
        """Reports the first function that is faulty alone, shrunk; or else the whole batch."""
        if whole := fault(functions):
            for function in functions:
                if fault([function]):
                    self.fail(fault([shrink(function, lambda each: bool(fault([each])))]))
            self.fail(whole)

    def difference(self, source: str) -> str:
        expected = self.outcome("interpreter", source)
        self.assertFalse(expected.startswith("status"), f"{source}\n{expected}")
        for way in WAYS:
            if (found := self.outcome(way, source)) != expected:
                return f"{source}\n{way} gives {found}\nand the interpreter {expected}"
        return ""

    def compare_batch(self, seed: int) -> None:
        self.seed = seed
        generator = Generator(random.Random(seed), smooth=False)
        prelude = header(INTEGERS[seed % len(INTEGERS)]) + DRIVER
        digests = ["T.to_i64 {}", "digest {}", "digest (flatten {})"]
        functions = [
            wrapped(digests[number % 3], generator.function(4, generator.shape(number % 3)))
            for number in range(BATCH_SIZE)
        ]
        self.check(
            functions, lambda some: self.difference(program(prelude, "at_sizes {} sizes", some))
        )

    def test_back_ends_agree_with_the_interpreter(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.compare_batch(seed)

    def test_a_check_that_the_result_needs_still_fails(self) -> None:
        for seed in SEEDS:
            indices = Generator(random.Random(seed), smooth=False).function(3, ("n",))
            function = wrapped("digest (map (\\e -> ys[m + small e 3]) {})", indices)
            source = program(header("i32") + DRIVER, "at_sizes {} sizes", [function])
            for way in ["interpreter", *WAYS]:
                with self.subTest(seed=seed, way=way):
                    self.assertIn("out of bounds", self.outcome(way, source), source)

    def disagreement(self, functions: list[Expression]) -> str:
        calls = "(loop good = true for each in sizes do good && agree {} each)"
        source = program(header("f64") + DERIVATIVES, calls, functions)
        for way in ["interpreter", WAYS[-1]]:
            found = self.outcome(way, source, "[0i64, 2i64, 5i64] [2i64, 3i64, 2i64]")
            if found != f"[{', '.join(['true'] * len(functions))}]\n":
                return f"{source}\n{way} gives {found}"
        return ""

    def test_derivatives_agree(self) -> None:
        for seed in SEEDS:
            generator = Generator(random.Random(seed), smooth=True)
            with self.subTest(seed=seed):
                self.check([generator.function(4, ()) for _ in range(4)], self.disagreement)
