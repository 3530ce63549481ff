-- C has no such identifier.
-- ==
-- warning: \[entry-point-name\]

entry step' (x: i32) = x + 1
