module type monoid = {
  type t

  val zero : t
  val (+) : t -> t -> t
  val * : t -> t -> t

  val fold [n] 'a :
    (a -> t)
    -> [n]a -> t

  #[inline]
  val one : t
  module inner: {type u}
  include ordered with t = t
}

module type sums =
  monoid
  with t = i32
  with inner.u 'a = []a

module type lifting =
  (m: monoid)
  -> (n: monoid)
  -> {
    type t
    val lift : m.t -> t
  }

module small : {val x : i32} = {def x = 1}

module pairs (a: monoid) (b: monoid) : monoid with t = (a.t, b.t) = {
  type t = (a.t, b.t)
  local open a
}

module triples
  (a: monoid)
  (b: monoid)
  : monoid =
  pairs a (pairs b b)

module applied = lift {
  def x = 1
  def y = 2
}

module hidden = (small: {})
module maker = \(m: monoid): monoid -> m

module refiner = \(m: monoid): (monoid
with t = m.t
with inner.u = ()) ->
  m

module type carrier = {
  type t
  val x : t
}

open import "tools"
