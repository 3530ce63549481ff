-- Both calls of `mark` would update the same array.
-- ==
-- error: \[consumption-in-closure\]

def set (seen: *[8]bool) (i: i64) = seen with [i] = true

def main (seen: *[8]bool) =
  let mark = set seen
  in (mark 1, mark 2)
