-- Fits a parabola to noisy samples by least squares, and finds how sure the fit is by the
-- bootstrap: it fits again to many samples drawn from the first. Takes the number of points and of
-- refits. Gives the coefficients, and a 95% confidence interval for each.
--
--     raido multicore examples/regression.fut && echo 500i64 10000i64 | examples/regression
-- ==
-- entry: finds_the_truth
-- input { 200i64 300i64 } output { true }

import "/raido/linalg"
import "/raido/random"
import "/raido/stats"

def truth : [3]f64 = [1, -2, 0.5]

def powers (x: f64) : [3]f64 = [1, x, x * x]

def fit [n] (points: [n](f64, f64)) : [3]f64 =
  let (xs, ys) = unzip points
  in linalg.f64.least_squares (map powers xs) ys

def resample [n] 't (xs: [n]t) (key: random.key) : [n]t =
  map (\i -> xs[i]) (random.i64.uniform key (0, n - 1) n)

def main (n: i64) (refits: i64) : ([3]f64, [3][2]f64) =
  let keys = random.keys (random.key 1) 3
  let xs = map (* 4) (random.f64.uniform keys[0] n)
  let measure x noise = linalg.f64.dot truth (powers x) + 0.1 * noise
  let points = zip xs (map2 measure xs (random.f64.normal keys[1] n))
  let others = map (resample points >-> fit) (random.keys keys[2] refits)
  in (fit points, map (stats.f64.quantiles [0.025, 0.975]) (transpose others))

-- A 95% interval is four standard errors wide, which the truth is all but sure to be within.
entry finds_the_truth n refits =
  let (coefficients, intervals) = main n refits
  let is_near exact found (interval: [2]f64) =
    let width = interval[1] - interval[0]
    in f64.abs (found - exact) < width && width < 0.15
  in and (map3 is_near truth coefficients intervals)
