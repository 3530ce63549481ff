-- Each of these is close to an error, and is not one.
-- ==
-- warning: ^$

-- A payload may be an array without parentheses.
type reading = #samples [4]f32 | #missing

-- The last argument may be a lambda without parentheses.
def squares (n: i64) = tabulate n \i -> i * i

-- Where recursion makes no sense, a name means what it meant outside.
module metres = {
  def (+) (a: {metres: f32}) (b: {metres: f32}) = {metres = a.metres + b.metres}
}

-- A constant of an abstract type may be returned.
module clamp (N: numeric) = {
  def at_most (limit: N.t) (x: N.t) = if x N.> limit then N.highest else x
}

-- A refinement may repeat the type that is there already.
module type labelled = {
  type t
  include from_prim with t = t
}

module flag : labelled = bool

-- Two buffers that swap places keep their size.
def relax [n] (grid: [][n]f32) : [][n]f32 =
  map (\row ->
         (loop (from, to) = (copy row, copy row)
          for _ < 3i32 do
            (scatter to (iota n) (map (* 0.5) from), from)).0)
      grid

-- A local function passes on a result whose size depends on the call.
def lengths (n: i64) =
  let at_n make = make n
  in (length (at_n iota), length (at_n (\k -> filter (> 1) (iota k))))

-- A section consumes its argument if the operator does.
def clear (xs: *[]u8) (i: i64) = xs with [i] = 0

def main (xs: *[]u8) = (`clear` 0) xs
