-- The likeliest path of hidden states behind each of many sequences, by Viterbi's algorithm.
-- ==
-- random input { [32][32]u8 [32][256]u8 [256][200]u8 } auto output

-- Costs are negated logarithms of probabilities in fixed point, so sums and ties are exact.
type model [s] = {moves: [s][s]i32, emissions: [s][256]i32}

def cheapest [s] (costs: [s]i32) : (i32, i64) =
  let better (a, i) (b, j) = if a < b || (a == b && i < j) then (a, i) else (b, j)
  in reduce_comm better (i32.highest, s) (zip costs (iota s))

def advance [s] (model: model [s]) (costs: [s]i32) (symbol: u8) : ([s]i32, [s]i64) =
  let arrive moves_in (emissions: [256]i32) =
    let (cost, origin) = cheapest (map2 (+) costs moves_in)
    in (cost + emissions[i64.u8 symbol], origin)
  in unzip (map2 arrive (transpose model.moves) model.emissions)

def decode [s] [n] (model: model [s]) (symbols: [n]u8) : (i32, [n]i64) =
  let (costs, origins) =
    loop (costs, origins) = (replicate s 0, replicate n (replicate s 0)) for time < n do
      let (costs, came_from) = advance model costs symbols[time]
      in (costs, origins with [time] = came_from)
  let (cost, final) = cheapest costs
  let (path, _) =
    loop (path, state) = (replicate n 0, final) for time in reverse (iota n) do
      (path with [time] = state, origins[time, state])
  in (cost, path)

def main [s] (moves: [s][s]u8) (emissions: [s][256]u8) (sequences: [][]u8) =
  let model = {moves = map (map i32.u8) moves, emissions = map (map i32.u8) emissions}
  in unzip (map (decode model) sequences)
