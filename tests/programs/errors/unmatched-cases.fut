-- There is no case for `#amber`.
-- ==
-- error: \[unmatched-cases\]

def main (light: #red | #amber | #green) =
  match light
  case #red -> false
  case #green -> true
