-- The hole's type is reported.
-- ==
-- warning: \[hole\]

def main (x: f32) : f32 = x + ???
