-- Imported by `modules.fut`.

module type monoid = {
  type t
  val zero : t
  val plus : t -> t -> t
}

module fold (M: monoid) = {
  def all (xs: []M.t) = reduce M.plus M.zero xs
}

module pair (A: monoid) (B: monoid) : monoid with t = (A.t, B.t) = {
  type t = (A.t, B.t)
  def zero = (A.zero, B.zero)
  def plus (a, b) (c, d) = (A.plus a c, B.plus b d)
}
