-- The recursive use is not given its function.
-- ==
-- error: \[partial-recursive-call\]

def search (found: i32 -> bool) (x: i32) : i32 =
  let again = search
  in if found x then x else again found (x + 1)
