-- The value might be `#none`.
-- ==
-- error: \[refutable-pattern\]

def main (found: #none | #some i32) =
  let (#some x) = found
  in x
