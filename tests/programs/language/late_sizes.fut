-- A size that reads an array keeps its value when the array is updated.
-- ==
-- entry: reshaped
-- input { [2i64, 3i64] } output { [3i64, 2i64] [[0i64, 1i64, 2i64], [3i64, 4i64, 5i64]] }

#[noinline]
def cells (sides: []i64) : *[sides[0] * sides[1]]i64 = iota (sides[0] * sides[1])

entry reshaped (sides: *[]i64) =
  let flat = cells sides
  let sides = sides with [0] = 3 with [1] = 2
  in (sides, unflatten flat)

-- The size of a payload that is absent may be negative.
-- ==
-- entry: first_and_rest
-- input { empty([0]i64) } output { -1i64 }
-- input { [1i64, 2i64, 3i64] } output { 15i64 }

def parts [n] (xs: [n]i64) : #some i64 ([n - 1]i64) | #none =
  if n == 0 then #none else #some (head xs) (tail xs)

entry first_and_rest (xs: []i64) =
  match parts xs
  case #some first rest -> 10 * first + i64.sum rest
  case #none -> -1
