-- Constants, identities and decided branches leave nothing to do.

-- ==
-- input { 5 } output { 5 }
-- structure simplify-early { Primitive 0 If 0 }
def main (x: i32) = if 2 + 2 == 4i32 then x * 1 + 0 else x / 0
