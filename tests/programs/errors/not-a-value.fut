-- A module cannot be returned.
-- ==
-- error: \[not-a-value\]

def main = f32
