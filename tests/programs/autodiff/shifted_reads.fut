-- The adjoint of a stencil or a convolution is a stencil too, and needs no accumulator.
-- ==
-- entry: stencil
-- input { [1.0, 2.0, 4.0, 8.0] } output { [2.0, 5.0, 5.0, 3.0] }
-- input { [1.0, 2.0] } output { [0.0, 0.0] }
-- structure { Accumulate 0 }

entry stencil [n] (xs: [n]f64) =
  vjp (\xs -> f64.sum (tabulate (n - 2) (\i -> xs[i] * xs[i + 1] + 3 * xs[i + 2]))) xs 1

-- ==
-- entry: convolution
-- input { [1.0, 10.0] [[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]] }
-- output { [[0.0, 1.0, 12.0, 20.0], [3.0, 34.0, 45.0, 50.0]] }

entry convolution [k] [h] [w] (weights: [k]f64) (image: [h][w]f64) =
  let blur (image: [h][w]f64) =
    tabulate_2d h (w - k + 1) (\y x -> f64.sum (tabulate k (\j -> weights[j] * image[y, x + j])))
  in vjp blur image (tabulate_2d h (w - k + 1) (\y x -> f64.i64 (3 * y + x)))
