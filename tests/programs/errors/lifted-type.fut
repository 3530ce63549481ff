-- Which function runs must be known when compiling.
-- ==
-- error: \[lifted-type\]

def main (is_odd: bool) (x: f32) = (if is_odd then f32.sin else f32.cos) x
