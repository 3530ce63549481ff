-- Log-likelihood of points under a Gaussian mixture with full precision factors.
-- ==
-- entry: objective gradient
-- random input { [25]f64 [25][32]f64 [25][32][32]f64 [4000][32]f64 } auto output

def log_sum_exp [k] (terms: [k]f64) : f64 =
  let greatest = f64.maximum terms
  in greatest + f64.log (f64.sum (map (\term -> f64.exp (term - greatest)) terms))

def log_density [d] (point: [d]f64) (weight: f64) (mean: [d]f64) (factor: [d][d]f64) : f64 =
  let offset = map2 (-) point mean
  let whitened = map (\row -> f64.sum (map2 (*) row offset)) factor
  in weight - 0.5 * f64.sum (map (\x -> x * x) whitened)

def likelihood [n] [k] [d] (points: [n][d]f64) (weights: [k]f64, means: [k][d]f64, factors: [k][d][d]f64) =
  f64.sum (map (\point -> log_sum_exp (map3 (log_density point) weights means factors)) points)

entry objective weights means factors points = likelihood points (weights, means, factors)

entry gradient weights means factors points = vjp (likelihood points) (weights, means, factors) 1
