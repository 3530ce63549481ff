-- An array of which each iteration reads only a few elements is never made.
-- ==
-- input { [[1f32, 2f32], [3f32, 4f32]] [0f32, 3f32, 8f32, 15f32] [1i64, 2i64, -1i64] }
-- output { [6f32, 2f32, 0f32] }
-- input { [[1f32, 2f32], [3f32, 4f32]] [0f32, 3f32] [4i64] } error: out of bounds
-- structure { Soac 1 Reshape 0 }

def main (matrix: [][]f32) (weights: []f32) (places: []i64) =
  map (\place ->
         if place < 0 then 0 else
         let roots = map (\weight -> f32.sqrt (weight + f32.i64 (2 - place))) weights
         in (flatten (transpose matrix))[place] + f32.i64 (2 - place) * (roots[0] + roots[1]))
      places
