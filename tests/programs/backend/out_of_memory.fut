-- A size whose bytes overflow is an error, not a small allocation.
-- ==
-- input { 2i64 3i64 } output { 5i64 }
-- compiled input { 2305843009213693953i64 1i64 } error: Out of memory
-- compiled input { 4294967296i64 4294967296i64 } error: Out of memory

def main (n: i64) (m: i64) : i64 =
  (opaque (tabulate_2d n m (\i j -> i * m + j)))[n - 1, m - 1]
