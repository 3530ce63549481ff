-- Any numeric type would do, so it is `i32`.
-- ==
-- warning: \[defaulted-type\]

def square x = x * x
