-- `weights` exists before `count` does.
-- ==
-- error: \[scope-violation\]

def main (weights: []f32) (limit: i32) =
  let count = i64.i32 limit
  in map2 (*) weights (replicate count 2)
