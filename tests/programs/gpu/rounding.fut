-- Doubles beyond the range of 32-bit integers are rounded too.
-- ==
-- input { [-6988549760369.75, 992007936.5, 992007937.5, -0.25] }
-- output { [true, true, true, true] }

def main (xs: [4]f64) =
  map3 (\x rounded truncated -> f64.round x == rounded && f64.trunc x == truncated)
       xs
       [-6988549760370, 992007936, 992007938, 0]
       [-6988549760369, 992007936, 992007937, 0]
