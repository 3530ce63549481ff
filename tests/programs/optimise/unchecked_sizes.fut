-- Nothing is assumed of, or allocated for, a size whose check has not run.

-- ==
-- entry: from_branch from_loop
-- input { -100000000000i64 [1i64, 2i64] } error: .
-- input { 1i64 [1i64, 2i64, 2i64] } output { 2i64 }

def wanted = false

def at_length (sized: []i64) (xs: []i64) =
  if wanted then i64.sum sized else if length sized < length xs then xs[length sized] else 0

entry from_branch n (xs: []i64) = at_length (if xs[0] > 0 then iota n else iota (n + 1)) xs

entry from_loop n (xs: []i64) =
  at_length (loop grown = replicate n 0 for i < xs[0] do grown ++ [i]) xs

-- ==
-- entry: never_run
-- input { -1i64 empty([0]i64) } output { empty([0]i64) }
-- input { 3i64 [2i64] } output { [3i64] }

entry never_run n (is: []i64) = map (\i -> (scan (+) 0 (iota n))[i]) is
