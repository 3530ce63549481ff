-- Label each node of a graph with the least node of its component, by hooking and pointer jumping.
-- ==
-- random input { 800000i64 [800000]u32 [800000]u32 } auto output

type edge = (i64, i64)

def jump_to_roots [n] (parents: *[n]i64) : *[n]i64 =
  let (roots, _) =
    loop (parents, moved) = (parents, true) while moved do
      let grandparents = map (\parent -> parents[parent]) parents
      in (grandparents, or (map2 (!=) parents grandparents))
  in roots

-- A root only ever hangs from a lesser one, so no cycle can form.
def hook [n] (roots: *[n]i64) (edges: []edge) : *[n]i64 =
  let (greater, lesser) = unzip (map (\(a, b) -> (i64.max a b, i64.min a b)) edges)
  in reduce_by_index roots i64.min i64.highest greater lesser

def contract (roots: []i64) (edges: []edge) : *[]edge =
  copy (filter (\(a, b) -> a != b) (map (\(a, b) -> (roots[a], roots[b])) edges))

def main [m] (nodes: i64) (sources: [m]u32) (targets: [m]u32) : [nodes]i64 =
  let edges = map2 (\a b -> (i64.u32 a % nodes, i64.u32 b % nodes)) sources targets
  let (roots, _) =
    loop (roots, edges) = (iota nodes, edges) while !(null edges) do
      let roots = jump_to_roots (hook roots edges)
      in (roots, contract roots edges)
  in roots
