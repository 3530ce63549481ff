-- The module has no `zero`.
-- ==
-- error: \[missing-member\]

module counts : {val zero : i64} = {def one = 1i64}
