"""Random well-typed programs over one number type `t`, for comparing ways to run them.

Each function has the parameters `x`, `xs: [n]t`, `ys: [m]t` and `a: [n][m]t`.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

from commands.shrinking import HOLE, Expression

# Sizes from the outside in; a scalar has none.
Shape = tuple[str, ...]
Scope = list[tuple[str, Shape]]
Part = Callable[..., str]
Forms = list[Callable[[], str]]

PARAMETERS: Scope = [("x", ()), ("xs", ("n",)), ("ys", ("m",)), ("a", ("n", "m"))]
SIZES = ("n", "m", "3")
SLICES = ": ::-1 ::2 ::-2"
ATTRIBUTES = "sequential sequential_inner sequential_outer opaque unsafe"
INTEGERS = ("i32", "i32", "i64", "u8", "i16", "u32", "u64")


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
#[noinline] def call 'a 'b (f: a -> b) (v: a) : b = f v
#[noinline] def or_twins [k] (keep: bool) (ps: [k](t, t)) = if keep then ps else replicate k (1, 1)
def table : [3]t = scan (+) 0 [1, 2, 3]
def total (vs: []t) = foldl (\\sum v -> sum * {0.5 if number == "f64" else 3} + v) 0 vs
def restart (f: bool, v: t) (g: bool, w: t) = (f || g, if g then w else v + w)
def best (v: t, i: i64) (w: t, j: i64) = if v > w || (v == w && i < j) then (v, i) else (w, j)
"""


def type_of(shape: Shape) -> str:
    return "".join(f"[{size}]" for size in shape) + "t"


def ascribed(text: str, shape: Shape) -> str:
    """Sizes are inferred from left to right, so branches on a lambda's arrays need telling."""
    return f"({text} : {type_of(shape)})"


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
        leaf = ascribed(self.leaf(shape, scope), shape)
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
        forms += self.rearranged(shape, part) if shape else self.varying(part)
        if not self.smooth:
            forms += self.integer_arrays(shape, part) if shape else self.integer_scalars(part)
            forms += [] if shape else self.other_types(part)
        text = ascribed(f"({self.choices.choice(forms)()})", shape)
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
            lambda: f"call (\\({v}: {type_of(other)}) -> copy {part(shape, (v, other))}) "
            f"{part(other)}",
            lambda: f"#[{self.one_of(ATTRIBUTES)}] {part()}",
            lambda: f"loop ({v}: {declared}) = {part()} for {w} in take (i64.min 2 {row[0]}) "
            f"{part(row)} do {part(shape, state, (w, ()))}",
            lambda: f"let {v} = {part((*row, *shape))} in if {row[0]} == 0 "
            f"then {part()} else {v}[{row[0]} / 2]"
            if len(shape) < 3
            else part(),
        ]

    def varying(self, part: Part) -> Forms:
        """Scalars that come from arrays whose sizes are known only as the program runs."""
        v, w, row, table = self.name(), self.name(), self.shape(1), self.shape(2)
        return [
            lambda: f"total (loop {v} = copy {part(row)} for _ < {self.count(part, 3)} "
            f"do {v} ++ {part(self.shape(1))})",
            lambda: f"total (if {self.count(part, 2)} == 0 then {part(row)} "
            f"else map (\\{v} -> {part((), (v, ()))}) {part(self.shape(1))})",
            lambda: f"T.sum (map (\\{v} -> {part((), (v, ()))}) "
            f"(drop (i64.min {row[0]} {self.count(part, 4)}) {part(row)}))",
            lambda: f"T.sum (map2 (\\{v} {w} -> T.sum (scan (+) 0 (take ({w} % ({table[1]} + 1)) "
            f"{v}))) {part(table)} (iota {table[0]}))",
            lambda: f"total (flatten ({part(table)})[{self.one_of(SLICES)}, "
            f"{self.one_of(SLICES)}])",
            lambda: f"total (flatten (transpose (map flatten {part((*row, *table))})))",
            lambda: f"at [{part()}, {part()}, {part()}] {self.count(part, 5)}",
        ]

    def other_types(self, part: Part) -> Forms:
        """Floats hold only small whole numbers here, so the order of a sum does not matter."""
        v, w, row = self.name(), self.name(), self.shape(1)
        real, whole = self.one_of("f32 f64"), self.one_of("i8 u8 i16 u16 i32 u32 i64 u64")
        return [
            lambda: f"T.i64 (i64.{real} ({real}.{self.one_of('sum maximum minimum')} "
            f"(map (\\e -> {real}.i64 (small e 50) - 20) {part(row)})))",
            lambda: f"T.i64 (i64.{real} ({real}.{self.one_of('floor ceil round abs')} "
            f"({real}.i64 (small {part()} 99 - 40) / 4)))",
            lambda: f"T.i64 (i64.f16 (f16.i64 (small {part()} 9) * f16.i64 (small {part()} 9)))",
            lambda: f"T.i64 ({whole}.to_i64 ({whole}.sum (map (\\e -> "
            f"{whole}.i64 (T.to_i64 e) {self.one_of('* / % >> <<')} 3) {part(row)})))",
            lambda: f"T.i32 (T.{self.one_of('popc clz ctz')} {part()})",
            lambda: f"T.mul_hi {part()} (T.abs {part()})",
            lambda: f"T.bool ({self.one_of('all any')} (\\{v} -> {part((), (v, ()))} "
            f"{self.one_of('< == >=')} {v}) {part(row)})",
            lambda: f"T.bool ({part()} < {part()} {self.one_of('&& ||')} {part()} != {part()})",
            lambda: f"T.i64 (reduce_comm best (T.lowest, i64.highest) "
            f"(zip {part(row)} (iota {row[0]}))).1",
            lambda: f"total (map (\\c -> match c case #none -> 1 case #one {v} -> "
            f"{part((), (v, ()))} case #many {w} -> total {w}) "
            f"(let every = {part(self.shape(1))} in "
            f"map (\\e -> choose (small e 3) e every) {part(row)}))",
            lambda: f"(loop {v} = T.to_i64 {part()} % 30 while {v} > 1 "
            f"do if {v} % 2 == 0 then {v} / 2 else {v} - 3) |> T.i64",
            lambda: f"total (map T.i64 (let e = small {part()} 9 in e..e + 2...e + 7))",
        ]

    def rearranged(self, shape: Shape, part: Part) -> Forms:
        """Updates, and elements that move."""
        v, w, size, inner = self.name(), self.name(), shape[0], shape[1:]
        half = f"{size} / 2"
        forms = [
            lambda: f"let {v} = {part()} in (copy {part()}) with [:{half}] = {v}[:{half}]",
            lambda: f"let {v} = {part()} in (copy {part()}) with [::2] = reverse {v}[::2]",
            lambda: f"let {v} = {part()} in sized {size} ({v}[{half}:] ++ {part()}[:{half}])",
            lambda: f"sized {size} (tabulate ({half}) (\\_ -> {part(inner)}) ++ "
            f"map (\\{v} -> {part(inner, (v, inner))}) {part()}[{half}:])",
            lambda: f"loop ({v}: *{type_of(shape)}) = copy {part()} for i < i64.min 3 {size} do "
            f"let {w} = copy {v}[{size} - 1 - i] in {v} with [i] = {part(inner, (w, inner))}",
            lambda: f"let {v} = copy {part()} let {w} = copy {v} in if {size} > 0 "
            f"&& {self.count(part, 2)} == 0 then {v} with [0] = {part(inner, (w, shape))} else {v}",
            lambda: f"tabulate {size} (\\i -> let {v} = T.i64 i in {part(inner, (v, ()))})",
            lambda: f"replicate {size} {part(inner)}",
        ]
        if len(shape) != 2:
            return forms
        row = self.shape(1)
        places = f"(tabulate {row[0]} (\\i -> (i - 1, i % 3)))"
        return [
            *forms,
            lambda: f"unflatten ({self.one_of('reverse copy manifest')} (flatten {part()}))",
            lambda: f"unflatten (scan (+) 0 (flatten {part()}))",
            lambda: f"scatter_2d (copy {part()}) {places} {part(row)}",
            lambda: f"reduce_by_index_2d (copy {part()}) (+) 0 (map (\\(i, j) -> (i % 2, j)) "
            f"{places}) {part(row)}",
            lambda: f"map (map T.sum) {part((*shape, *row))}",
            lambda: f"reduce (map2 (map2 (+))) (replicate {size} (replicate {inner[0]} 0)) "
            f"{part((*row, *shape))}",
            lambda: f"let {v} = {part()} in tabulate_2d {size} {inner[0]} (\\i j -> "
            f"{v}[(i + 1) % {size}, j] + {v}[i, i64.max 0 (j - 1)] - "
            f"(if j + 1 < {inner[0]} then {v}[i, j + 1] else 0))",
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
            forms += [lambda: f"transpose {part((inner[0], size, *inner[1:]))}"]
        if len(inner) > 1:
            return forms
        if inner:
            return [
                *forms,
                lambda: f"scan (map2 (+)) (replicate {inner[0]} 0) {part()}",
                lambda: f"let {v} = {part((*inner, *other))} in "
                f"map (\\r -> map (\\c -> T.sum (map2 (*) r c)) {v}) {part((size, *other))}",
            ]
        return [
            *forms,
            lambda: f"scan (+) 0 {part()}",
            lambda: f"let {v} = or_twins ({self.count(part, 2)} == 0) (zip {part()} {part()}) in "
            f"map (\\(p, q) -> p + p - q) "
            f"(if {size} > 0 then {v} with [0] = ({part(())}, 2) else {v})",
            lambda: f"let {v} = put (copy table) {self.count(part, 3)} {part(())} in "
            f"tabulate {size} (\\i -> at {v} i + at table (i + 1))",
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
        if len(shape) > 2:
            return []
        if len(shape) > 1:
            return [
                lambda: f"reduce_by_index (copy {part()}) (map2 (+)) (replicate {shape[1]} 0) "
                f"(map {keys} {part(other)}) {part((*other, shape[1]))}",
            ]
        return [
            lambda: f"hist T.max T.lowest {size} (map {keys} {part(other)}) {part(other)}",
            lambda: f"map (.1) (scan restart (false, 0) (zip (map (\\e -> e % 3 == 0) {part()}) "
            f"{part()}))",
            lambda: f"map (\\(e, i) -> e + T.i64 i) (hist best (T.lowest, i64.highest) {size} "
            f"(map {keys} {part(other)}) (zip {part(other)} (iota {other[0]})))",
            lambda: f"hist {self.choices.choice(('(*) 1', '(|) 0', '(^) 0'))} {size} "
            f"(map {keys} {part(other)}) {part(other)}",
            lambda: f"let {v} = {part(other)} in map (\\e -> at {v} (T.to_i64 e)) {part()}",
            lambda: f"loop {v} = copy {part()} for i < {size} do {v} with [i] = {v}[i / "
            f"2] + {v}[i]",
        ]
