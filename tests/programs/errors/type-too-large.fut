-- Each line makes the type eight times as large.
-- ==
-- error: \[type-too-large\]

def main (x: i32) =
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  let x = (x, x, x, x, x, x, x, x)
  in x
