-- A map with a `while` loop in it runs in lanes.
-- ==
-- input { [2f32, 3f32, 50f32, 1.5f32] } output { [3, 3, 1, 4] }
-- structure { Vectorised 1 }

def main (xs: []f32) : []i32 =
  map (\x -> (loop (x, squarings) = (x, 0) while x < 100 do (x * x, squarings + 1)).1) xs
