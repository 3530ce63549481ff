-- Subtraction depends on where the brackets go.
-- ==
-- warning: \[not-associative\]

def main (xs: []i32) = reduce (-) 0 xs
