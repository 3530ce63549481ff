-- Modules, module types, parametric modules and imports.

import "lib/monoids"

module library = import "lib/monoids"

module sums = fold {type t = i32 def zero = 0i32 def plus = (i32.+)}
module greatest = {type t = f32 def zero = f32.lowest def plus = f32.max}
module both = library.fold (pair greatest greatest)

-- ==
-- entry: functors
-- input { [1, 2, 3] [4f32, 9, 2] } output { 6 9f32 -2f32 }
entry functors (xs: []i32) (ys: []f32) =
  let (most, least) = both.all (zip ys (map f32.neg ys))
  in (sums.all xs, most, least)

module applied (F: (M: monoid) -> {val all [n] : [n]M.t -> M.t}) = F greatest
module through_functor = applied fold

-- ==
-- entry: higher_order
-- input { [1f32, 3, 2] } output { 3f32 }
entry higher_order (xs: []f32) = through_functor.all xs

module stack
  : {
      type~ stack 't
      val singleton 't : t -> stack t
      val push 't : t -> stack t -> stack t
      val contents 't : stack t -> []t
    } = {
  type~ stack 't = []t
  def singleton x = [x]
  def push x xs = [x] ++ xs
  def contents xs = xs
}

-- ==
-- entry: abstract_types
-- input { 1 } output { [3, 2, 1] }
entry abstract_types (x: i32) = stack.(singleton x |> push 2 |> push 3 |> contents)

module axis (P: {val length : i64}) : {val n : i64 val ticks : [n]i64} = {
  def n = P.length + 1
  def ticks = iota n
}

module short = axis {def length = 1i64}
module long = axis {def length = 3i64}

-- ==
-- entry: sizes_from_modules
-- input { 0i64 } output { empty([0][2]i64) [0i64, 1, 2, 3] }
entry sizes_from_modules (k: i64) = (tabulate k (\_ -> map (+ 1) short.ticks), copy long.ticks)

module outer = {
  def x = 1i32
  local def hidden = 10i32
  module inner = {def y = x + hidden}
  open inner
  open {def x = 100i32}
}

-- ==
-- entry: scopes
-- input { } output { 100 11 11 }
entry scopes = (outer.x, outer.y, outer.inner.y)

module buffer : {type t val blank : t val mark : i64 -> *t -> *t val total : t -> i64} = {
  type t = [100]i64
  def blank = scan (+) 0 (replicate 100 1i64)
  def mark (i: i64) (xs: *t) = xs with [i] = 0
  def total (xs: t) = i64.sum xs
}

def new_buffer () = buffer.blank

-- A constant of an abstract type may be consumed, and is still the same afterwards.
-- ==
-- entry: consumed_constant
-- input { 99i64 } output { 4950i64 4950i64 5050i64 }
-- input { 9i64 } output { 5040i64 5040i64 5050i64 }
entry consumed_constant (i: i64) =
  buffer.((total (mark i blank), total (mark i (#[noinline] new_buffer ())), total blank))
