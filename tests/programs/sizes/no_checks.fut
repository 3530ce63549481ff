-- Nothing compares proved sizes at run time, not even across a branch, a loop or a call.
-- ==
-- entry: branch
-- input { true [1, 2] [3] } output { [4, 3, 5] }
-- ==
-- entry: repeated
-- input { 2 [1, 2] [3] } output { [3, 1, 2] }
-- ==
-- entry: called
-- input { [1, 2] [3] } output { [7, 4, 7] }
-- ==
-- entry: parted
-- input { [3, 1, 2] } output { [4, 4, 4] }
-- structure { Assert 0 }

entry branch [n] [m] (c: bool) (xs: [n]i32) (ys: [m]i32) =
  map2 (+) (if c then xs ++ ys else ys ++ xs) (ys ++ xs)

entry repeated [n] [m] (k: i32) (xs: [n]i32) (ys: [m]i32) : [n + m]i32 =
  loop zs = xs ++ ys for i < k do map2 (\a b -> if i == 0 then a else b) zs (ys ++ xs)

#[noinline]
def joined [n] [m] (xs: [n]i32) (ys: [m]i32) : [n + m]i32 = ys ++ xs

#[noinline]
def added [n] (xs: [n]i32) (ys: [n]i32) = map2 (+) xs ys

entry called [n] [m] (xs: [n]i32) (ys: [m]i32) =
  added (map2 (+) (xs ++ ys) (joined xs ys)) (ys ++ xs)

entry parted [n] (xs: [n]i32) = let (low, high) = partition (< 2) xs in map2 (+) xs (low ++ high)
