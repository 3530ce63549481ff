type point = {x: f32, y: f32}
type colour = #red | #green | #blue
type shape = #dot | #circle point f32 | #path ([2]i32)
type body = {at: point, colour: colour, hit: bool, track: [2]point, weights: [3]i16}

module secret : {
  type t
  val hide : i64 -> t
  val show : t -> i64
} = {
  type t = [2]i64
  def hide (x: i64) = [x, x]
  def show (xs: t) = xs[1]
}

def point (i: i64) : point = {x = f32.i64 i, y = f32.i64 (10 * i)}

def body (i: i64) : body =
  { at = point i
  , colour = if i % 2 == 0 then #red else #blue
  , hit = i == 1
  , track = [point (i + 1), point (i + 2)]
  , weights = map (\k -> i16.i64 (i + k)) (iota 3)
  }

def shape (i: i64) : shape =
  match i % 3
  case 0 -> #dot
  case 1 -> #circle (point i) 0.5
  case _ -> #path [i32.i64 i, 7]

entry points (n: i64) : []point = tabulate n point
entry bodies (n: i64) = tabulate n body
entry grid (n: i64) (m: i64) = tabulate_2d n m (\i j -> body (i * m + j))
entry pairs (n: i64) = tabulate n (\i -> (i, i % 2 == 0))
entry shapes (n: i64) = tabulate n shape
entry secrets (n: i64) = tabulate n secret.hide
entry units (n: i64) (m: i64) = replicate n (replicate m ())
entry labelled (n: i64) = tabulate n (\i -> {id = i, shape = shape i})
entry show (s: secret.t) = secret.show s

entry area (ps: []point) = f32.sum (map (\p -> p.x * p.y) ps)
entry clear (ps: *[]point) : []point = ps with [0] = {x = -1, y = -1}
entry same_bodies (bs: []body) = bs
entry same_grid (bs: [][]body) = bs
entry same_pairs (ps: [](i64, bool)) = ps
entry same_labelled (rows: []{id: i64, shape: shape}) = rows
entry reds (cs: []colour) = length (filter (== #red) cs)
entry boxes (bs: []{width: i64, height: i64}) = map (\b -> b.width * b.height) bs
entry weighted [n] (t: {index: [n]i64, size: [n]i64}) = map2 (*) t.index t.size
entry ends (l: {offsets: []i32, values: []i64}) = map (\i -> l.values[i - 1]) l.offsets[1:]
entry norm (p: point) = p.x + p.y

entry ints (xs: []i64) = xs
entry floats (xs: []f64) = xs
entry flags (xs: []bool) = xs
entry matrix (xs: [][]f64) = xs
entry octets (xs: []u8) = xs
entry lines (xs: [][]u8) = xs
entry scalars (a: i8) (b: f32) (c: bool) = (a, b, c)
