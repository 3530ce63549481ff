-- `scaled` has no members until it has an argument.
-- ==
-- error: \[module-is-parametric\]

module scaled (P: {val factor : f32}) = {def by (x: f32) = x * P.factor}

def main = scaled.by 2
