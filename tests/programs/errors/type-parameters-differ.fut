-- The spec's type has a parameter.
-- ==
-- error: \[type-parameters-differ\]

module boxes : {type box 'a} = {type box = i32}
