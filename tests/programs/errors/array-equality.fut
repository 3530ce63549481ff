-- `==` on arrays still works.
-- ==
-- warning: \[array-equality\]

def main (a: [3]i32) (b: [3]i32) = a == b
