-- The state cannot have the size of something computed from it.
-- ==
-- error: \[size-from-loop-body\]

def main (xs: []i32) =
  loop xs for _ < 2i32 do map2 (+) xs (filter (> 0) xs)
