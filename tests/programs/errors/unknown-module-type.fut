-- The module type is misspelt.
-- ==
-- error: \[unknown-module-type\]

module twice (N: numerc) = {def of (x: N.t) = x N.+ x}
