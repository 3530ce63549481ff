-- Only the winner of a minimum is reversed, so what the others would give does not matter.
-- ==
-- entry: gradient
-- input { [[0.0, 0.0], [5.0, 5.0]] [[1.0, 2.0], [4.0, 4.0], [9.0, 9.0]] }
-- output { [[2.0, 4.0], [-2.0, -2.0], [0.0, 0.0]] }
-- input { [[0.0, 0.0]] [[f64.inf, 2.0], [4.0, 3.0]] } output { [[0.0, 0.0], [8.0, 6.0]] }
-- input { [[0.0, 0.0]] empty([0][2]f64) } output { empty([0][2]f64) }

def distances [d] (point: [d]f64) (centres: [][d]f64) =
  map (\centre -> f64.sum (map2 (\x y -> (x - y) * (x - y)) point centre)) centres

entry gradient [d] (points: [][d]f64) (centres: [][d]f64) =
  vjp (\cs -> f64.sum (map (\point -> f64.minimum (distances point cs)) points)) centres 1

-- The distances have other uses too, before and after the minimum.
-- ==
-- entry: sum_first sum_last
-- input { [0.0] [[1.0], [3.0]] } output { [[4.0], [6.0]] }

entry sum_first [d] (point: [d]f64) (centres: [][d]f64) =
  vjp (\cs -> let all = distances point cs in f64.sum all + f64.minimum all) centres 1

entry sum_last [d] (point: [d]f64) (centres: [][d]f64) =
  vjp (\cs -> let all = distances point cs in f64.minimum all + f64.sum all) centres 1

-- ==
-- entry: both_ends
-- input { [0.0] [[1.0], [3.0], [2.0]] } output { [[-2.0], [6.0], [0.0]] }

entry both_ends [d] (point: [d]f64) (centres: [][d]f64) =
  vjp (\cs -> let all = distances point cs in f64.maximum all - f64.minimum all) centres 1
