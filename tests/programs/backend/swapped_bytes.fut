-- Each lane swaps two bytes of its own row, so both loads must come before either store.
-- ==
-- input { [1u8, 20, 40, 60, 80] [0u8, 1, 2, 3] [3i64, 0, 2] }
-- output { [[2u8, 4, 3, 1], [21u8, 23, 22, 20], [41u8, 43, 42, 40], [61u8, 63, 62, 60],
--           [81u8, 83, 82, 80]] }

def main [m] (starts: []u8) (steps: [m]u8) (places: []i64) : [][m]u8 =
  let shuffled start =
    loop row = map (+ start) steps
    for i in indices places do
      let (first, second) = (row[i % m], row[places[i] % m])
      let row[places[i] % m] = first
      in row with [i % m] = second
  in map shuffled starts
