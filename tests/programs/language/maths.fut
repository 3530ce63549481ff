-- The numeric modules.

-- ==
-- entry: bit_counts
-- input { 40u16 } output { 2 10 3 1 41u16 32u16 65495u16 16 }
entry bit_counts (x: u16) =
  u16.((popc x, clz x, ctz x, get_bit 3 x, set_bit 0 x 1, set_bit 3 x 0, not x, num_bits))

-- ==
-- entry: zero_counts
-- input { 0 } output { 32 32 }
entry zero_counts (x: i32) = (i32.clz x, i32.ctz x)

-- ==
-- entry: high_products
-- input { 200u8 -100i8 } output { 156u8 157u8 39i8 }
entry high_products (x: u8) (y: i8) = (u8.mul_hi x x, u8.mad_hi x x 1, i8.mul_hi y y)

-- ==
-- entry: signs
-- input { -5 } output { 5 -1 5 -5 3 -5i64 }
entry signs (x: i32) = i32.((abs x, sgn x, neg x, min x 3, max x 3, to_i64 x))

-- ==
-- entry: extremes
-- input { } output { 127i8 -32768i16 18446744073709551615u64 0u32 f32.inf -f64.inf }
entry extremes = (i8.highest, i16.lowest, u64.highest, u32.lowest, f32.highest, f64.lowest)

-- ==
-- entry: totals
-- input { [3, -1, 4] } output { 6 -12 4 -1 }
-- input { empty([0]i32) } output { 0 1 -2147483648 2147483647 }
entry totals (xs: []i32) = (i32.sum xs, i32.product xs, i32.maximum xs, i32.minimum xs)

-- ==
-- entry: roots
-- input { 8.0 }
-- output { [2.828427, 0.353553, 2.0, 0.125, 2980.958, 2.079442, 3.0, 0.90309, 2.197225, 10.0] }
entry roots (x: f64) =
  f64.([sqrt x, rsqrt x, cbrt x, recip x, exp x, log x, log2 x, log10 x, log1p x, hypot x 6])

-- ==
-- entry: angles
-- input { 0.5f32 }
-- output { [0.479426f32, 0.877583, 0.546302, 0.523599, 1.047198, 0.463648, 2.677945] }
entry angles (x: f32) = f32.([sin x, cos x, tan x, asin x, acos x, atan x, atan2 x (-1)])

-- ==
-- entry: half_turns
-- input { 0.25 } output { [0.707107, 0.707107, 1.0, 0.080431, 0.419569, 0.077979, 0.25] }
entry half_turns (x: f64) = f64.([sinpi x, cospi x, tanpi x, asinpi x, acospi x, atanpi x, atan2pi x x])

-- ==
-- entry: hyperbolic
-- input { 0.5 } output { [0.521095, 1.127626, 0.462117, 0.481212, 0.962424, 0.549306] }
entry hyperbolic (x: f64) = f64.([sinh x, cosh x, tanh x, asinh x, acosh (x + 1), atanh x])

-- ==
-- entry: special
-- input { 0.5 } output { [1.772454, 0.572365, 0.5205, 0.4795] }
entry special (x: f64) = f64.([gamma x, lgamma x, erf x, erfc x])

-- ==
-- entry: rounding
-- input { 2.5 } output { [3.0, 2.0, 2.0, 2.0] }
-- input { -3.5 } output { [-3.0, -4.0, -3.0, -4.0] }
entry rounding (x: f64) = f64.([ceil x, floor x, trunc x, round x])

-- ==
-- entry: helpers
-- input { 2f32 } output { [3f32, 7, 7, 16, -2, 0.75, 3.141593, 2.718282] }
entry helpers (x: f32) =
  f32.([lerp x 6 0.25, mad x 3 1, fma x 3 1, ldexp x 3, copysign x (-1), from_fraction 3 4, pi, e])

-- ==
-- entry: representation
-- input { 1f32 } output { 1065353216u32 -1f32 1 true 15360u16 true true }
entry representation (x: f32) =
  ( f32.to_bits x
  , f32.set_bit 31 x 1
  , f32.get_bit 23 x
  , f32.nextafter x 2 - x == f32.epsilon
  , f16.to_bits (f16.f32 x)
  , f32.isinf (f32.from_bits 0x7F800000 * x)
  , f64.isnan (f64.nan + f32.to_f64 x)
  )
