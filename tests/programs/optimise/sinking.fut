-- The element is read only in the branch that uses it.

-- ==
-- input { [4, 5] true } output { 2 }
-- input { [4, 5] false } output { 0 }
-- structure simplify-fused { /If/Index 0 }
-- structure sink { /If/Index 1 }
def main (xs: []i32) (wanted: bool) =
  let x = #[unsafe] xs[1]
  in if wanted then 10 / x else 0
