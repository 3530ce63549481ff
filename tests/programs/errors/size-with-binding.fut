-- A `let` cannot be part of a type.
-- ==
-- warning: \[size-with-binding\]

def main (n: i64) = replicate (let half = n / 2 in half + 1) true
