-- The intrinsics are not a real module.
-- ==
-- error: \[intrinsics-as-module\]

open intrinsics
