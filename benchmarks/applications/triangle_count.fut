-- How many triangles begin at each node of a graph, by intersecting sorted lists of neighbours.
-- ==
-- random input { [60000][24]u8 } auto output

type~ graph = {offsets: []i64, targets: []i64}

-- Each node links to later nodes at rising distances, so its list is sorted and has no repeats.
def build [n] [d] (gaps: [n][d]u8) : graph =
  let later node row = map (+ node) (scan (+) 0 (map (\gap -> 1 + i64.u8 gap % 8) row))
  let edges =
    map2 (\node row -> zip3 (replicate d node) (later node row) row) (iota n) gaps
    |> flatten
    |> filter (\(_, target, chance) -> target < n && chance < 160)
  let degrees = hist (+) 0 n (map (.0) edges) (map (const 1) edges)
  in {offsets = [0] ++ scan (+) 0 degrees, targets = map (.1) edges}

def neighbours (graph: graph) (node: i64) : []i64 =
  graph.targets[graph.offsets[node]:graph.offsets[node + 1]]

def count_common [n] [m] (xs: [n]i64) (ys: [m]i64) : i32 =
  let (_, _, common) =
    loop (i, j, common) = (0, 0, 0) while i < n && j < m do
      if xs[i] < ys[j] then (i + 1, j, common)
      else if xs[i] > ys[j] then (i, j + 1, common)
      else (i + 1, j + 1, common + 1)
  in common

def main [n] (gaps: [n][]u8) : [n]i32 =
  let graph = build gaps
  in tabulate n (\node ->
       let near = neighbours graph node
       in i32.sum (map (\other -> count_common near (neighbours graph other)) near))
