-- The results of a nest of maps share a loop, which fusion must not repeat for each of them.
-- ==
-- input { 2i64 3i64 } output { [[164i64, 164i64, 165i64], [164i64, 165i64, 229i64]] }
-- structure { Loop 1 }

def doublings (x: i64) = loop (x, count) = (i64.max x 1, 0i64) while x < 100 do (2 * x, count + 1)

def main (n: i64) (m: i64) =
  let pairs = tabulate_2d n m (\i j -> doublings (i + j))
  in map (map (\(x, count) -> x + (if count > 6 then 36 else 43 - count))) pairs
