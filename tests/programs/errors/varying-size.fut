-- The rows would differ in length.
-- ==
-- error: \[varying-size\]

def triangle (n: i64) = tabulate n (\i -> replicate i true)
