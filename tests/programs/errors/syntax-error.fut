-- The parenthesis is never closed.
-- ==
-- error: \[syntax-error\]

def main (a: i32) (b: i32) = (a + b * 2
