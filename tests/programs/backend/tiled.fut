-- Distances between all pairs of points are tiled as a matrix product is.
-- ==
-- input { [[0.0, 0.0], [1.0, 1.0]] [[3.0, 4.0]] } output { [[5.0], [3.605551275463989]] }
-- structure { Tiled 1 }

def main [d] (ps: [][d]f64) (qs: [][d]f64) =
  map (\p -> map (\q -> f64.sqrt (f64.sum (map2 (\x y -> (x - y) * (x - y)) p q))) qs) ps
