-- These sizes differ by one, and the message should say so.
-- ==
-- error: these differ by 1

def main [n] (u: [n]f64) = map2 (-) u[1:] u[:n - 2]
