-- Division rounds, so two halves need not make a whole.
-- ==
-- error: \[size-mismatch\]

def main [n] (xs: [n]i32) : [n]i32 = take (n / 2) xs ++ take (n / 2) xs
