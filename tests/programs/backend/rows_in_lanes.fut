-- Rows with sequential work inside run one to a lane, with their local arrays interleaved.
-- ==
-- input { 3i64 2i64 } output { true }
-- input { 70i64 5i64 } output { true }
-- input { 531i64 43i64 } output { true }

import "support"

def recurrence [m] (row: [m]u32) : [m]u32 =
  let forward = loop ys = copy row for j in 1..<m do ys with [j] = ys[j] + ys[j - 1] * 3
  let turned = if row[0] % 2 == 0 then reverse forward else map (+ 1) forward
  in loop ys = turned for _round < 2 do map2 (^) (scan (+) 0 ys) (rotate 1 ys)

def nearest [d] (centres: [][d]f64) (point: [d]f64) : f64 =
  f64.minimum (map (\centre -> f64.sum (map2 (\x y -> f64.abs (x - y)) point centre)) centres)

def main (n: i64) (m: i64) : bool =
  let rows = matrix n m noise
  let points = matrix n m (small >-> f64.i32)
  let centres = matrix 9 m ((+ 3) >-> small >-> f64.i32)
  in maps (==) n (\i -> recurrence rows[i]) && maps (==) n (\i -> nearest centres points[i])
