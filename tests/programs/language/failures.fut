-- Run-time errors and their messages.

def third (xs: []i32) = xs[2]

-- The backtrace names the index, and then the call.
-- ==
-- entry: backtrace
-- input { [1] }
-- error: Index \[2\] out of bounds for array of shape \[1\].*failures.fut:3:.*failures.fut:
entry backtrace (xs: []i32) = third xs

-- ==
-- entry: index
-- input { [[1, 2]] 0 -1 } error: Index \[0, -1\] out of bounds for array of shape \[1\]\[2\]
entry index (m: [][]i32) (i: i32) (j: i32) = m[i, j]

-- ==
-- entry: slice
-- input { [1, 2] 1i64 3i64 1i64 } error: Index \[1:3:1\] out of bounds
-- input { [1, 2] 0i64 2i64 0i64 } error: out of bounds
entry slice (xs: []i32) i j s = xs[i:j:s]

-- ==
-- entry: update
-- input { [1, 2] 2 } error: Index \[2\] out of bounds
entry update (xs: *[]i32) (i: i32) = xs with [i] = 0

-- ==
-- entry: update_slice
-- input { [1, 2, 3] [0] } error: \[2\].*\[1\]|\[1\].*\[2\]
entry update_slice (xs: *[]i32) (ys: []i32) = xs with [:2] = ys

-- ==
-- entry: coercion
-- input { [1, 2, 3] 2i64 } error: 3.*cannot match shape.*\[2\]i32
entry coercion (xs: []i32) (n: i64) = xs :> [n]i32

-- ==
-- entry: arguments
-- input { [1, 2] [1] } error: Argument 2 of `arguments` has an invalid size
entry arguments [n] (xs: [n]i32) (ys: [n]i32) = map2 (+) xs ys

-- ==
-- entry: range
-- input { 3 1 } error: Range 3..<1 is invalid
entry range (a: i32) (b: i32) = a..<b

-- ==
-- entry: negative_size
-- input { -1i64 } error: -1
entry negative_size (n: i64) = replicate n true

-- ==
-- entry: assertion
-- input { 1 } error: Assertion is false: .*x % 2 == 0
entry assertion (x: i32) = assert (x % 2 == 0) x

-- ==
-- entry: in_map
-- input { [4, 0, 2] } error: [Dd]ivision by zero
entry in_map (xs: []i32) = map (100 /) xs

-- ==
-- entry: head_of_empty
-- input { empty([0]i32) } error: out of bounds
entry head_of_empty (xs: []i32) = head xs

-- ==
-- entry: hole
-- input { false } output { 1 }
-- input { true } error: [Hh]ole
entry hole (b: bool) : i32 = if b then ??? else 1

def forever (n: i64) : i64 = 1 + forever (n + 1) * forever n

-- ==
-- entry: runaway
-- input { 0i64 } error: [Rr]ecursion|[Ss]tack
entry runaway (n: i64) = forever n
