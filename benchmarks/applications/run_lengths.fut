-- Encode a quantised signal as runs, absorb the shortest runs, and decode it again.
-- ==
-- random input { [3000000]i8 } auto output

type run = {value: u8, count: i64}

-- The signal is a random walk, so its runs vary widely in length.
def quantised_walk [n] (moves: [n]i8) : [n]u8 =
  map i32.i8 moves |> scan (+) 0 |> map (\height -> u8.i32 (height >> 9))

def encode [n] (signal: [n]u8) : []run =
  let ends = filter (\i -> i == n - 1 || signal[i] != signal[i + 1]) (iota n)
  let run i end = {value = signal[end], count = if i == 0 then end + 1 else end - ends[i - 1]}
  in map2 run (indices ends) ends

-- A run of one sample takes the value of the run before it.
def absorb_glitches [m] (runs: [m]run) : [m]run =
  tabulate m (\i ->
    if i > 0 && runs[i].count == 1 then runs[i] with value = runs[i - 1].value else runs[i])

def decode [m] (runs: [m]run) : []u8 =
  let counts = map (.count) runs
  let starts = map2 (-) (scan (+) 0 counts) counts
  let owners = scan i64.max 0 (scatter (replicate (i64.sum counts) 0) starts (iota m))
  in map (\owner -> runs[owner].value) owners

def main (moves: []i8) : (i64, []u8) =
  let runs = encode (quantised_walk moves)
  in (length runs, decode (absorb_glitches runs))
