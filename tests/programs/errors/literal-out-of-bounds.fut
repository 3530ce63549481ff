-- A byte stops at 255.
-- ==
-- error: \[literal-out-of-bounds\]

def main (level: u8) = level + 256
