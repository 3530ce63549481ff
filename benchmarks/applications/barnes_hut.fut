-- The pull of gravity on bodies in a square, by a Barnes-Hut walk of a complete quadtree.
-- ==
-- random input { [30000]f32 [30000]f32 [30000]f32 } auto output

type vector = {x: f32, y: f32}
type cell = {mass: f32, moment: vector}

def depth : i64 = 7
def zero : vector = {x = 0, y = 0}
def add (a: vector) (b: vector) : vector = {x = a.x + b.x, y = a.y + b.y}
def scale (factor: f32) (v: vector) : vector = {x = factor * v.x, y = factor * v.y}

def empty : cell = {mass = 0, moment = zero}
def merge (a: cell) (b: cell) : cell = {mass = a.mass + b.mass, moment = add a.moment b.moment}

-- The levels lie one after another from the root down, each row by row.
def level_start (level: i64) : i64 = ((1 << (2 * level)) - 1) / 3
def index (level: i64) (row: i64) (column: i64) : i64 = level_start level + (row << level) + column

def locate (level: i64) (position: vector) : (i64, i64) =
  let along coordinate = i64.min ((1 << level) - 1) (i64.f32 (coordinate * f32.i64 (1 << level)))
  in (along position.y, along position.x)

def build [n] (positions: [n]vector) (masses: [n]f32) : []cell =
  let homes = map (locate depth >-> uncurry (index depth)) positions
  let bodies = map2 (\position mass -> {mass, moment = scale mass position}) positions masses
  let leaves = hist merge empty (level_start (depth + 1)) homes bodies
  in loop tree = leaves for level in reverse (iota depth) do
       let parents = tabulate_2d (1 << level) (1 << level) (\row column ->
         let child i = tree[index (level + 1) (2 * row + i / 2) (2 * column + i % 2)]
         in reduce merge empty (tabulate 4 child))
       in tree with [level_start level:level_start (level + 1)] = flatten parents

def pull (position: vector) (cell: cell) : vector =
  let offset = add (scale (1 / cell.mass) cell.moment) (scale (-1) position)
  let softened = offset.x * offset.x + offset.y * offset.y + 0.0001
  in scale (cell.mass / (softened * f32.sqrt softened)) offset

-- A cell is opened if it holds the body or touches the cell that does.
def walk (tree: []cell) (position: vector) : vector =
  let (_, _, total) =
    loop (stack, height, total) = (replicate (3 * depth + 1) (0, 0, 0), 1, zero) while height > 0 do
      let (level, row, column) = stack[height - 1]
      let cell = tree[index level row column]
      let (own_row, own_column) = locate level position
      let near = i64.abs (row - own_row) <= 1 && i64.abs (column - own_column) <= 1
      in if cell.mass == 0 then (stack, height - 1, total)
         else if level == depth || !near then (stack, height - 1, add total (pull position cell))
         else let children = tabulate 4 (\i -> (level + 1, 2 * row + i / 2, 2 * column + i % 2))
              in (stack with [height - 1:height + 3] = children, height + 3, total)
  in total

def main [n] (xs: [n]f32) (ys: [n]f32) (masses: [n]f32) : ([n]f32, [n]f32) =
  let positions = map2 (\x y -> {x, y}) xs ys
  let pulls = map (walk (build positions masses)) positions
  in (map (.x) pulls, map (.y) pulls)
