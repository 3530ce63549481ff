-- A pattern binds each name once.
-- ==
-- error: \[duplicate-name\]

def main (corner: (f32, f32)) =
  let (x, x) = corner
  in x
