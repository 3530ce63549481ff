-- The most valuable choice of items that fits a knapsack, by a table with a row for each item.
-- ==
-- random input { 60000i64 [1000]u16 [1000]u16 } auto output

type item = {weight: i64, value: i32}

-- For each amount of room, this gives the best value and whether that takes the new item.
def consider [c] (best: [c]i32) (item: item) : [c](i32, bool) =
  tabulate c (\room ->
    let with_item = if item.weight <= room then best[room - item.weight] + item.value else 0
    in if with_item > best[room] then (with_item, true) else (best[room], false))

def trace_back [n] [c] (items: [n]item) (taken: [n][c]bool) : [n]bool =
  let (chosen, _) =
    loop (chosen, room) = (replicate n false, c - 1) for i in reverse (iota n) do
      if taken[i, room] then (chosen with [i] = true, room - items[i].weight) else (chosen, room)
  in chosen

def main [n] (capacity: i64) (weights: [n]u16) (values: [n]u16) : (i32, [n]bool) =
  let item weight value = {weight = 1 + i64.u16 weight % 500, value = i32.u16 value}
  let items = map2 item weights values
  let rooms = capacity + 1
  let (best, taken) =
    loop (best, taken) = (replicate rooms 0, replicate n (replicate rooms false)) for i < n do
      let (best, takes) = unzip (consider best items[i])
      in (best, taken with [i] = takes)
  in (best[capacity], trace_back items taken)
