-- Integers of 64 bits divide in vector lanes as they do alone: of any two magnitudes, beside exact
-- multiples, and at the ends of their range.
-- ==
-- input { 300i64 } output { true }
-- compiled input { 200000i64 } output { true }

import "support"

def ends = [1, 2, 3, 1 << 32, (1 << 63) - 1, 1 << 63, u64.highest - 1, u64.highest]

def any_size (i: i64) : u64 =
  let x = noise64 i >> u64.u32 (noise (-i) % 64)
  in u64.max 1 (if noise (3 * i) % 4 == 0 then -x else x)

def operands (i: i64) : (u64, u64) =
  let (x, y) = (any_size (2 * i), any_size (2 * i + 1))
  in if i < 64 then (ends[i / 8], ends[i % 8])
     else if i % 2 == 0 then (x, y)
     else (x - x % y - u64.i64 (i / 2 % 2), y)

def main n =
  let pairs = opaque (tabulate n operands)
  let divide (x, y) = (x / y, i64.u64 x / i64.u64 y, i64.u64 x // i64.u64 y, i64.u64 x % i64.u64 y)
  let results = opaque (#[vectorise] map divide pairs)
  in holds n (\i -> results[i] == divide pairs[i])
