-- The sines of the map, the loop and the branch are never used.

-- ==
-- input { [1f32, 2] 2 } output { [2f32, 3] 4f32 1f32 }
-- structure lower { sin 3 }
-- structure simplify { sin 0 }
def main (xs: []f32) (n: i32) =
  ( (unzip (map (\x -> (x + 1, f32.sin x)) xs)).0
  , (loop (a, b) = (1f32, 1) for _ < n do (2 * a, f32.sin b)).0
  , (if n > 0 then (xs[0], f32.sin xs[1]) else (0, 0)).0
  )
