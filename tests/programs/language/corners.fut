-- A module's `>>` shifts in the highest bit even if its type is unsigned. The operator does not.
-- ==
-- entry: shifts
-- input { 254u8 } output { 255u8 127u8 127u8 }

entry shifts (x: u8) = (x u8.>> 1, x u8.>>> 1, x >> 1)

-- ==
-- entry: payload
-- input { 1i64 } output { [2143294004u32] }

entry payload n = map f32.to_bits (opaque (replicate n (f32.from_bits 0x7fc01234)))

-- C has macros that begin so.
-- ==
-- entry: macro_name
-- input { 2.0 3.0 } output { 12.0 }

entry macro_name (radius: f64) (M_PI: f64) = M_PI * radius * radius

-- ==
-- entry: many_turns
-- input { 10000000f32 } output { 0f32 1f32 }

entry many_turns (x: f32) = (f32.sinpi x, f32.cospi x)

-- ==
-- entry: wide_range
-- input { 0i64 1000000000000000000i64 9000000000000000000i64 } output { 9i64 }
-- input { 0i64 9223372036854775807i64 5i64 } output { 1i64 }
-- input { 4i64 7i64 4i64 } output { 0i64 }
-- input { -9000000000000000000i64 -8999999999999999999i64 9000000000000000000i64 } error: Range

entry wide_range (first: i64) second end = i64.sum (map (\x -> i64.bool (x >= first)) (opaque (first..second..<end)))

-- The field that is replaced may have been consumed to make its new value.
-- ==
-- entry: replaced_field
-- input { [1, 2] } output { [9, 2] 5 }

entry replaced_field (xs: []i32) =
  let pair = (copy xs, 5i32) in pair with 0 = scatter pair.0 [0] [9]
