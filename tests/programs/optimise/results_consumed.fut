-- A result that may be an argument can be updated along with that argument. So where it is not the
-- argument, its arrays stay apart from each other and from constant data.

-- ==
-- entry: pairs
-- input { false 2i64 } output { [1i64, 0i64] [2i64, 0i64] }
-- input { true 2i64 } output { [1i64, 5i64] [2i64, 6i64] }

#[noinline]
def or_zeros [n] (keep: bool) (ps: [n](i64, i64)) = if keep then ps else replicate n (0, 0)

entry pairs keep n = unzip (or_zeros keep (replicate n (5, 6)) with [0] = (1, 2))

-- ==
-- entry: literal
-- input { false 9 } output { [9, 2, 3] }

#[noinline]
def or_literal (keep: bool) (xs: [3]i32) = if keep then xs else [1, 2, 3]

entry literal keep x = or_literal keep (replicate 3 x) with [0] = x
