-- The sum leaves the map.

-- ==
-- input { [2f32, 6] } output { [0.25f32, 0.75] }
-- input { empty([0]f32) } output { empty([0]f32) }
-- structure cse { /Soac/Soac 1 }
-- structure hoist { /Soac/Soac 0 }
def main (xs: []f32) = map (\x -> x / f32.sum xs) xs
