-- The backward sweep reads the exponentials that the forward one kept, at both levels.
-- ==
-- input { [[0.0, 0.0], [0.0, 0.0]] } output { [[8.0, 8.0], [8.0, 8.0]] }
-- structure { exp 1 }

def main [n] [m] (rows: [n][m]f64) =
  vjp (\rows -> f64.sum (map f64.sum (map (map f64.exp) rows)) ** 2) rows 1
