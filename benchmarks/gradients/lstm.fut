-- Squared error of a long short-term memory that predicts the next element of a sequence.
-- ==
-- entry: objective gradient
-- random input { [4][64][64]f32 [4][64][64]f32 [4][64]f32 [1000][64]f32 } auto output

type weights [d] = ([4][d][d]f32, [4][d][d]f32, [4][d]f32)

def sigmoid (x: f32) : f32 = 1 / (1 + f32.exp (-x))

def mean_product [d] (xs: [d]f32) (ys: [d]f32) : f32 = f32.sum (map2 (*) xs ys) / f32.i64 d

def step [d] ((from_input, from_hidden, biases): weights [d]) input hidden (cell: [d]f32) =
  let gate g =
    map3 (\w u bias -> mean_product w input + mean_product u hidden + bias)
         from_input[g]
         from_hidden[g]
         biases[g]
  let kept = map2 (*) (map sigmoid (gate 0)) cell
  let added = map2 (*) (map sigmoid (gate 1)) (map f32.tanh (gate 2))
  let cell = map2 (+) kept added
  in (map2 (*) (map sigmoid (gate 3)) (map f32.tanh cell), cell)

def error [n] [d] (sequence: [n][d]f32) (weights: weights [d]) : f32 =
  let (_, _, total) =
    loop (hidden, cell, total) = (replicate d 0, replicate d 0, 0) for t < n - 1 do
      let (hidden, cell) = step weights sequence[t] hidden cell
      let misses = map2 (-) hidden sequence[t + 1]
      in (hidden, cell, total + mean_product misses misses)
  in total

entry objective from_input from_hidden biases sequence = error sequence (from_input, from_hidden, biases)

entry gradient from_input from_hidden biases sequence =
  vjp (error sequence) (from_input, from_hidden, biases) 1
