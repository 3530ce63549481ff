-- Entry points belong at the top level.
-- ==
-- error: \[nested-entry-point\]

module geometry = {
  entry double (x: f32) = x + x
}
