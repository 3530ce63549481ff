-- Only an abstract type can be refined.
-- ==
-- error: \[not-abstract\]

module type indexed = {type index = i64} with index = i32
