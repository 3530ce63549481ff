"""Runs random programs in different ways, which must agree.

RAIDO_SEED chooses the programs, and RAIDO_BATCHES how many files of them there are.
"""

import os
import random

from commands.generator import Generator, header
from commands.support import CommandTest

SEED = int(os.environ.get("RAIDO_SEED", "1"))
BATCHES = int(os.environ.get("RAIDO_BATCHES", "2"))
BACKENDS = os.environ.get("RAIDO_BACKENDS", "c multicore").split()
FUNCTIONS = 12
PARAMETERS = "[n] [m] (x: t) (xs: [n]t) (ys: [m]t) (a: [n][m]t)"

# Along one direction: forward mode, reverse mode and central differences agree.
DERIVATIVES = """
def agree [n] [m] (f: (t, [n]t, [m]t, [n][m]t) -> t) x xs ys a =
  let change = (0.5, map f64.cos xs, map f64.sin ys, map (map f64.cos) a)
  let (dx, dxs, dys, da) = change
  let step h =
    let move vs ds = map2 (\\v d -> v + h * d) vs ds
    in f (x + h * dx, move xs dxs, move ys dys, map2 move a da)
  let forward = jvp f (x, xs, ys, a) change
  let (gx, gxs, gys, ga) = vjp f (x, xs, ys, a) 1
  let dot us vs = f64.sum (map2 (*) us vs)
  let backward = gx * dx + dot gxs dxs + dot gys dys + dot (flatten ga) (flatten da)
  let is_near tolerance v = f64.abs (v - forward) <= tolerance * (1 + f64.abs forward)
  in (is_near 1e-7 backward, is_near 1e-2 ((step 1e-7 - step (-1e-7)) / 2e-7))
"""


def arguments(choices: random.Random, number: str, n: int, m: int) -> str:
    def value(*shape: int) -> str:
        if 0 in shape:
            return "empty(" + "".join(f"[{size}]" for size in shape) + number + ")"
        if shape:
            return "[" + ", ".join(value(*shape[1:]) for _ in range(shape[0])) + "]"
        return str(choices.randrange(-9, 10)) if number == "i32" else f"{choices.random():.3f}"

    return " ".join([value(), value(n), value(m), value(n, m)])


def block(entry: str, cases: list[tuple[str, str]]) -> str:
    lines = [f"-- input {{ {given} }} output {{ {wanted} }}\n" for given, wanted in cases]
    return f"\n-- ==\n-- entry: {entry}\n" + "".join(lines)


class RandomPrograms(CommandTest):
    def check(self, source: str, functions: dict[str, str], modes: list[str]) -> None:
        """A failure shows the functions that it names."""
        self.write("p.fut", source)
        for mode in modes:
            try:
                self.raido("test", mode, "--pass-compiler-option=-w", "p.fut")
            except AssertionError as failure:
                named = [text for name, text in functions.items() if f" {name} " in str(failure)]
                self.fail(f"{mode}: {failure}\n" + "\n".join(named or functions.values()))

    def test_back_ends_agree_with_the_interpreter(self) -> None:
        for seed in range(SEED, SEED + BATCHES):
            choices = random.Random(seed)
            generator = Generator(choices, smooth=False)
            functions = {
                f"f{index}": f"entry f{index} {PARAMETERS} = {generator.function(4)}"
                for index in range(FUNCTIONS)
            }
            source = header("i32") + "\n".join(functions.values()) + "\n"
            self.write("p.fut", source)
            inputs = [arguments(choices, "i32", n, m) for n, m in [(0, 2), (1, 0), (4, 3), (19, 9)]]
            for name in functions:
                command = ["run", "-w", "-e", name, "p.fut"]
                results = [self.raido(*command, stdin=given).strip() for given in inputs]
                source += block(name, list(zip(inputs, results, strict=True)))
            with self.subTest(seed=seed):
                self.check(source, functions, [f"--backend={backend}" for backend in BACKENDS])

    def test_derivatives_agree(self) -> None:
        for seed in range(SEED, SEED + BATCHES):
            choices = random.Random(seed)
            generator = Generator(choices, smooth=True)
            functions = {
                f"f{index}": f"entry f{index} {PARAMETERS} = agree (\\(x, xs: [n]t, ys: [m]t, "
                f"a: [n][m]t) -> {generator.function(4)}) x xs ys a"
                for index in range(FUNCTIONS // 2)
            }
            source = header("f64") + DERIVATIVES + "\n".join(functions.values()) + "\n"
            inputs = [arguments(choices, "f64", n, m) for n, m in [(0, 2), (2, 3), (5, 2)]]
            for name in functions:
                source += block(name, [(given, "true true") for given in inputs])
            with self.subTest(seed=seed):
                self.check(source, functions, ["-i", f"--backend={BACKENDS[-1]}"])
