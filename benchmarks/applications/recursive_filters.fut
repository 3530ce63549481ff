-- Pass each channel of a recording through a cascade of low-pass sections, forwards then backwards.
-- ==
-- random input { [4]f32 [64][40000]f32 } auto output

type section = {gain: f32, first_feedback: f32, second_feedback: f32}

-- This is a Butterworth section of the second order; `cutoff` is a fraction of the sampling rate.
def low_pass (cutoff: f32) : section =
  let warped = f32.tan (f32.pi * cutoff)
  let (squared, damping) = (warped * warped, f32.sqrt 2 * warped)
  let total = 1 + damping + squared
  in { gain = squared / total
     , first_feedback = 2 * (squared - 1) / total
     , second_feedback = (1 - damping + squared) / total }

def apply [n] (signal: [n]f32) (section: section) : [n]f32 =
  let (output, _, _) =
    loop (output, next, later) = (replicate n 0, 0, 0) for i < n do
      let input = section.gain * signal[i]
      let sample = input + next
      in ( output with [i] = sample
         , 2 * input - section.first_feedback * sample + later
         , input - section.second_feedback * sample )
  in output

-- The backward pass cancels the delay that the forward pass brings.
def zero_phase [n] (sections: []section) (signal: [n]f32) : [n]f32 =
  let cascade samples = foldl apply samples sections
  in signal |> cascade |> reverse |> cascade |> reverse

def main [c] [n] (tunings: []f32) (channels: [c][n]f32) : [c][n]f32 =
  let sections = map (\tuning -> low_pass (0.05 + 0.2 * tuning)) tunings
  in map (zero_phase sections) channels
