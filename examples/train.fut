-- Fits a network with one hidden layer to a sine wave, by gradient descent with momentum.
-- Takes the number of hidden units and of steps, and gives the error before and after.
--
--     raido multicore examples/train.fut && echo 16i64 2000 | examples/train
-- ==
-- entry: learns
-- input { 16i64 2000 } output { true }

type unit = {weight: f64, bias: f64, output: f64}

def predict (network: []unit) (x: f64) : f64 =
  f64.sum (map (\u -> u.output * f64.tanh (u.weight * x + u.bias)) network)

def samples : []f64 = tabulate 64 (\i -> f64.i64 i / 10.5 - 3)

def error (network: []unit) : f64 =
  f64.sum (map (\x -> (predict network x - f64.sin x) ** 2) samples) / f64.i64 (length samples)

def plus_scaled (factor: f64) (a: unit) (b: unit) : unit =
  { weight = a.weight + factor * b.weight
  , bias = a.bias + factor * b.bias
  , output = a.output + factor * b.output
  }

def main (units: i64) (steps: i32) : (f64, f64) =
  let start =
    tabulate units (\i -> {weight = f64.cos (f64.i64 i), bias = f64.sin (f64.i64 (3 * i)), output = 0})
  let at_rest = replicate units {weight = 0, bias = 0, output = 0}
  let (trained, _) =
    loop (network, velocity) = (start, at_rest) for _ < steps do
      let velocity = map2 (plus_scaled 0.9) (vjp error network 1) velocity
      in (map2 (plus_scaled (-0.02)) network velocity, velocity)
  in (error start, error trained)

entry learns units steps = let (before, after) = main units steps in after < before / 100
