-- Literals, operators and conversions.

-- ==
-- entry: literals
-- input { } output { 255 5u8 1000000i64 3.875 0.001f32 97 -128i8 1u8 0.5f16 }
entry literals = (0xFF, 0b101u8, 1_000_000i64, 0x1.fp1, 1e-3f32, 'a', -128 : i8, 257u8, 0.5f16)

-- ==
-- entry: strings
-- input { } output { [104u8, 195u8, 169u8, 10u8, 34u8] }
entry strings = "hé\n\""

-- ==
-- entry: division
-- input { 7 2 } output { 3 1 3 1 }
-- input { -7 2 } output { -4 1 -3 -1 }
-- input { 7 -2 } output { -4 -1 -3 1 }
-- input { -2147483648 -1 } output { -2147483648 0 -2147483648 0 }
-- input { 1 0 } error: [Dd]ivision by zero
entry division (x: i32) (y: i32) = (x / y, x % y, x // y, x %% y)

-- ==
-- entry: unsigned
-- input { 250u8 7u8 } output { 35u8 5u8 1u8 243u8 214u8 false }
entry unsigned (x: u8) (y: u8) = (x / y, x % y, x + y, x - y, x * y, x < y)

-- ==
-- entry: floats
-- input { -7.5 2.0 } output { -3.75 -1.5 56.25 }
entry floats (x: f64) (y: f64) = (x / y, x % y, x ** y)

-- ==
-- entry: powers
-- input { 10 } output { 1024 59049i64 }
-- input { 0 } output { 1 1i64 }
entry powers (n: i32) = (2 ** n, 3 ** i64.i32 n)

-- ==
-- entry: bits
-- input { -12 2 } output { 0 -10 -10 11 -48 -3 1073741821 }
entry bits (x: i32) (y: i32) = (x & y, x | y, x ^ y, !x, x << y, x >> y, x i32.>>> y)

-- ==
-- entry: precedence
-- input { 2 } output { 8 true 4 6 }
entry precedence (x: i32) = (x + x * 3, x & 3 == 2, -x ** 2, 1 + x `i32.max` 1 + 2 |> (* 2))

-- The right operand would fail.
-- ==
-- entry: short_circuit
-- input { 0 } output { false true }
entry short_circuit (x: i32) = (x != 0 && 10 / x > 1, x == 0 || 10 / x > 1)

-- ==
-- entry: conversions
-- input { 300 -2.75f32 } output { 44u8 300i64 -2 -2.75 true 1f32 4294967294u32 }
entry conversions (n: i32) (x: f32) =
  (u8.i32 n, i64.i32 n, i32.f32 x, f64.f32 x, bool.i32 n, f32.bool (x < 0), u32.i32 (t32 x))

-- ==
-- entry: short_conversions
-- input { 3 2.5 } output { 3f32 3.0 2 false }
entry short_conversions (n: i32) (x: f64) = (r32 n, r64 n, t64 x, not (n > 0))

-- Past 2048, a half counts in twos.
-- ==
-- entry: halves
-- input { 2048f16 } output { true 1024f16 }
entry halves (x: f16) = (x + 1 == x, x / 2)

-- ==
-- entry: nan_compares
-- input { f64.nan } output { false true false }
entry nan_compares (x: f64) = (x == x, x != x, x < 1)

def (a: i32) +| (b: i32) = i32.min 100 (a + b)

-- ==
-- entry: sections
-- input { 70 } output { 100 71 -69 69 [140] }
entry sections (x: i32) = (x +| x, (+| 1) x, (1 -) x, (\y -> y - 1) x, map2 (+) [x] [x])
