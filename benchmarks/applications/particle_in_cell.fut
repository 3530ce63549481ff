-- Move charged particles in a periodic square, depositing their charge on a grid at each step.
-- ==
-- random input { 4i32 128i64 [250000][4]f32 } auto output

type particle = {x: f32, y: f32, speed_x: f32, speed_y: f32}
type corner = {row: i64, column: i64, weight: f32}

def time_step : f32 = 0.25

-- A particle is shared between the four grid points around it.
def corners (side: i64) (particle: particle) : [4]corner =
  let (left, top) = (f32.floor particle.x, f32.floor particle.y)
  let (across, down) = (particle.x - left, particle.y - top)
  let corner i j weight =
    {row = (i64.f32 top + i) % side, column = (i64.f32 left + j) % side, weight}
  in [ corner 0 0 ((1 - down) * (1 - across)), corner 0 1 ((1 - down) * across)
     , corner 1 0 (down * (1 - across)), corner 1 1 (down * across) ]

def deposit [n] (side: i64) (particles: [n]particle) : [side][side]f32 =
  let shares = flatten (map (corners side) particles)
  let charge = f32.i64 (side * side) / f32.i64 n
  in reduce_by_index_2d (replicate side (replicate side 0)) (+) 0
       (map (\share -> (share.row, share.column)) shares)
       (map (\share -> charge * share.weight) shares)

-- The charge is screened, so a few sweeps of relaxation suffice for the potential.
def field [side] (density: [side][side]f32) : [side][side](f32, f32) =
  let at (grid: [side][side]f32) i j = grid[i % side, j % side]
  let relax grid = tabulate_2d side side (\i j ->
    let around = at grid (i - 1) j + at grid (i + 1) j + at grid i (j - 1) + at grid i (j + 1)
    in (density[i, j] + around) / 5)
  let potential = at (iterate 8 relax density)
  in tabulate_2d side side (\i j ->
       ( (potential i (j - 1) - potential i (j + 1)) / 2
       , (potential (i - 1) j - potential (i + 1) j) / 2 ))

def push [side] (forces: [side][side](f32, f32)) (particle: particle) : particle =
  let felt component =
    corners side particle
    |> map (\{row, column, weight} -> weight * component forces[row, column])
    |> f32.sum
  let speed_x = particle.speed_x + time_step * felt (.0)
  let speed_y = particle.speed_y + time_step * felt (.1)
  in {x = particle.x + time_step * speed_x, y = particle.y + time_step * speed_y, speed_x, speed_y}

def main (steps: i32) (side: i64) (seeds: [][4]f32) : [side][side]f32 =
  let place (seed: [4]f32) =
    { x = seed[0] * f32.i64 side, y = seed[1] * f32.i64 side
    , speed_x = seed[2] - 0.5, speed_y = seed[3] - 0.5 }
  let advance particles = map (push (field (deposit side particles))) particles
  in deposit side (iterate steps advance (map place seeds))
