-- A quicksort of ragged rows, inside a loop, has no sequential level.
-- ==
-- input { [3i64, 0i64, 1i64, 4i64] [5, 1, 3, 9, 2, 2, 8, 0] }
-- output { [1, 3, 5, 9, 0, 2, 2, 8] }
-- input { empty([0]i64) empty([0]i32) } output { empty([0]i32) }
-- input { [2i64, 7i64] [1, 2, 3] } error: out of bounds

-- ==
-- entry: is_sorted
-- input { [700i64, 0i64, 33i64, 1i64, 1500i64] } output { true }

-- ==
-- structure gpu { SequentialLevel 0 }

-- The part that is left to sort is at the top of a stack of ranges.
def quicksort [n] (xs: [n]i32) : [n]i32 =
  let (sorted, _) =
    loop (xs, ranges) = (copy xs, [(0, n)]) while !(null ranges) do
      let (begin, end) = last ranges
      in if end - begin < 2
         then (xs, init ranges)
         else let part = xs[begin:end]
              let pivot = part[(end - begin) / 2]
              let (less, greater) = (filter (< pivot) part, filter (> pivot) part)
              let equal = filter (== pivot) part
              let around = [(begin, begin + length less), (end - length greater, end)]
              let joined = sized (end - begin) (less ++ equal ++ greater)
              in (xs with [begin:end] = joined, init ranges ++ around)
  in sorted

def sort_rows (sizes: []i64) (xs: []i32) : []i32 =
  let ends = scan (+) 0 sizes
  let (_, _, _, sorted) = flatmap' (\(size, end) -> quicksort xs[end - size:end]) (zip sizes ends)
  in sorted

entry main = sort_rows

entry is_sorted (sizes: []i64) =
  let owners = (flatmap' (\(row, size) -> replicate size row) (zip (indices sizes) sizes)).3
  let xs = map2 (\i row -> i32.i64 (i * i % 13 + 20 * row)) (indices owners) owners
  let sorted = sort_rows sizes xs
  in i32.sum sorted == i32.sum xs && all (\i -> sorted[i] <= sorted[i + 1]) (iota (length xs - 1))
