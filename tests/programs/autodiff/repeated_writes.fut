-- Of two writes to one position, one is the result, so only one has a derivative.
-- ==
-- input { [3.0, 4.0] } output { [1.0, 1.0] }

def twice [n] (xs: [n]f64) =
  scatter (replicate n 0) (tabulate (2 * n) (/ 2)) (tabulate (2 * n) (\i -> xs[i / 2]))

def main [n] (xs: [n]f64) = vjp twice xs (replicate n 1)

-- Each position is written from both halves of a concatenation, and is still credited once.
-- ==
-- entry: from_halves
-- input { [2.0, 3.0] } output { 2.0 }

entry from_halves [n] (xs: [n]f64) =
  let both ys = scatter (replicate n 0) (iota n ++ iota n) (ys ++ map (+ 0) ys)
  in f64.sum (vjp both xs (replicate n 1))
