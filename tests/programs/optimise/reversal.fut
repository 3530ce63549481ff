-- Reversing cannot fail, and keeps the size.
-- ==
-- input { [1, 2, 4] } output { [5, 4, 5] }
-- input { empty([0]i32) } output { empty([0]i32) }
-- structure simplify { Assert 0 }
def main (xs: []i32) = map2 (+) xs (reverse xs)
