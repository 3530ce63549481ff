-- Vector maths is within a few units in the last place of the scalar functions, at special values
-- too, and conversions are exact.
-- ==
-- input { 20011i64 } output { [true, true, true, true] }

import "support"

module check (T: float) = {
  def sample (i: i64) : T.t =
    match i % 97
    case 0 -> T.inf
    case 1 -> T.nan
    case 2 -> T.f64 0
    case 3 -> T.neg T.inf
    case 4 -> T.f64 1e-41
    case _ -> T.f64 (f64.i32 (i32.u32 (noise i)) / f64.i64 (1 << (i % 23 + 18)))

  def close (x: T.t) (y: T.t) : bool =
    T.(x == y || (isnan x && isnan y) || abs (x - y) <= i64 5 * epsilon * abs y + f64 3e-45)

  def functions (xs: []T.t) : bool =
    let same (a, b, c, d) (e, f, g, h) = close a e && close b f && close c g && close d h
    let n = length xs
    in maps same n (\i -> let x = xs[i] in T.((exp x, log x, sin x, cos (x * i64 999))))
       && maps close n (\i -> T.tanh xs[i])
       && maps same n (\i -> let x = xs[i] in T.((sqrt x, floor x, round x, abs x ** f64 1.5)))
       && maps same n (\i -> let (x, y) = (xs[i], xs[n - 1 - i]) in T.((min x y, max x y, x / y, atan2 x y)))

  def conversions (xs: []T.t) : bool =
    let wide i = T.to_f64 xs[i] * f64.i64 (1 << (i % 60))
    in maps (==) (length xs) (\i -> (T.to_i64 xs[i], u8.f64 (wide i), u32.f32 (f32.f64 (wide i)), u64.f64 (wide i)))
       && maps (==) (length xs) (\i -> (f32.u32 (noise i), f64.u64 (noise64 i), f32.i64 (i64.u64 (noise64 i)), f64.i8 (i8.i64 i)))
}

module check_f32 = check f32
module check_f64 = check f64

def main (n: i64) : []bool =
  let singles = opaque (tabulate n check_f32.sample)
  let doubles = opaque (tabulate n check_f64.sample)
  in [ check_f32.functions singles, check_f32.conversions singles
     , check_f64.functions doubles, check_f64.conversions doubles ]
