-- Where Futhark's rule accepts a definition, arithmetic changes nothing in it.
-- ==
-- entry: halves
-- input { [1, 2, 3] } output { [2, 3] [1] }
-- ==
-- entry: reshaped
-- input { [[1, 2, 3], [4, 5, 6]] } output { [[2, 6], [5, 9], [8, 12]] }
-- ==
-- entry: shadowing
-- input { [1, 2] } output { [0, 1, 2] }

-- `split` and `unflatten` read sizes off the spelling, even beside a use of arithmetic.
entry halves [n] (xs: [n]i32) = split (map2 (+) (xs[1:] ++ xs[:1]) (replicate n 0))

entry reshaped [n] [m] (xss: [n][m]i32) =
  unflatten (map2 (+) (flatten (transpose xss)) (flatten xss))

def pad [n] (xs: [n]i32) : [1 + n]i32 = [0] ++ xs

module inner = {
  -- With arithmetic, this would be well typed as a recursion that never ends.
  def pad [n] (xs: [n]i32) : [n + 1]i32 = (pad xs : [1 + n]i32) :> [n + 1]i32
}

entry shadowing (xs: []i32) = inner.pad xs
