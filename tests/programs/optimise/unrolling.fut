-- A short array of constant length becomes scalars.

-- ==
-- input { 2f32 } output { 14f32 }
-- structure simplify { Soac 0 Loop 0 }
def main (x: f32) = f32.sum (map (\y -> y * y) [x - 1, x, x + 1])
