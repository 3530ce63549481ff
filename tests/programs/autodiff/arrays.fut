-- Gradients of array code against closed forms. Each is given forwards, then backwards.

def both [n] (f: [n]f64 -> f64) (xs: [n]f64) =
  [tabulate n (\i -> jvp f xs (tabulate n (\j -> f64.bool (i == j)))), vjp f xs 1]

-- Element `i` counts `10 ** i` times, so that a gradient shows where each element went.
def weigh (xs: []f64) = f64.sum (map2 (\i x -> 10 ** f64.i64 i * x) (indices xs) xs)

-- ==
-- entry: maps
-- input { [1.0, 2.0, 3.0] } output { [[2.0, 4.0, 6.0], [2.0, 4.0, 6.0]] }
entry maps (xs: []f64) = both (map (** 2) >-> f64.sum) xs

-- ==
-- entry: free_variables
-- input { [1.0, 2.0, 3.0] } output { [[7.0, 1.0, 1.0], [7.0, 1.0, 1.0]] }
entry free_variables (xs: []f64) = both (\xs -> f64.sum (map (* xs[0]) xs)) xs

-- ==
-- entry: product
-- input { [2.0, 3.0, 4.0] } output { [[12.0, 8.0, 6.0], [12.0, 8.0, 6.0]] }
-- input { [2.0, 0.0, 4.0] } output { [[0.0, 8.0, 0.0], [0.0, 8.0, 0.0]] }
entry product (xs: []f64) = both f64.product xs

-- ==
-- entry: maximum
-- input { [2.0, 9.0, 4.0] } output { [[0.0, 1.0, 0.0], [0.0, 1.0, 0.0]] }
entry maximum (xs: []f64) = both f64.maximum xs

-- This is the product of each `1 + x`, less one.
-- ==
-- entry: any_operator
-- input { [1.0, 2.0, 3.0] } output { [[12.0, 8.0, 6.0], [12.0, 8.0, 6.0]] }
entry any_operator (xs: []f64) = both (reduce (\a b -> a + b + a * b) 0) xs

-- ==
-- entry: sum_scan
-- input { [1.0, 2.0, 3.0] } output { [[111.0, 110.0, 100.0], [111.0, 110.0, 100.0]] }
entry sum_scan (xs: []f64) = both (scan (+) 0 >-> weigh) xs

-- ==
-- entry: product_scan
-- input { [1.0, 2.0, 3.0] } output { [[621.0, 310.0, 200.0], [621.0, 310.0, 200.0]] }
entry product_scan (xs: []f64) = both (scan (*) 1 >-> weigh) xs

-- ==
-- entry: sum_histogram
-- input { [2.0, 3.0, 4.0, 5.0] } output { [[10.0, 1.0, 10.0, 0.0], [10.0, 1.0, 10.0, 0.0]] }
entry sum_histogram (xs: [4]f64) = both (hist (+) 0 2 [1, 0, 1, 9] >-> weigh) xs

-- ==
-- entry: product_histogram
-- input { [2.0, 3.0, 4.0] } output { [[40.0, 1.0, 20.0], [40.0, 1.0, 20.0]] }
entry product_histogram (xs: [3]f64) = both (hist (*) 1 2 [1, 0, 1] >-> weigh) xs

-- ==
-- entry: maximum_histogram
-- input { [2.0, 3.0, 4.0] } output { [[0.0, 1.0, 10.0], [0.0, 1.0, 10.0]] }
entry maximum_histogram (xs: [3]f64) = both (hist f64.max 0 2 [1, 0, 1] >-> weigh) xs

-- ==
-- entry: scattering
-- input { [2.0, 3.0, 4.0] } output { [[101.0, 10.0, 0.0], [101.0, 10.0, 0.0]] }
entry scattering (xs: [3]f64) = both (\xs -> weigh (scatter (copy xs) [2, -1, 7] xs)) xs

-- ==
-- entry: filtering
-- input { [2.0, -3.0, 4.0] } output { [[1.0, 0.0, 10.0], [1.0, 0.0, 10.0]] }
entry filtering (xs: []f64) = both (\xs -> weigh (filter (> 0) xs)) xs

-- ==
-- entry: updating
-- input { [2.0, 3.0, 4.0] } output { [[41.0, 0.0, 120.0], [41.0, 0.0, 120.0]] }
entry updating (xs: []f64) = both (\xs -> weigh (copy xs with [1] = xs[0] * xs[2])) xs

-- ==
-- entry: gathering
-- input { [2.0, 3.0, 4.0] } output { [[1010.0, 0.0, 101.0], [1010.0, 0.0, 101.0]] }
entry gathering (xs: []f64) = both (\xs -> weigh (map (\i -> xs[i]) [2, 0, 2, 0])) xs

-- ==
-- entry: views
-- input { [1.0, 2.0] } output { [[110.0, 1.0], [110.0, 1.0]] }
entry views (xs: []f64) = both (\xs -> weigh (reverse xs ++ xs[:1])) xs

-- The square of the sum, as the sum of an outer product.
-- ==
-- entry: nested_maps
-- input { [1.0, 2.0] } output { [[6.0, 6.0], [6.0, 6.0]] }
entry nested_maps (xs: []f64) =
  both (\xs -> f64.sum (flatten (transpose (map (\x -> map (* x) xs) xs)))) xs

-- ==
-- entry: loop_in_place
-- input { [2.0, 3.0, 4.0] } output { [[12.0, 8.0, 6.0], [12.0, 8.0, 6.0]] }
entry loop_in_place [n] (xs: [n]f64) =
  both (\xs -> last (loop ys = copy xs for i in 1..<n do ys with [i] = ys[i] * ys[i - 1])) xs

-- A column of the Hessian of the product.
-- ==
-- entry: hessian
-- input { [2.0, 3.0, 4.0] } output { [0.0, 4.0, 3.0] }
entry hessian (xs: [3]f64) = jvp (\xs -> vjp f64.product xs 1) xs [1, 0, 0]
