-- Updating `next` would change `last` as well.
-- ==
-- error: \[loop-state-overlaps\]

def main (n: i64) =
  loop (last, next) = (iota n, iota n)
  for i < n do
    let next[i] = last[0]
    in (next, next)
