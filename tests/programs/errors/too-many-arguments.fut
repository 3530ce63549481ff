-- `f32.sqrt` takes one argument.
-- ==
-- error: \[too-many-arguments\]

def main (x: f32) (y: f32) = f32.sqrt x y
