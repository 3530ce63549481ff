-- Transposes go through tiles, rows that threads walk along are stored by columns, and contiguous
-- work moves 16 bytes at a time from any start.
-- ==
-- entry: transposed added gathered
-- input { 0i64 5i64 } output { true }
-- input { 3i64 40i64 } output { true }
-- input { 33i64 65i64 } output { true }
-- input { 64i64 32i64 } output { true }

-- ==
-- entry: walked
-- input { 3i64 5i64 } output { true }
-- input { 260i64 37i64 } output { true }

-- ==
-- entry: shifted
-- input { 0i64 0i64 } output { true }
-- input { 1i64 70i64 } output { true }
-- input { 16i64 999i64 } output { true }

def element (i: i64) (j: i64) = i32.i64 (i * 1000 + j)

def numbers n m = #[opaque] tabulate_2d n m element

def holds [n] [m] (f: i64 -> i64 -> i32) (table: [n][m]i32) =
  loop good = true for i < n do
    loop good for j < m do good && table[i, j] == f i j

entry transposed n m = holds (flip element) (#[opaque] manifest (transpose (numbers n m)))

entry added n m =
  holds (\i j -> element i j + element j i)
        (#[opaque] map2 (map2 (+)) (numbers n m) (transpose (numbers m n)))

entry gathered n m =
  let rows = numbers n m
  in holds (\i j -> element (i / 2) j) (#[opaque] tabulate n (\i -> rows[i / 2]))

def alternate [m] (row: [m]i32) =
  (loop (out, last) = (replicate m 0, 0) for j < m do
     (out with [j] = row[j] - last, row[j])).0

entry walked n m =
  holds (\i j -> if j == 0 then element i 0 else 1)
        (#[opaque] #[sequential_inner] map alternate (numbers n m))

entry shifted (start: i64) (count: i64) =
  let bytes = #[opaque] tabulate (start + count) i8.i64
  let wide = #[opaque] map (\x -> i32.i8 x * 3) bytes[start:]
  let expected = loop sum = 0 for i < count do sum + 3 * i32.i8 (i8.i64 (start + i))
  in i32.sum wide == expected
