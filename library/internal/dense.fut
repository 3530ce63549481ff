-- | ignore

-- The small operations on vectors and matrices that the factorisations share.

import "basics"

-- | Up to this size a matrix is factorised a column at a time, in code that the vector lanes can
-- run for a batch of matrices. A larger one is worked in blocks, so that most of the work is
-- products.
def largest_unblocked : i64 = 32

module dense (T: float) = {
  type t = T.t

  def zero : t = T.i64 0
  def one : t = T.i64 1

  def sum_of (n: i64) (term: i64 -> t) : t = T.sum (tabulate n term)

  def identity (n: i64) (m: i64) : *[n][m]t = tabulate_2d n m (\i j -> T.bool (i == j))

  -- | The Euclidean length of `n` elements. They are scaled, so that their squares cannot overflow.
  def length_of (n: i64) (element: i64 -> t) : t =
    let largest = T.maximum (tabulate n (element >-> T.abs))
    let unit = if largest T.> zero && !(T.isinf largest) then largest else one
    let squares = sum_of n (\i -> T.((element i / unit) ** i64 2))
    in if squares T.== zero then zero else T.(unit * sqrt squares)

  -- | Solves a lower triangular system. `below i j` is an element under the diagonal, and
  -- `finish i x` divides by the one on it.
  def forwards [n] (below: i64 -> i64 -> t) (finish: i64 -> t -> t) (b: [n]t) : *[n]t =
    loop x = copy b for i < n do
      let value = finish i (at x i T.- sum_of i (\j -> below i j T.* at x j))
      in #[unsafe] x with [i] = copy value

  -- | Likewise for an upper triangular system.
  def backwards [n] (above: i64 -> i64 -> t) (finish: i64 -> t -> t) (b: [n]t) : *[n]t =
    loop x = copy b for done < n do
      let i = n - 1 - done
      let value = finish i (at x i T.- sum_of done (\j -> above i (i + 1 + j) T.* at x (i + 1 + j)))
      in #[unsafe] x with [i] = copy value
}
