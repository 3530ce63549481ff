-- Rows of bytes that make whole words pass through the lanes a word at a time.
-- ==
-- compiled input { 70i64 4i64 } output { true }
-- compiled input { 70i64 8i64 } output { true }
-- compiled input { 70i64 28i64 } output { true }
-- input { 3i64 7i64 } output { true }

def main (n: i64) (d: i64) =
  let byte i j = u8.i64 (i * 37 + j * 101)
  let rows = opaque (tabulate_2d n d byte)
  let running (row: [d]u8) = loop row = copy row for j in 1..<d do row with [j] = row[j] * 3 + row[j - 1]
  let results = opaque (map running rows)
  let thirds = opaque (tabulate n (\i -> (flatten rows)[i * d + 2]))
  in loop right = true for i < n do right && results[i] == running rows[i] && thirds[i] == byte i 2
