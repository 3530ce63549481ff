-- Each call would need a new, larger function.
-- ==
-- error: \[changed-recursive-argument\]

def power (f: f32 -> f32) (n: i32) (x: f32) : f32 =
  if n == 0 then f x else power (f >-> f) (n - 1) x
