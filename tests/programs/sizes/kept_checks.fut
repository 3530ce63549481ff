-- A comparison stays unless it holds at every call.
-- ==
-- input { [1, 2] [3] } error: Size coercion failed
-- input { [1] [3] } output { [4, 4] [4] }

#[noinline]
def added [n] (xs: [n]i32) (ys: []i32) = map2 (+) xs (ys :> [n]i32)

def main [n] [m] (xs: [n]i32) (ys: [m]i32) = (added (xs ++ ys) (ys ++ xs), added xs ys)
