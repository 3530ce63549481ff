-- # Where Newton's method goes
--
-- This page was made from [newton.fut](newton.fut) by `raido literate newton.fut`.
--
-- The equation *zⁿ* = 1 has *n* solutions, evenly spaced around the unit circle. Newton's method
-- finds one by improving a guess, again and again. In polar form, its step is short:

type point = {x: f64, y: f64}

def step (n: f64) ({x, y}: point) : point =
  let radius = f64.hypot x y ** (1 - n)
  let angle = f64.atan2 y x * (1 - n)
  in { x = ((n - 1) * x + radius * f64.cos angle) / n
     , y = ((n - 1) * y + radius * f64.sin angle) / n
     }

-- We stop when the guess no longer moves, and say which solution it has reached.

def solve (n: f64) (guess: point) : {root: i64, steps: i64} =
  let (z, _, steps) =
    loop (z, moved, steps) = (guess, 1, 0) while moved > 1e-3 && steps < 60 do
      let next = step n z
      in (next, f64.hypot (next.x - z.x) (next.y - z.y), steps + 1)
  let turns = f64.atan2 z.y z.x / (2 * f64.pi)
  in {root = i64.f64 (f64.round (turns * n)) % i64.f64 n, steps}

-- Guesses that are close together need not end in the same place.

-- > solve 5 {x = 0.70, y = 0.48}

-- > solve 5 {x = 0.70, y = 0.52}

-- So let us try every point of the plane. Each solution has a colour, which is darker where the
-- method takes longer.

def solve_all (n: f64) (height: i64) (width: i64) =
  let place i size = (f64.i64 (2 * i + 1 - size) / f64.i64 height) * 1.2
  in tabulate_2d height width (\i j -> solve n {x = place j width, y = place i height})

def palette : [5][3]f64 =
  [[255, 196, 61], [239, 71, 111], [155, 93, 229], [17, 168, 228], [6, 214, 160]]

def colour {root: i64, steps: i64} : u32 =
  let light = f64.min 1 (1.25 * 0.93 ** f64.i64 steps)
  in foldl (\pixel part -> pixel << 8 | u32.f64 (part * light)) 0xff palette[root % 5]

def basins (n: f64) = map (map colour) (solve_all n 320 720)

-- > :brief :img basins 5;
-- file: basins.png

-- The more solutions there are, the longer it takes to choose. Here is the percentage of guesses
-- that have arrived after each number of steps.

def arrived (n: f64) =
  let steps = map (.steps) (flatten (solve_all n 100 100))
  let counts = hist (+) 0 50 steps (map (const 0.01f64) steps)
  in (iota 50, scan (+) 0 counts)

-- > :brief :plot2d {cubic = arrived 3, quintic = arrived 5, octic = arrived 8};
-- size: (720, 300)
-- file: arrived.svg
