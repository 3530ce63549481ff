-- The interior of a stencil and its edges agree: tested, clamped, wrapped and reversed indices, in
-- 64 and 32 bits.
-- ==
-- input { 1i64 1i64 } output { true }
-- input { 18i64 -3i64 } output { true }
-- input { 49i64 20i64 } output { true }
-- input { 40001i64 1i64 } output { true }
-- input { 100i64 9223372036854775800i64 } output { true }

import "support"

def main (n: i64) (shift: i64) : bool =
  let xs = opaque (tabulate n small)
  let narrow = i32.i64 n
  in maps (==) n (\i -> if i == 0 || i == n - 1 then 0 else xs[i - 1] - xs[i + 1])
     && maps (==) n (\i -> xs[i64.max 0 (i - 2)] - xs[i64.min (n - 1) (i + 2)])
     && maps (==) n (\i -> xs[(i + shift) % n] - xs[n - 1 - i])
     && maps (==) n (\i -> if i + shift >= 0 && i + shift < n then xs[i + shift] else 9)
     && maps (==) n (\i -> let j = i32.i64 i + i32.i64 shift in if 0 < j && j <= narrow then xs[j - 1] else 9)
