-- Diffuse heat through an uneven plate, by implicit steps along its rows and its columns in turn.
-- ==
-- random input { 6i32 [768][768]f32 [768][768]f32 } auto output

type equation = {below: f32, diagonal: f32, above: f32, target: f32}

-- Thomas's algorithm needs no pivoting, as the diagonal dominates.
def solve [n] (equations: [n]equation) : [n]f32 =
  let (ratios, values) =
    loop (ratios, values) = (replicate n 0, replicate n 0) for i < n do
      let {below, diagonal, above, target} = equations[i]
      let (ratio, value) = if i == 0 then (0, 0) else (ratios[i - 1], values[i - 1])
      let pivot = diagonal - below * ratio
      in (ratios with [i] = above / pivot, values with [i] = (target - below * value) / pivot)
  in loop values for i in n - 2..n - 3...0 do
       values with [i] = values[i] - ratios[i] * values[i + 1]

def diffuse_line [n] (conductivities: [n]f32) (heat: [n]f32) : [n]f32 =
  let coupling i j = if j < 0 || j >= n then 0 else (conductivities[i] + conductivities[j]) / 2
  in solve (tabulate n (\i ->
       let (before, after) = (coupling i (i - 1), coupling i (i + 1))
       in {below = -before, diagonal = 1 + before + after, above = -after, target = heat[i]}))

def main [h] [w] (steps: i32) (conductivities: [h][w]f32) (heat: [h][w]f32) : [h][w]f32 =
  loop heat for _step < steps do
    let along_rows = map2 diffuse_line conductivities heat
    in transpose (map2 diffuse_line (transpose conductivities) (transpose along_rows))
