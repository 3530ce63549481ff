-- The language lets these consume an array that something else still holds, so it is copied.
-- ==
-- entry: partly_applied through_closure through_size abstract_twins looped_twins loop_element
-- input { 3i64 } output { [9i64, 1i64, 2i64] [0i64, 9i64, 2i64] }

def mark (xs: *[]i64) (i: i64) = xs with [i] = 9

entry partly_applied n = let mark_new = mark (iota n) in (mark_new 0, mark_new 1)

def three = iota 3

def always_three = const three

entry through_closure (n: i64) = (mark (always_three n) 0, mark (always_three n) 1)

def any_three [n] : [n]i64 = three :> [n]i64

entry through_size (n: i64) = (mark (any_three : [n]i64) 0, mark (any_three : [n]i64) 1)

module twins : {
  type t
  val make : i64 -> t
  val mark_each : *t -> *t
  val both : t -> ([3]i64, [3]i64)
  val mark_both : *t -> ([3]i64, [3]i64)
} = {
  type t = ([3]i64, [3]i64)
  def make n = let xs = sized 3 (iota n) in (xs, xs)
  def mark_each ((xs, ys): *t) : *t = (mark xs 0, mark ys 1)
  def both (pair: t) = pair
  def mark_both ((xs, ys): *t) = (mark xs 0, mark ys 1)
}

entry abstract_twins n = twins.mark_both (twins.make n)

entry looped_twins n = twins.both (loop pair = twins.make n for _ < n do twins.mark_each pair)

entry loop_element n =
  let last_row = loop _ = iota n for row in replicate 2 (iota n) do row
  in (mark last_row 0, mark (iota n) 1)
