-- A search's first read is prefetched for later iterations, which changes no result and no error.
-- ==
-- input { 8i64 3i64 0i64 } output { 3i64 }
-- compiled input { 300000i64 5000i64 0i64 } output { 5000i64 }
-- compiled input { 300000i64 5000i64 1000000000000i64 } error: out of bounds

def main (slots: i64) (n: i64) (shift: i64) =
  let table = opaque (tabulate slots (\slot -> slot % 2 == 1 || slot == slots - 1))
  let keys = opaque (tabulate n (\i -> i * 7919 % (slots - 1) / 2 * 2 + if i == n - 1 then shift else 0))
  let distance key = (loop slot = key while !table[slot] do slot + 1) - key
  in i64.sum (map distance keys)
