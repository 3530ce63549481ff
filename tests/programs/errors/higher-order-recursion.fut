-- The result would be a closure nested to any depth.
-- ==
-- error: \[higher-order-recursion\]

def scaler (n: i32) : f32 -> f32 =
  \x -> if n == 0 then x else 2 * scaler (n - 1) x
