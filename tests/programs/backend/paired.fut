-- A chain of dependent multiplications leaves room for a second gang.
-- ==
-- input { 3i64 [1.0, 2.0] } output { [26.0, 677.0] }
-- structure multicore { Paired 1 }

def main (rounds: i64) (xs: []f64) = map (\x -> loop x for _round < rounds do x * x + 1) xs
