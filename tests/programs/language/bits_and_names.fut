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
