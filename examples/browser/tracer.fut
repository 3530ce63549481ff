-- The scene of ../spheres.fut, seen from a camera that circles it. main.js draws it on a canvas.

import "../spheres"

def cross (a: vector) (b: vector) =
  vector (a.y * b.z - a.z * b.y) (a.z * b.x - a.x * b.z) (a.x * b.y - a.y * b.x)

-- The bytes are red, green, blue and opacity, as a canvas has them.
def packed (colour: vector) : u32 =
  let byte level = u32.f32 (255 * f32.sqrt (f32.min 1 (f32.max 0 level)))
  in byte colour.x | byte colour.y << 8 | byte colour.z << 16 | 255 << 24

-- | Each pixel is the mean of `side` by `side` rays. The angles are in radians.
entry frame (width: i64)
            (height: i64)
            (side: i64)
            (turn: f32)
            (tilt: f32)
            (distance: f32) : [height][width]u32 =
  let forward = vector (f32.sin turn * f32.cos tilt) (-f32.sin tilt) (f32.cos turn * f32.cos tilt)
  let right = unit (cross (vector 0 1 0) forward)
  let up = cross forward right
  let origin = vector 0 0.9 0 -^ distance *^ forward
  let samples = f32.i64 side
  let offset pixel sample size = f32.i64 pixel + (f32.i64 sample + 0.5) / samples - f32.i64 size / 2
  in tabulate_2d height width \row column ->
       let black = vector 0 0 0
       let sum =
         loop sum = black
         for down < side do
           loop sum for across < side do
             let x = offset column across width / f32.i64 width
             let y = offset row down height / f32.i64 width
             in sum +^ trace_ray {origin, direction = unit (forward +^ x *^ right -^ y *^ up)}
       in packed (1 / samples ** 2 *^ sum)
