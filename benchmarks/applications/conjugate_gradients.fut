-- Solve a sparse system by conjugate gradients, with a segmented scan for each matrix product.
-- ==
-- random input { 15i32 [60000]u8 [60000]f64 } auto output

type element = {row: i64, column: i64, value: f64}
type matrix [n] [k] = {elements: [k]element, ends: [n]i64}

def reach : i64 = 12

-- Two nodes are coupled if they share a colour and a band. The weight is the same both ways and the
-- diagonal dominates, so the matrix is positive definite.
def band_row [n] (colours: [n]u8) (row: i64) : [2 * reach + 1]element =
  let column i = (row + 37 * (i - reach)) % n
  let weight i =
    let (own, other) = (colours[row], colours[column i])
    in if i != reach && own % 3 == other % 3 then (1 + f64.u8 (own ^ other)) / 256 else 0
  let weights = tabulate (2 * reach + 1) weight
  let diagonal = 0.1 + f64.sum weights
  in tabulate (2 * reach + 1) (\i ->
       {row, column = column i, value = if i == reach then diagonal else -weights[i]})

def assemble [n] (colours: [n]u8) : ?[k].matrix [n] [k] =
  let elements = tabulate n (band_row colours) |> flatten |> filter ((.value) >-> (!= 0))
  let lengths = hist (+) 0 n (map (.row) elements) (map (const 1) elements)
  in {elements, ends = scan (+) 0 lengths}

def segmented_sums [k] (starts: [k]bool) (xs: [k]f64) : [k]f64 =
  let step (a_starts, a) (b_starts, b) = (a_starts || b_starts, if b_starts then b else a + b)
  in map (.1) (scan step (false, 0) (zip starts xs))

def multiply [n] [k] ({elements, ends}: matrix [n] [k]) (xs: [n]f64) : [n]f64 =
  let starts = map2 (\element before -> element.row != before.row) elements (rotate (-1) elements)
  let sums = segmented_sums starts (map (\element -> element.value * xs[element.column]) elements)
  in map (\end -> sums[end - 1]) ends

def dot [n] (xs: [n]f64) (ys: [n]f64) : f64 = f64.sum (map2 (*) xs ys)
def add_scaled [n] (xs: [n]f64) (factor: f64) (ys: [n]f64) = map2 (\x y -> x + factor * y) xs ys

def main [n] (steps: i32) (colours: [n]u8) (target: [n]f64) : [n]f64 =
  let matrix = assemble colours
  let (solution, _, _, _) =
    loop (solution, residual, direction, error) = (replicate n 0, target, target, dot target target)
    for _step < steps do
      let image = multiply matrix direction
      let distance = error / dot direction image
      let residual = add_scaled residual (-distance) image
      let new_error = dot residual residual
      let new_direction = add_scaled residual (new_error / error) direction
      in (add_scaled solution distance direction, residual, new_direction, new_error)
  in solution
