-- A recurrent layer in which each channel has a state of its own. The state goes through `tanh` at
-- each step, so no parallel scan can compute it, and a framework must loop over time.
-- ==
-- entry: recur
-- input { [2f32] [[[0.5f32], [0f32]]] }
-- output { [[[0.46211716f32], [0.72789441f32]]] }

-- | The states of each sequence in a batch, at each time and in each channel.
entry recur [batch] [time] [channels]
            (memory: [channels]f32)
            (inputs: [batch][time][channels]f32) : [batch][time][channels]f32 =
  let states (kept: f32) (xs: [time]f32) =
    let (history, _) =
      loop (history, state) = (replicate time 0, 0)
      for t < time do
        let next = f32.tanh (kept * state + xs[t])
        in (history with [t] = next, next)
    in history
  in map (transpose >-> map2 states memory >-> transpose) inputs
