"""Random well-typed programs over one number type `t`, for comparing ways to run them.

Each function has the parameters `x`, `xs: [n]t`, `ys: [m]t` and `a: [n][m]t`. An expression is a
tree, so that one that shows a fault can be shrunk.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

# Sizes from the outside in; a scalar has none.
Shape = tuple[str, ...]
Scope = list[tuple[str, Shape]]
Part = Callable[..., str]
Forms = list[Callable[[], str]]

PARAMETERS: Scope = [("x", ()), ("xs", ("n",)), ("ys", ("m",)), ("a", ("n", "m"))]
SIZES = ("n", "m", "3")
INTEGERS = ("i32", "i32", "i64", "u8", "i16", "u32", "u64")
HOLE = "\0"


def header(number: str) -> str:
    """Affine maps compose associatively, but not commutatively."""
    return f"""
module T = {number}
type t = T.t
type choice [k] = #none | #one t | #many ([k]t)
def compose (a: t, b: t) (c: t, d: t) = (a * c, b * c + d)
def at [k] (vs: [k]t) (i: i64) : t = if k == 0 then 1 else vs[i % k]
def put [k] (vs: *[k]t) (i: i64) (v: t) : *[k]t = if k == 0 then vs else vs with [i % k] = v
def small (v: t) (limit: i64) : i64 = T.to_i64 v % limit
def choose [k] (which: i64) (v: t) (vs: [k]t) : choice [k] =
  match which % 3
  case 0 -> #none
  case 1 -> #one v
  case _ -> #many vs
"""


def type_of(shape: Shape) -> str:
    return "".join(f"[{size}]" for size in shape) + "t"


@dataclass(frozen=True)
class Expression:
    text: str  # With a hole for each part.
    parts: tuple["Expression", ...]
    leaf: str  # Something simple of the same type, in the same scope.

    def __str__(self) -> str:
        pieces = self.text.split(HOLE)
        return "".join(
            f"{piece}{part}" for piece, part in zip(pieces, (*self.parts, ""), strict=True)
        )

    def simpler(self) -> Iterator["Expression"]:
        """Each way to put a leaf for one subtree, the largest first."""
        if self.parts:
            yield Expression(self.leaf, (), self.leaf)
        for position, part in enumerate(self.parts):
            for other in part.simpler():
                yield replace(
                    self, parts=(*self.parts[:position], other, *self.parts[position + 1 :])
                )


def shrink(expression: Expression, is_faulty: Callable[[Expression], bool]) -> Expression:
    while simpler := next(filter(is_faulty, expression.simpler()), None):
        expression = simpler
    return expression


@dataclass
class Generator:
    choices: random.Random
    smooth: bool  # Keep to f64 functions that have derivatives everywhere and stay small.
    names: int = 0

    def function(self, depth: int, shape: Shape) -> Expression:
        return self.expression(shape, PARAMETERS, depth)

    def shape(self, rank: int) -> Shape:
        return tuple(self.choices.choice(SIZES) for _ in range(rank))

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def one_of(self, words: str) -> str:
        return self.choices.choice(words.split())

    def expression(self, shape: Shape, scope: Scope, depth: int) -> Expression:
        """A form asks for its parts in the order in which its text has them."""
        leaf = self.leaf(shape, scope)
        if depth <= 0:
            return Expression(leaf, (), leaf)
        parts = []

        def part(wanted: Shape = shape, *bound: tuple[str, Shape]) -> str:
            parts.append(
                self.expression(wanted, [*scope, *bound], depth - self.choices.choice((1, 1, 2)))
            )
            return HOLE

        forms = self.general(shape, part)
        forms += 2 * (self.arrays(shape, part) if shape else self.scalars(part))
        if not self.smooth:
            forms += self.integer_arrays(shape, part) if shape else self.integer_scalars(part)
        # Sizes are inferred from left to right, so branches on a lambda's arrays need telling.
        text = f"(({self.choices.choice(forms)()}) : {type_of(shape)})"
        return Expression(text, tuple(parts), leaf)

    def leaf(self, shape: Shape, scope: Scope) -> str:
        known = [name for name, own in scope if own == shape]
        if known and self.choices.random() < 0.9:
            return self.choices.choice(known[-3:])
        if not shape:
            return f"(T.i64 ({self.choices.randrange(-3, 4)}))"
        if len(shape) == 1:
            source = self.choices.choice([name for name, own in scope if len(own) == 1])
            return f"(tabulate {shape[0]} (at {source}))"
        return f"(replicate {shape[0]} {self.leaf(shape[1:], scope)})"

    def count(self, part: Part, limit: int) -> str:
        """A number below the limit, which in integer programs depends on the data."""
        if self.smooth or self.choices.random() < 0.3:
            return f"({self.choices.choice(SIZES)} % {limit}i64)"
        return f"(small {part(())} {limit})"

    def general(self, shape: Shape, part: Part) -> Forms:
        v, w, other, row = (
            self.name(),
            self.name(),
            self.shape(self.choices.randrange(3)),
            self.shape(1),
        )
        declared = type_of(shape)
        state = (v, shape)
        return [
            lambda: f"let {v} = {part(other)} in {part(shape, (v, other))}",
            lambda: f"if {self.count(part, 2)} == 0 then {part()} else {part()}",
            lambda: f"loop ({v}: {declared}) = {part()} for _ < {self.count(part, 4)} "
            f"do {part(shape, state)}",
            lambda: f"(loop ({v}: {declared}, {w}) = ({part()}, {self.count(part, 3)}) "
            f"while {w} > 0 "
            f"do ({part(shape, state)}, {w} - 1)).0",
            lambda: f"(loop ({v}: {declared}, {w}: {declared}) = ({part()}, {part()}) "
            "for _ < m % 3 "
            f"do ({w}, {part(shape, state, (w, shape))})).0",
            lambda: f"match choose {self.count(part, 3)} {part(())} {part(row)} case "
            f"#none -> {part()} "
            f"case #one {v} -> {part(shape, (v, ()))} case #many {w} -> {part(shape, (w, row))}",
        ]

    def scalars(self, part: Part) -> Forms:
        row = self.shape(1)
        forms = [
            lambda: f"{part()} {self.one_of('+ -')} {part()}",
            lambda: self.bounded(f"{part()} * {part()}"),
            lambda: f"reduce (+) 0 {part(row)}",
            lambda: f"reduce (+) 0 (flatten {part(self.shape(2))})",
            lambda: f"at {part(row)} {self.count(part, 9)}",
            lambda: f"(reduce compose (1, 0) {self.pairs(part, row)}).1",
        ]
        return forms + [lambda: f"f64.{self.one_of('sin tanh atan')} {part()}"] * self.smooth

    def integer_scalars(self, part: Part) -> Forms:
        v, row = self.name(), self.shape(1)
        return [
            lambda: f"{part()} {self.one_of('/ % // %% ^')} ({part()} | 1)",
            lambda: f"{part()} {self.one_of('/ % // >> << &')} {self.choices.randrange(1, 8)}",
            lambda: f"T.{self.one_of('min max')} {part()} {part()}",
            lambda: f"T.{self.one_of('maximum minimum product')} {part(row)}",
            lambda: f"T.sum (scan (+) 0 (filter (\\{v} -> {part((), (v, ()))} % 3 != 0) "
            f"{part(row)}))",
            lambda: f"T.sum (tabulate {self.count(part, 40)} (\\i -> let {v} = T.i64 i "
            f"in {part((), (v, ()))}))",
            lambda: f"at (scan (+) 0 (flatmap' (\\e -> replicate (small e 3) e) {part(row)}).3) 5",
            lambda: f"let {v} = {part(row)} in T.sum (scan (+) 0 "
            f"{v}[{self.one_of('::2 ::-1 ::-3')}])",
            lambda: f"let (p, q) = partition (\\e -> e % 2 == 0) {part(row)} in at (q ++ p) 2",
        ]

    def bounded(self, text: str) -> str:
        return f"f64.sin ({text})" if self.smooth else text

    def pairs(self, part: Part, row: Shape) -> str:
        factors = f"(map f64.cos {part(row)})" if self.smooth else part(row)
        return f"(zip {factors} {part(row)})"

    def arrays(self, shape: Shape, part: Part) -> Forms:
        v, w, size, inner = self.name(), self.name(), shape[0], shape[1:]
        own, other = self.shape(self.choices.randrange(2)), self.shape(1)
        forms = [
            lambda: f"map (\\{v} -> {part(inner, (v, own))}) {part((size, *own))}",
            lambda: f"map2 (\\{v} {w} -> {part(inner, (v, inner), (w, ()))}) {part()} "
            f"{part((size,))}",
            lambda: f"reverse {part()}",
            lambda: f"rotate ({self.choices.randrange(-4, 5)}) {part()}",
            lambda: f"take {size} (drop 1 ({part(('3', *inner))} ++ {part()}))",
            lambda: f"scatter (copy {part()}) (map (\\i -> 2 * i - 1) (iota "
            f"{other[0]})) {part((*other, *inner))}",
        ]
        if inner:
            return [
                *forms,
                lambda: f"transpose {part(shape[::-1])}",
                lambda: f"scan (map2 (+)) (replicate {inner[0]} 0) {part()}",
                lambda: f"let {v} = {part((*inner, *other))} in "
                f"map (\\r -> map (\\c -> T.sum (map2 (*) r c)) {v}) {part((size, *other))}",
            ]
        return [
            *forms,
            lambda: f"scan (+) 0 {part()}",
            lambda: f"map (.1) (scan compose (1, 0) {self.pairs(part, shape)})",
            lambda: f"hist (+) 0 {size} (map (% 4) (iota {other[0]})) {part(other)}",
            lambda: f"reduce (map2 (+)) (replicate {size} 0) {part((*other, size))}",
            lambda: f"put (copy {part()}) {self.count(part, 9)} {part(())}",
            lambda: f"let {v} = {part()} in tabulate {size} "
            f"(\\i -> {v}[i64.max 0 (i - 1)] + (if i + 2 < {size} then {v}[i + 2] else 1))",
        ]

    def integer_arrays(self, shape: Shape, part: Part) -> Forms:
        v, size, other = self.name(), shape[0], self.shape(1)
        keys = f"(\\e -> small e ({size} + 2) - 1)"
        if len(shape) > 1:
            return [
                lambda: f"reduce_by_index (copy {part()}) (map2 (+)) (replicate {shape[1]} 0) "
                f"(map {keys} {part(other)}) {part((*other, shape[1]))}",
            ]
        return [
            lambda: f"hist T.max T.lowest {size} (map {keys} {part(other)}) {part(other)}",
            lambda: f"let {v} = {part(other)} in map (\\e -> at {v} (T.to_i64 e)) {part()}",
            lambda: f"loop {v} = copy {part()} for i < {size} do {v} with [i] = {v}[i / "
            f"2] + {v}[i]",
        ]
