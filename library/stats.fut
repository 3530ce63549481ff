-- | Means, spreads and quantiles, in `stats.f32` and `stats.f64`.
--
-- Sums are taken in blocks and of deviations from the mean, so neither a long array nor a large
-- offset spoils them. A NaN among the numbers gives NaN, and so do too few numbers.

import "internal/basics"
import "sort"

local module statistics (T: float) (S: {val sort [n] : [n]T.t -> *[n]T.t}) = {
  local type t = T.t

  -- | A running total that has grown large would round small terms away.
  local def sum_of (n: i64) (term: i64 -> t) : t =
    let block = 1024
    let whole = n / block
    let part start count = T.sum (tabulate count (\i -> term (start + i)))
    in T.sum (tabulate whole (\number -> part (number * block) block))
       T.+ part (whole * block) (n % block)

  -- | One less than `n`, or NaN if that leaves nothing to estimate a spread from.
  local def freedom (n: i64) : t = if n < 2 then T.nan else T.i64 (n - 1)

  -- | The arithmetic mean. A second pass corrects the first one's rounding.
  --
  -- >>> stats.f64.mean [1, 2, 6]
  -- 3
  def mean [n] (xs: [n]t) : t =
    let rough = sum_of n (at xs) T./ T.i64 n
    let corrected = T.(rough + sum_of n (\i -> at xs i - rough) / i64 n)
    -- Finite numbers have a finite mean, even where their sum overflows.
    in if n > 0 && T.(isinf corrected || isnan corrected) then sum_of n (\i -> T.(at xs i / i64 n))
       else corrected

  -- | The sample covariance, which divides by `n - 1`.
  --
  -- >>> stats.f64.covariance [1, 2, 3] [2, 4, 6]
  -- 2
  def covariance [n] (xs: [n]t) (ys: [n]t) : t =
    let (x, y) = (mean xs, mean ys)
    in T.(sum_of n (\i -> (at xs i - x) * (at ys i - y)) / freedom n)

  -- | The sample variance, which divides by `n - 1`.
  --
  -- >>> stats.f32.variance [1000001, 1000002, 1000003]
  -- 1
  def variance [n] (xs: [n]t) : t =
    let centre = mean xs
    in T.(sum_of n (\i -> (at xs i - centre) ** i64 2) / freedom n)

  -- | The square root of `variance`.
  --
  -- >>> stats.f64.standard_deviation [2, 4, 6]
  -- 2
  def standard_deviation [n] (xs: [n]t) : t = T.sqrt (variance xs)

  -- | Pearson's correlation.
  --
  -- >>> stats.f64.correlation [1, 2, 3] [6, 4, 2]
  -- -1
  def correlation [n] (xs: [n]t) (ys: [n]t) : t =
    -- The deviations are scaled, so that their squares can neither overflow nor vanish.
    let deviation (zs: [n]t) =
      let centre = mean zs
      let largest = T.maximum (map (\z -> T.(abs (z - centre))) zs)
      in \i -> T.((at zs i - centre) / largest)
    let (x, y) = (deviation xs, deviation ys)
    let products one other = sum_of n (\i -> one i T.* other i)
    let ratio = T.(products x y / sqrt (products x x * products y y))
    in T.(if abs ratio > i64 1 then sgn ratio else ratio)

  -- | The covariance of each pair of variables, where a row holds one variable's `n` samples.
  --
  -- >>> stats.f64.covariance_matrix [[1, 2, 3], [2, 4, 6]]
  -- [[1, 2], [2, 4]]
  def covariance_matrix [d] [n] (variables: [d][n]t) : *[d][d]t =
    let centred = map (\xs -> let centre = mean xs in map (T.- centre) xs) variables
    in map (\xs -> map (\ys -> T.(sum (map2 (*) xs ys) / freedom n)) centred) centred

  -- | For each fraction from 0 to 1, the number that so much of the sample lies below. Between two
  -- of the sample's numbers it is interpolated linearly.
  --
  -- >>> stats.f64.quantiles [0, 0.25, 1] [30, 10, 20]
  -- [10, 15, 30]
  def quantiles [k] [n] (fractions: [k]t) (xs: [n]t) : *[k]t =
    let are_fractions = all (\p -> T.(i64 0 <= p && p <= i64 1)) fractions
    let sorted = S.sort xs
    let quantile fraction =
      let place = fraction T.* T.i64 (n - 1)
      let below = if fraction T.== T.i64 1 then n - 1 else i64.min (n - 1) (T.to_i64 place)
      let (low, high) = (at sorted below, at sorted (i64.min (n - 1) (below + 1)))
      let past = T.(max (i64 0) (place - i64 below))
      -- An infinite neighbour would make the difference NaN.
      in if T.(isinf low || isinf high) then T.(if past == i64 0 then low else low + high)
         else if T.isinf (high T.- low) then T.(low * (i64 1 - past) + high * past)
         else T.(low + (high - low) * past)
    in map (\fraction -> if n == 0 || T.isnan (at sorted (n - 1)) then T.nan else quantile fraction)
           (require "A quantile's fraction is not from 0 to 1." are_fractions fractions)

  -- | One of `quantiles`.
  --
  -- >>> stats.f32.quantile 0.75 [1, 2, 3, 4, 5]
  -- 4
  def quantile [n] (fraction: t) (xs: [n]t) : t = head (quantiles [fraction] xs)

  -- | The middle number, or the mean of the middle two.
  --
  -- >>> stats.f32.median [4, 1, 3, 2]
  -- 2.5
  def median [n] (xs: [n]t) : t = quantile (T.f64 0.5) xs
}

module stats = {
  module f32 = statistics f32 sort.f32
  module f64 = statistics f64 sort.f64
}
