-- A few reads of `a ++ b` go to the operands, so that a map does not join them in each iteration.
-- ==
-- input { [1, 4, 9] 10 [0i64, 2i64] } output { [3, 1] }
-- input { [1, 4, 9] 10 [3i64] } error: out of bounds
-- input { empty([0]i32) 10 empty([0]i64) } output { empty([0]i32) }
-- structure { Concat 0 }

def main (starts: []i32) (end: i32) (rows: []i64) =
  let length_of row = let all = starts ++ [end + i32.i64 (row / 9)] in all[row + 1] - all[row]
  in map (\row -> if row < 0 then 0 else length_of row) rows
