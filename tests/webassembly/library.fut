type point = {x: f32, y: f32}
type shape = #dot | #circle f32
type pair = (i32, i64)

-- | Doubles each element. A comment with */ in it.
entry double (xs: []i32) = map (* 2) xs

entry flip (rows: [][]u64) = transpose rows
entry negate (flags: []bool) (flag: bool) = (map not flags, not flag)
entry halve (xs: []f16) (x: f16) = (map (/ 2) xs, x / 2)
entry same (a: i8) (b: u8) (c: i16) (d: u16) (e: u32) (f: i64) (g: u64) = (a, b, c, d, e, f, g)
entry at (xs: []i32) (index: i64) = xs[index]
entry mark (xs: *[]i32) (ys: []i32) = xs with [0] = ys[0]
entry shared (xs: []i32) = xs
entry blank (n: i64) = replicate n 0u8
entry count (n: i64) = iota n
entry total (n: i64) = i64.sum (map (\i -> i * i % 7) (iota n))
entry traced (n: i64) = i64.sum (map (\i -> if i % 100000 == 99999 then #[trace] i else i) (iota n))
entry point (x: f32) (y: f32) : point = {x, y}
entry norm ({x, y}: point) = f32.hypot x y
entry points (n: i64) : []point = tabulate n (\i -> {x = f32.i64 i, y = 1})
entry circle (radius: f32) : shape = #circle radius

entry radius (shape: shape) =
  match shape
  case #dot -> 0
  case #circle radius -> radius

entry pair (a: i32) (b: i64) : pair = (a, b)
entry tuned = #[param(scale)] 3i64

def depth (n: i64) : i64 = if n == 0 then 0 else (depth (n - 1) * 3 + n) % 1000003

entry recurse = depth

-- JavaScript gives these names a meaning.
entry free (x: i32) = x + 1
entry constructor (class: i32) = class + 2
entry x' (y': i32) = y' + 3
