-- The derivative of a minimum updates one row, or none if there was nothing to compare.
-- ==
-- input { [[0f32, 0f32], [9f32, 9f32], [1f32, 0f32]] [[1f32, 1f32], [5f32, 5f32], [8f32, 7f32]] }
-- output { [[2f32, 4f32], [0f32, 0f32], [-2f32, -4f32]] }
-- input { [[0f32, 0f32]] empty([0][2]f32) } output { empty([0][2]f32) }
-- input { empty([0][2]f32) [[1f32, 1f32]] } output { [[0f32, 0f32]] }

def distance p q = f32.sum (map2 (\x y -> (x - y) * (x - y)) p q)

def main [d] (points: [][d]f32) (centres: [][d]f32) =
  vjp (\qs -> f32.sum (map (\p -> f32.minimum (map (distance p) qs)) points)) centres 1
