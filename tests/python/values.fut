import "lib/scale"

type point = {x: f32, y: f32}
type shape = #dot | #circle point f32 | #path ([2]i32)
type~ bag = #none | #some ([]i32)
type maybe_row [n] = #none | #some ([n]i32)

module counter : {
  type~ t
  val start : i64 -> t
  val bump : *t -> t
  val total : t -> i64
} = {
  type~ t = ([]i64, [](), i64)
  def start n : t = (iota n, replicate n (), 0)
  def bump ((xs, units, bumps): *t) : t = (xs with [0] = xs[0] + 10, units, bumps + 1)
  def total ((xs, units, bumps): t) = i64.sum xs + length units + bumps
}

entry table : []i32 = map (* 10) [1, 2, 3]

-- | Multiplies each element.
-- The factor comes first.
entry scaled [n] [m] (factor: f32) (matrix: [n][m]f32) : [n][m]f32 = map (scale factor) matrix

entry same (xs: []i32) = (xs, xs)
entry bump (xs: *[]i32) (at: i64) = xs with [at] = xs[at] + 1
entry shift_into (xs: *[]i32) (ys: []i32) = loop xs for i < length xs do xs with [i] = ys[i] + 1
entry narrow (flags: []bool) (halves: []f16) = (map not flags, map (* 2) halves)

entry scalars (a: i8) (b: u64) (c: f16) (d: f64) (e: bool) = (a - 1, b, c * 2, d / 2, !e)
entry nested (p: point) (pair: (i32, ())) = {sum = p.x + p.y, parts = (pair.1, pair.0, [p.x])}

entry grow (s: shape) : shape =
  match s
  case #dot -> #circle {x = 0, y = 0} 1
  case #circle p r -> #path [i32.f32 p.x, i32.f32 r]
  case #path xs -> if xs[0] == 0 then #dot else #path (reverse xs)

entry count (b: bag) = match b case #none -> -1 case #some xs -> length xs

entry first_or [n] (xs: [n]i32) (other: maybe_row [n]) =
  match other case #none -> xs[0] case #some ys -> ys[0]

entry points (n: i64) : []point = tabulate n (\i -> {x = f32.i64 i, y = 1})
entry area (ps: []point) = f32.sum (map (\p -> p.x * p.y) ps)

entry start n : counter.t = counter.start n
entry step (c: *counter.t) : counter.t = counter.bump c
entry total (c: counter.t) = counter.total c

entry lambda' (from: i32) (x': i32) (_: i32) = from - x'
entry spin (rounds: i64) = loop x = 1u64 for _i < rounds do x * 3 ^ (x >> 7)
def hidden (x: i32) = x + 1
