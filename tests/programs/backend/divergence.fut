-- Lanes take different branches and leave loops at different times. Idle lanes must not divide by
-- zero or read out of bounds.
-- ==
-- input { 0i64 } output { true }
-- input { 17i64 } output { true }
-- input { 3001i64 } output { true }

import "support"

def collatz (start: i64) : i32 =
  (loop (x, steps) = (start + 1, 0) while x != 1 do
     (if x % 2 == 0 then x / 2 else 3 * x + 1, steps + 1)).1

def main (n: i64) : bool =
  let table = opaque (tabulate 50 (\i -> f32.i32 (small i)))
  let guarded i =
    let k = i64.u32 (noise i % 200) - 70
    in if k > 0 && k < 50 then table[k] + f32.i64 (1000 / k) else f32.floor (f32.sqrt (f32.i64 i))
  let triangle i = f32.sum (tabulate (i % 50) (\j -> f32.floor (table[j] / 3) * table[j]))
  in maps (==) n collatz && maps (==) n guarded && maps (==) n triangle
