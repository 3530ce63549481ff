-- Sizes in types, and the shapes of empty arrays.

-- ==
-- entry: empty_rows
-- input { empty([0][3]i32) } output { empty([3][0]i32) empty([0][6]i32) 3i64 }
entry empty_rows [n] [m] (a: [n][m]i32) = (transpose a, map (\row -> row ++ row) a, m)

-- ==
-- entry: empty_results
-- input { 0i64 5i64 } output { empty([0][5]i64) empty([0][5]bool) }
entry empty_results (n: i64) (m: i64) = (tabulate n (\_ -> iota m), [] : [0][m]bool)

-- ==
-- entry: size_binder
-- input { [3, -1, 2] } output { 2i64 }
entry size_binder (xs: []i32) = let [k] (_: [k]i32) = filter (> 0) xs in k

-- ==
-- entry: branches
-- input { true } output { [[1, 2]] }
-- input { false } output { [[3, 4], [5, 6]] }
entry branches (b: bool) : [][2]i32 = if b then [[1, 2]] else [[3, 4], [5, 6]]

def identity [n] : [n][n]i32 = tabulate_2d n n (\i j -> i32.bool (i == j))

-- ==
-- entry: inferred_from_use
-- input { [[1, 1], [1, 1]] } output { [[2, 1], [1, 2]] }
entry inferred_from_use [n] (a: [n][n]i32) = map2 (map2 (+)) a identity

def first_part [n] [m] 't (_: [n + m]t) = n

-- ==
-- entry: read_from_expression
-- input { [1, 2, 3] [4] } output { 3i64 }
entry read_from_expression (xs: []i32) (ys: []i32) = first_part (xs ++ ys)

def square (n: i64) : ?[k].[k][k]i64 = let k = n + 1 in replicate k (iota k)

-- ==
-- entry: existential
-- input { 1i64 } output { [[0i64, 1], [1, 2]] }
entry existential (n: i64) = let a = square n in map2 (map2 (+)) a (transpose a)

type~ bag = {items: []i32}

-- ==
-- entry: lifted
-- input { 2 } output { [0, 1, 0, 1] }
entry lifted (n: i32) =
  (loop (bag: bag) = {items = 0..<n} for _ < 1i32 do {items = bag.items ++ bag.items}).items

-- ==
-- entry: match_arms
-- input { 2i64 } output { [0i64, 1, 2] }
-- input { 0i64 } output { [7i64] }
entry match_arms (n: i64) =
  match if n > 0 then #count (n + 1) else #seven : #count i64 | #seven
  case #count k -> iota k
  case #seven -> [7]
