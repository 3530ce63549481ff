-- The second `t` hides the first.
-- ==
-- warning: \[shadowed-type\]

module type both = {
  include numeric
  include from_prim
}
