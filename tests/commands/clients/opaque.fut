type reading [n] = #fixed ([3]i32) | #missing | #series ([n]f32) | #weights ([n]i64)

entry total [n] (r: reading [n]) (extra: [n]f32) : f32 =
  f32.sum extra
  + match r
    case #fixed xs -> f32.i32 (i32.sum xs)
    case #missing -> 0
    case #series xs -> f32.sum xs
    case #weights xs -> f32.i64 (i64.sum xs)

entry present (rs: [](reading [2])) : []bool =
  map (\r -> match r case #missing -> false case _ -> true) rs

module counter : {
  type t
  val zero : t
  val next : t -> t
  val read : t -> i32
} = {
  type t = i32
  def zero = 0i32
  def next (c: t) = c + 1
  def read (c: t) = c
}

entry start : counter.t = counter.zero
entry step (c: counter.t) : counter.t = counter.next c
entry read (c: counter.t) : i32 = counter.read c

entry points (n: i64) : [](i64, f32) = zip (iota n) (replicate n 0.5)
