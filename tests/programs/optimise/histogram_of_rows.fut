-- A histogram of the short rows that a map gives stores none of them.
-- ==
-- input { [0i64, 2i64, 2i64, -1i64] } output { [3, 2, 2, 4] }
-- input { empty([0]i64) } output { [0, 0, 0, 0] }
-- structure { Reshape 0 }

def main (places: []i64) : []i32 =
  let shares = flatten (map (\place -> [(place, 1), (place + 1, 2)]) places)
  in hist (+) 0 4 (map (.0) shares) (map (.1) shares)
