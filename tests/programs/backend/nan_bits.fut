-- A constant NaN keeps its sign and its payload.
-- ==
-- entry: signs
-- input { 2i64 } output { [0x7fc00000u32, 1u32] [0xffc00000u32, 1u32] }

entry signs (n: i64) =
  let marked bits = tabulate n (\i -> f32.to_bits (if i == 0 then f32.from_bits bits else f32.from_bits (u32.i64 i)))
  let first = opaque (marked 0x7fc00000)
  in (first, map2 (\x _ -> x) (marked 0xffc00000) first)

-- ==
-- entry: payload
-- input { true 1f32 } output { 0x7fc00001u32 }

entry payload (is_marked: bool) (x: f32) : u32 =
  f32.to_bits (if is_marked then f32.from_bits 0x7fc00001 else x)
