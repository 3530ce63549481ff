-- The lambda returns a view.
-- ==
-- error: \[result-not-fresh\]

def renew (make: () -> *[2]i32) = make ()

def main (xs: [2]i32) = renew (\() -> reverse xs)
