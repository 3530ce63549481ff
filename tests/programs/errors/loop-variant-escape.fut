-- `twice` would have to be twice as long as `xs` in every iteration.
-- ==
-- error: \[loop-variant-escape\]

def main (xs: []i32) (twice: []i32) =
  loop xs for _ < 3i32 do map2 (+) (xs ++ xs) twice
