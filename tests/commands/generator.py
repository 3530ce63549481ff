"""Random well-typed programs over one number type, for comparing ways to run them.

Each function has the parameters `x`, `xs: [n]t`, `ys: [m]t` and `a: [n][m]t`.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

# Sizes from the outside in; a scalar has none.
Shape = tuple[str, ...]
Scope = list[tuple[str, Shape]]

PARAMETERS: Scope = [("x", ()), ("xs", ("n",)), ("ys", ("m",)), ("a", ("n", "m"))]
SIZES = ("n", "m", "3")


def header(number: str) -> str:
    """Affine maps compose associatively, but not commutatively."""
    return f"""
type t = {number}
def compose (a: t, b: t) (c: t, d: t) = (a * c, b * c + d)
def at [k] (vs: [k]t) (i: i64) : t = if k == 0 then 1 else vs[i % k]
def put [k] (vs: *[k]t) (i: i64) (v: t) : *[k]t = if k == 0 then vs else vs with [i % k] = v
"""


@dataclass
class Generator:
    choices: random.Random
    smooth: bool  # Keep to f64 functions that have derivatives everywhere and stay small.
    names: int = 0

    def function(self, depth: int) -> str:
        shape = () if self.smooth else self.shape(self.choices.randrange(3))
        return self.expression(shape, PARAMETERS, depth)

    def shape(self, rank: int) -> Shape:
        return tuple(self.choices.choice(SIZES) for _ in range(rank))

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def expression(self, shape: Shape, scope: Scope, depth: int) -> str:
        if depth <= 0:
            return self.leaf(shape, scope)

        def part(wanted: Shape = shape, *bound: tuple[str, Shape]) -> str:
            return self.expression(wanted, [*scope, *bound], depth - self.choices.choice((1, 1, 2)))

        forms = self.general(shape, part)
        forms += 2 * (self.arrays(shape, part) if shape else self.scalars(part))
        return f"({self.choices.choice(forms)()})"

    def leaf(self, shape: Shape, scope: Scope) -> str:
        known = [name for name, own in scope if own == shape]
        if known and self.choices.random() < 0.9:
            return self.choices.choice(known[-3:])
        if not shape:
            return f"({self.choices.randrange(-3, 4)} : t)"
        if len(shape) == 1:
            source = self.choices.choice([name for name, own in scope if len(own) == 1])
            return f"(tabulate {shape[0]} (at {source}))"
        return f"(replicate {shape[0]} {self.leaf(shape[1:], scope)})"

    def condition(self, part: Callable[..., str]) -> str:
        return f"{self.choices.choice(SIZES)} % 2 == 0i64" if self.smooth else f"{part(())} > 0"

    def general(self, shape: Shape, part: Callable[..., str]) -> list[Callable[[], str]]:
        v, other = self.name(), self.shape(self.choices.randrange(3))
        declared = "".join(f"[{size}]" for size in shape) + "t"
        return [
            lambda: f"let {v} = {part(other)} in {part(shape, (v, other))}",
            lambda: f"if {self.condition(part)} then {part()} else {part()}",
            lambda: f"loop ({v}: {declared}) = {part()} for _ < m % 4 do {part(shape, (v, shape))}",
        ]

    def scalars(self, part: Callable[..., str]) -> list[Callable[[], str]]:
        row = self.shape(1)
        forms = [
            lambda: f"{part()} {self.choices.choice('+-')} {part()}",
            lambda: self.bounded(f"{part()} * {part()}"),
            lambda: f"reduce (+) 0 {part(row)}",
            lambda: f"at {part(row)} {self.choices.randrange(9)}",
            lambda: f"(reduce compose (1, 0) {self.pairs(part, row)}).1",
        ]
        if self.smooth:
            return [*forms, lambda: f"f64.{self.choices.choice(('sin', 'tanh', 'atan'))} {part()}"]
        return [
            *forms,
            lambda: f"{part()} {self.choices.choice(('/', '%', '//', '^'))} ({part()} | 1)",
            lambda: f"i32.{self.choices.choice(('maximum', 'minimum', 'product'))} {part(row)}",
            lambda: f"reduce (+) 0 (scan (+) 0 (filter (\\e -> e % 3 != 0) {part(row)}))",
        ]

    def bounded(self, text: str) -> str:
        return f"f64.sin ({text})" if self.smooth else text

    def pairs(self, part: Callable[..., str], row: Shape) -> str:
        factors = f"(map f64.cos {part(row)})" if self.smooth else part(row)
        return f"(zip {factors} {part(row)})"

    def arrays(self, shape: Shape, part: Callable[..., str]) -> list[Callable[[], str]]:
        v, w, size, inner = self.name(), self.name(), shape[0], shape[1:]
        own, other = self.shape(self.choices.randrange(2)), self.shape(1)
        forms = [
            lambda: f"map (\\{v} -> {part(inner, (v, own))}) {part((size, *own))}",
            lambda: f"map2 (\\{v} {w} -> {part(inner, (v, inner), (w, ()))}) "
            f"{part()} {part((size,))}",
            lambda: f"reverse {part()}",
            lambda: f"rotate ({self.choices.randrange(-4, 5)}) {part()}",
            lambda: f"take {size} (drop 1 ({part(('3', *inner))} ++ {part()}))",
            lambda: f"scatter (copy {part()}) (map (\\i -> 2 * i - 1) (iota {other[0]})) "
            f"{part((*other, *inner))}",
        ]
        if inner:
            return [*forms, lambda: f"transpose {part(shape[::-1])}"]
        return [
            *forms,
            lambda: f"scan (+) 0 {part()}",
            lambda: f"map (.1) (scan compose (1, 0) {self.pairs(part, shape)})",
            lambda: f"hist (+) 0 {size} (map (% 4) (iota {other[0]})) {part(other)}",
            lambda: f"reduce (map2 (+)) (replicate {size} 0) {part((*other, size))}",
            lambda: f"put (copy {part()}) {self.choices.randrange(9)} {part(())}",
        ]
