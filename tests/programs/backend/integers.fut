-- Integer operations in vector lanes agree with the scalar ones, for every width and sign.
-- ==
-- input { 1i64 } output { [true, true, true, true, true, true, true, true] }
-- input { 5003i64 } output { [true, true, true, true, true, true, true, true] }

import "support"

module check (T: integral) = {
  -- Numbers of every magnitude and both signs, with the extremes among them.
  def sample (i: i64) : T.t =
    if i % 61 == 0 then T.lowest
    else if i % 67 == 0 then T.i64 (-1)
    else T.i64 (i64.u64 (noise64 i) >> i64.u32 (noise (i + 5) & 63))

  def main (n: i64) : bool =
    let xs = opaque (tabulate n sample)
    let ys = opaque (tabulate n (\i -> sample (i * 7 + 134)))
    let divisor i = T.(if ys[i] == i64 0 then i64 3 else ys[i])
    let same (a, b, c, d) (e, f, g, h) = T.(a == e && b == f && c == g && d == h)
    -- Neighbours have one magnitude, so that whole vectors take each way to divide.
    let alike i = T.i64 (i64.u64 (noise64 i) >> (i / 64 % 64))
    let nonzero i = T.(if alike i == i64 0 then i64 (-1) else alike i)
    in maps same n (\i -> let (x, y) = (alike i, nonzero (7 * i)) in T.((x / y, x % y, x // y, x %% y)))
       && maps same n (\i -> let (x, y) = (T.(alike i / i64 49 * i64 49), T.i64 49) in T.((x / y, x % y, x // y, x %% y)))
       && maps same n (\i -> let (x, y) = (xs[i], ys[i]) in T.((x + y, x - y, x * y, neg x)))
       && maps same n (\i -> let (x, y) = (xs[i], ys[i]) in T.((x << y, x >> y, not x ^ y, abs x)))
       && maps same n (\i -> let (x, y) = (xs[i], ys[i]) in T.((min x y, max x y, bool (x < y), i32 (popc x))))
       && maps same n (\i -> let (x, y) = (xs[i], divisor i) in T.((x / y, x % y, x // y, x %% y)))
       && maps same n (\i -> let x = xs[i] in T.((x / i64 8, x % i64 8, x // i64 8, x % i64 10)))
}

module check_i8 = check i8
module check_i16 = check i16
module check_i32 = check i32
module check_i64 = check i64
module check_u8 = check u8
module check_u16 = check u16
module check_u32 = check u32
module check_u64 = check u64

def main (n: i64) : []bool =
  [ check_i8.main n, check_i16.main n, check_i32.main n, check_i64.main n
  , check_u8.main n, check_u16.main n, check_u32.main n, check_u64.main n ]
