-- | ignore

-- Tells from its factors whether a matrix is singular, as far as rounding lets one tell.
--
-- Rounding seldom leaves a singular matrix a pivot of exactly 0. So the most suspicious pivot is
-- compared with an estimate of the error that it has inherited from all the steps before it.
-- Scaling a row or a column scales both alike. Triangles are given as functions of row and column.

import "basics"
import "dense"

module singularity (T: float) = {
  local open dense T

  -- | Applies the test to the pivot that is smallest beside the rest of its column, if that is
  -- small at all. A later one that is nearly as small is preferred, since it has inherited more
  -- error. Most matrices have no such pivot, and pay only for the search.
  local def at_weakest_pivot (n: i64) (upper: i64 -> i64 -> t) (is_lost: i64 -> bool) : bool =
    let strength j =
      let largest = T.maximum (tabulate (j + 1) (\i -> T.abs (upper i j)))
      in if largest T.== zero then zero else T.(abs (upper j j) / largest)
    let small = T.cbrt T.epsilon
    let (least, k) =
      loop (least, k) = (one, 0) for j < n do
        let own = strength j
        in (T.min own least, if T.(own < small && own * own <= least) then j else k)
    in least T.== zero || (least T.< small && is_lost k)

  -- | The weights of the columns up to `k` whose sum cancels in all the rows before `k`.
  local def dependence (n: i64) (k: i64) (upper: i64 -> i64 -> t) : [n]t =
    let finish i x = if i < k then x T./ upper i i else T.bool (i == k)
    in backwards upper finish (replicate n zero)

  -- | For the product of a lower triangle with ones on its diagonal and an upper triangle.
  def has_lost_pivot (n: i64) (lower: i64 -> i64 -> t) (upper: i64 -> i64 -> t) : bool =
    at_weakest_pivot n upper (\k ->
      let columns = dependence n k upper
      let transposed i j = if i == j then one else lower j i
      let rows = dependence n k transposed
      let weighted triangle weights j =
        length_of (n - j) (\i -> triangle j (j + i) T.* at weights (j + i))
      let error = length_of n (\j -> weighted transposed rows j T.* weighted upper columns j)
      in T.(abs (upper k k) <= (i64 6 + sqrt (i64 n)) * epsilon * error))

  -- | For the triangle of a QR factorisation of `m` rows, whose columns are as long as the matrix's.
  def has_dependent_column (m: i64) (n: i64) (upper: i64 -> i64 -> t) : bool =
    at_weakest_pivot n upper (\k ->
      let columns = dependence n k upper
      let error = length_of n (\j -> at columns j T.* length_of (j + 1) (\i -> upper i j))
      in T.(abs (upper k k) <= (i64 4 + sqrt (i64 m)) * epsilon * error))
}
