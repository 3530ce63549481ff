-- The caller's array gives `2 * n`, not `n`.
-- ==
-- error: \[nonconstructive-entry-point\]

entry pairs [n] (_: [2 * n]f32) = n
