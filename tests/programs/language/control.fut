-- Loops, in-place updates and recursion.

-- ==
-- entry: counted
-- input { 5i8 } output { 10i8 }
-- input { -1i8 } output { 0i8 }
entry counted (n: i8) = loop total = 0 for i < n do total + i

-- ==
-- entry: over_array
-- input { [1, 2] [10, 20] } output { 50 }
entry over_array (xs: []i32) (ys: []i32) = loop total = 0 for (x, y) in zip xs ys do total + x * y

-- ==
-- entry: while_loop
-- input { 27 } output { 111 }
entry while_loop (n: i32) =
  (loop (n, steps) = (n, 0i32)
   while n != 1 do
     (if n % 2 == 0 then n / 2 else 3 * n + 1, steps + 1)).1

-- ==
-- entry: implicit_state
-- input { 12 18 } output { 6 }
entry implicit_state (a: i32) (b: i32) = (loop (a, b) while b != 0 do (b, a % b)).0

-- ==
-- entry: growing
-- input { 3 } output { [0, 0, 1, 0, 0, 1, 2] }
entry growing (n: i32) = loop xs = [] for i < n do xs ++ xs ++ [i]

-- ==
-- entry: filling
-- input { 6i64 } output { [1, 1, 2, 3, 5, 8] }
entry filling (n: i64) =
  loop xs = replicate n 1i32 for i in 2..<n do xs with [i] = xs[i - 1] + xs[i - 2]

-- ==
-- entry: updates
-- input { [[1, 2], [3, 4]] } output { [[7, 0], [9, 0]] }
entry updates (m: *[][]i32) =
  let m[0, 0] = 7
  let m[1] = map (* 3) m[1]
  in m with [:, 1] = [0, 0]

-- ==
-- entry: strided_update
-- input { [1, 2, 3, 4] } output { [3, 2, 1, 4] }
entry strided_update (xs: *[]i32) = xs with [2::-2] = copy xs[0:3:2]

def renumber (pairs: *[](i32, i32)) : *[](i32, i32) = pairs with [1].1 = 0

-- ==
-- entry: field_of_element
-- input { [5, 6] } output { [2, 6] [5, 0] }
entry field_of_element (xs: []i32) = unzip (renumber (zip xs xs) with [0].0 = 2)

-- ==
-- entry: element_of_field
-- input { [5, 6] } output { [5, 0] 1 }
entry element_of_field (xs: *[]i32) =
  let state = {cells = xs, age = 1i32}
  let state.cells[1] = 0
  in (state.cells, state.age)

def fibonacci (n: i32) : i32 = if n < 2 then n else fibonacci (n - 1) + fibonacci (n - 2)

-- ==
-- entry: recursion
-- input { [0, 1, 10] } output { [0, 1, 55] }
entry recursion (ns: []i32) = map fibonacci ns

def sort [n] (before: i32 -> i32 -> bool) (xs: [n]i32) : [n]i32 =
  if n < 2
  then xs
  else let (lower, upper) = partition (`before` xs[0]) (tail xs)
       in sized n (sort before lower ++ [xs[0]] ++ sort before upper)

-- ==
-- entry: recursion_over_sizes
-- input { [3, 1, 4, 1, 5] } output { [1, 1, 3, 4, 5] [5, 4, 3, 1, 1] }
entry recursion_over_sizes (xs: []i32) = (sort (<) xs, sort (>) xs)

-- ==
-- entry: attributes
-- input { 4 } output { 6 5 8 5 }
entry attributes (n: i32) =
  (#[unroll] loop s = 0 for i < 4 do s + i, #[noinline] fibonacci (n + 1), #[opaque] 2 * n, opaque n + 1)
