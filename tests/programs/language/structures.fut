-- Tuples, records, sums and patterns.

type point = {x: i32, y: i32}

-- ==
-- entry: records
-- input { 1 2 } output { 3 9 2 2 }
entry records (x: i32) (y: i32) =
  let p = {y, x}
  let line = {from = p, to = p} with to.x = 9
  let {from = {x = _, y = height}, to = _} = line
  let line.from.x = y
  in (p.x + p.y, line.to.x, height, (.from.x) line)

-- ==
-- entry: tuples
-- input { 1 true } output { true 1 5 }
entry tuples (t: (i32, bool)) = (t.1, {1 = t.1, 0 = t.0}.0, ((t, t) with 1.0 = 5).1.0)

-- ==
-- entry: equality
-- input { 1 } output { true false true }
entry equality (x: i32) =
  ({x, y = 2} == {x = 1, y = 2}, (x, (x, true)) == (x, (x, false)), (#a x : #a i32 | #b) != #b)

type shape = #dot | #square f32 | #box f32 f32

def area (shape: shape) =
  match shape
  case #dot -> 0
  case #square side -> side * side
  case #box width height -> width * height

-- ==
-- entry: sums
-- input { [0f32, 2, -3] } output { [0f32, 4, 6] }
entry sums (xs: []f32) =
  map (\x -> if x == 0 then #dot else if x > 0 then #square x else #box (-x) 2) xs |> map area

type option 't = #none | #some t

-- ==
-- entry: nested_patterns
-- input { 0 true } output { 1 }
-- input { 0 false } output { 3 }
-- input { -1 true } output { 2 }
-- input { 7 true } output { 7 }
entry nested_patterns (n: i32) (b: bool) : i32 =
  match (#some (n, b) : option (i32, bool), b)
  case (#some (0, true), _) -> 1
  case (#some (-1, _), _) -> 2
  case (_, false) -> 3
  case (#some (other, _), _) -> other
  case (#none, _) -> 4

-- ==
-- entry: array_payload
-- input { [1, 2] true } output { [1, 2] }
-- input { [1, 2] false } output { [0, 0] }
entry array_payload [n] (xs: [n]i32) (keep: bool) =
  match if keep then #some xs else #none : option ([n]i32)
  case #some ys -> ys
  case #none -> replicate n 0

-- ==
-- entry: function_payload
-- input { 4 } output { 12 }
entry function_payload (x: i32) =
  match #apply (* 3) : #apply (i32 -> i32) | #constant i32
  case #apply f -> f x
  case #constant c -> c

-- ==
-- entry: units
-- input { 3i64 } output { 3i64 [1, 1, 1] }
entry units (n: i64) = (length (replicate n ()), map (\() -> 1i32) (replicate n ()))

-- ==
-- entry: arrays_of_records
-- input { [1, 2] } output { [3, 6] }
entry arrays_of_records (xs: []i32) = map (\x -> {x, y = 2 * x}) xs |> map (\(p: point) -> p.x + p.y)
