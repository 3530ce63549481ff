-- `offset` is never used.
-- ==
-- warning: \[unused-name\]

def main (x: f32) (offset: f32) = x * 2
