-- The positions of the best scores in each row, best first, by keeping a small binary heap.
-- ==
-- random input { 32i64 [4000][2000]f32 } auto output

type candidate = {score: f32, position: i64}

def worse (a: candidate) (b: candidate) : bool =
  a.score < b.score || (a.score == b.score && a.position > b.position)

-- The worst candidate is at the root, and only the first `size` slots belong to the heap.
def replace_root [k] (heap: *[k]candidate) (size: i64) (new: candidate) : *[k]candidate =
  let (heap, hole, _) =
    loop (heap, hole, sinking) = (heap, 0, true) while sinking && 2 * hole + 1 < size do
      let left = 2 * hole + 1
      let child = if left + 1 < size && worse heap[left + 1] heap[left] then left + 1 else left
      let rising = heap[child]
      in if worse rising new then (heap with [hole] = rising, child, true) else (heap, hole, false)
  in heap with [hole] = new

def sort_heap [k] (heap: *[k]candidate) : *[k]candidate =
  loop heap for size in k - 1..k - 2..>0 do
    let (worst, final) = (heap[0], heap[size])
    in replace_root (heap with [size] = worst) size final

def best [n] (k: i64) (scores: [n]f32) : [k]i64 =
  let heap =
    loop heap = replicate k {score = f32.lowest, position = -1} for position < n do
      let new = {score = scores[position], position}
      in if worse heap[0] new then replace_root heap k new else heap
  in map (.position) (sort_heap heap)

def main [m] (k: i64) (scores: [m][]f32) : [m][k]i64 = map (best k) scores
