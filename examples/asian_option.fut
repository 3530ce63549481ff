-- Prices an Asian call option, which pays on a stock's average price, by simulating many paths.
-- Takes a seed and the number of paths. Gives the price, its standard error, and the payoff that
-- only one path in twenty exceeds.
--
--     raido multicore examples/asian_option.fut && echo 1i64 1000000i64 | examples/asian_option
-- ==
-- entry: agrees_with_formula
-- input { 1i64 100000i64 } output { true }

import "/raido/random"
import "/raido/stats"

def spot : f64 = 100
def strike : f64 = 100
def rate : f64 = 0.05
def volatility : f64 = 0.2

-- The discounted payoff of one path through a year, with a price at the end of each period.
def payoff (periods: i64) (key: random.key) : f64 =
  let step = 1 / f64.i64 periods
  let move z = (rate - volatility ** 2 / 2) * step + volatility * f64.sqrt step * z
  let logarithms = scan (+) 0 (map move (random.f64.normal key periods))
  let average = spot * f64.sum (map f64.exp logarithms) * step
  in f64.exp (-rate) * f64.max 0 (average - strike)

def simulate (periods: i64) (seed: i64) (paths: i64) : (f64, f64, f64) =
  let payoffs = map (payoff periods) (random.keys (random.key seed) paths)
  let error = stats.f64.standard_deviation payoffs / f64.sqrt (f64.i64 paths)
  in (stats.f64.mean payoffs, error, stats.f64.quantile 0.95 payoffs)

def main = simulate 52

-- With one period this is a European option, for which Black and Scholes give the price.
entry agrees_with_formula seed paths =
  let (price, error, _) = simulate 1 seed paths
  in f64.abs (price - 10.4506) < 4 * error
