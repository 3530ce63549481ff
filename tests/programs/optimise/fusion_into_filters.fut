-- A map feeds a filter and a histogram directly.

-- ==
-- input { [1i64, 2, 3] } output { [4i64, 9] [1, 2] }
-- structure simplify-fused { Collect 0 Filter 1 Hist 1 }
def main (xs: []i64) =
  (filter (> 1) (map (** 2) xs), hist (+) 0 2 (map (% 2) xs) (map (const 1i32) xs))
