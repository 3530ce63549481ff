-- A ray tracer that draws in the terminal: mirrored spheres on a chequered floor.
--
--     raido multicore spheres.fut
--     echo 78i64 28i64 | ./spheres -b | tail -c +16
--
-- The result is the bytes to print, and `tail` drops the header of the binary data format.
-- ==
-- entry: top_left
-- input { 8i64 8i64 } output { true }

type vector = {x: f32, y: f32, z: f32}

def vector x y z : vector = {x, y, z}
def (+^) (a: vector) (b: vector) = vector (a.x + b.x) (a.y + b.y) (a.z + b.z)
def (-^) (a: vector) (b: vector) = vector (a.x - b.x) (a.y - b.y) (a.z - b.z)
def (*^) (factor: f32) (a: vector) = vector (factor * a.x) (factor * a.y) (factor * a.z)
def dot (a: vector) (b: vector) = a.x * b.x + a.y * b.y + a.z * b.z
def unit (a: vector) = f32.rsqrt (dot a a) *^ a

type ray = {origin: vector, direction: vector}
type sphere = {centre: vector, radius: f32, colour: vector, shine: f32}

-- The floor is a very large sphere.
def scene : [4]sphere =
  [ {centre = vector 0 (-1000) 0, radius = 1000, colour = vector 1 1 1, shine = 0.2}
  , {centre = vector 0 1.2 0.5, radius = 1.2, colour = vector 0.9 0.9 1, shine = 0.8}
  , {centre = vector (-2.1) 0.8 (-0.5), radius = 0.8, colour = vector 1 0.2 0.1, shine = 0.25}
  , {centre = vector 1.9 0.6 (-1), radius = 0.6, colour = vector 0.1 0.8 0.3, shine = 0.25}
  ]

def sun = unit (vector (-0.6) 1 (-0.7))

def distance_to (ray: ray) (sphere: sphere) =
  let offset = sphere.centre -^ ray.origin
  let along = dot offset ray.direction
  let entry_point = along - f32.sqrt (along ** 2 - dot offset offset + sphere.radius ** 2)
  in if entry_point > 0.01 then entry_point else f32.inf

def nearest (ray: ray) : (f32, i64) =
  zip (map (distance_to ray) scene) (indices scene)
  |> reduce (\a b -> if b.0 < a.0 then b else a) (f32.inf, -1)

def sky (direction: vector) = vector 0.75 0.85 1 -^ direction.y *^ vector 1.2 0.9 0.2

def trace_ray (ray: ray) : vector =
  let (light, _, _) =
    loop (light, weight, ray) = (vector 0 0 0, 1, ray)
    while weight > 0.02 do
      let (distance, index) = nearest ray
      in if index < 0
         then (light +^ weight *^ sky ray.direction, 0, ray)
         else let sphere = scene[index]
              let origin = ray.origin +^ distance *^ ray.direction
              let normal = unit (origin -^ sphere.centre)
              let is_lit = (nearest {origin, direction = sun}).1 < 0
              let is_dark_tile = index == 0 && (f32.floor origin.x + f32.floor origin.z) % 2 == 0
              let brightness =
                (0.25 + f32.bool is_lit * f32.max 0 (dot normal sun))
                * (if is_dark_tile then 0.2 else 1)
              in ( light +^ weight * (1 - sphere.shine) * brightness *^ sphere.colour
                 , weight * sphere.shine
                 , {origin, direction = ray.direction -^ 2 * dot ray.direction normal *^ normal}
                 )
  in light

-- Each pixel is the mean of 8 by 8 rays.
def picture (width: i64) (height: i64) : [height][width]vector =
  tabulate_2d height width \row column ->
    tabulate 64 (\sample ->
                   let x = f32.i64 (8 * column + sample % 8 - 4 * width) / f32.i64 (8 * width)
                   let y = f32.i64 (4 * height - 8 * row - sample / 8) / f32.i64 (8 * width)
                   in trace_ray {origin = vector 0 2 (-7), direction = unit (vector x (y - 0.15) 1)})
    |> reduce (+^) (vector 0 0 0)
    |> (1 / 64 *^)

def digits (level: f32) : [3]u8 =
  let byte = u8.f32 (255 * f32.sqrt (f32.max 0 (f32.min 1 level)))
  in ['0' + byte / 100, '0' + byte / 10 % 10, '0' + byte % 10]

def escape (layer: u8) (colour: vector) =
  [27, '[', layer] ++ "8;2;" ++ digits colour.x ++ ";" ++ digits colour.y ++ ";" ++ digits colour.z
  ++ "m"

-- A half block shows two pixels in each character.
entry main (columns: i64) (lines: i64) : []u8 =
  let pixels = picture columns (2 * lines)
  let cell upper lower = escape '3' upper ++ escape '4' lower ++ "▀"
  in flatten (tabulate lines \line ->
                flatten (map2 cell pixels[2 * line] pixels[2 * line + 1]) ++ [27] ++ "[0m\n")

-- The sky is blue.
entry top_left (width: i64) (height: i64) =
  let pixel = (picture width height)[0, 0]
  in pixel.z > pixel.x
