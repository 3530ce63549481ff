-- | ignore

-- Householder's QR factorisation, of a matrix that is given as its columns.
--
-- Reflection `j` takes `x` to `x - weight * (v . x) * v`, where `v` is 0 before `j` and 1 at `j`.
-- The factorised column `j` is *packed*: it has R's column up to `j`, and the rest of `v` after
-- that.

import "basics"
import "dense"

local def block : i64 = 32

module reflections (T: float) = {
  local open dense T

  local def unpack [k] (j: i64) (packed: [k]t) : [k]t =
    map2 (\i x -> if i > j then x else T.bool (i == j)) (iota k) packed

  local def reflect [k] (weight: t) (v: [k]t) (x: [k]t) : [k]t =
    let amount = T.(weight * sum (map2 (*) v x))
    in map2 (\along old -> T.(old - amount * along)) v x

  -- | The packed form of a column whose reflection starts at `j`, and the weight of that.
  local def pack [k] (j: i64) (x: [k]t) : (*[k]t, *t) =
    let length = length_of (k - j) (\i -> at x (j + i))
    -- The sign keeps the difference below from cancelling.
    let diagonal = if at x j T.< zero then length else T.neg length
    let (gap, weight) =
      if length T.== zero then (one, zero) else T.((at x j - diagonal, one - at x j / diagonal))
    in (map2 (\i old -> if i < j then old else if i == j then diagonal else old T./ gap) (iota k) x,
        copy weight)

  local def unblocked [w] [k] (count: i64) (columns: [w][k]t) : (*[w][k]t, *[count]t) =
    #[unsafe]
    loop (columns, weights) = (copy columns, replicate count zero) for j < count do
      let (packed, weight) = pack j columns[j]
      let columns[j + 1:] = map (reflect weight (unpack j packed)) columns[j + 1:]
      in (columns with [j] = packed, weights with [j] = weight)

  -- | Applies the reflections to each column, first to last, as three matrix products.
  #[noinline]
  local def reflect_all [w] [k] [n] (weights: [w]t) (vs: [w][k]t) (columns: [n][k]t) : *[n][k]t =
    let with_each (xs: [k]t) = map (\v -> T.(sum (map2 (*) xs v))) vs
    let overlaps = map with_each vs
    let amounts =
      map (forwards (at_2d overlaps) (\i x -> at weights i T.* x)) (map with_each columns)
    let change j i = sum_of w (\c -> at_2d amounts j c T.* at_2d vs c i)
    in tabulate_2d n k (\j i -> at_2d columns j i T.- change j i)

  #[noinline]
  local def blocked [n] [m] (count: i64) (columns: [n][m]t) : ([n][m]t, [count]t) =
    #[unsafe]
    loop (columns, weights) = (copy columns, replicate count zero)
    for step < divide_up count block do
      let done = step * block
      let w = i64.min block (count - done)
      let (panel: [w][m - done]t, more) = unblocked w columns[done:done + w, done:]
      let vs = map2 unpack (iota w) panel
      let columns[done + w:, done:] = reflect_all more vs columns[done + w:, done:]
      in (columns with [done:done + w, done:] = panel, weights with [done:done + w] = more)

  -- | The packed columns and the weights, after `count` reflections.
  def factorise [n] [m] (count: i64) (columns: [n][m]t) : ([n][m]t, [count]t) =
    if n > largest_unblocked then blocked count columns else unblocked count columns

  -- | Going from the last reflection to the first, each leaves the columns before its own alone.
  #[noinline]
  local def blocked_basis [n] [m] [count] (packed: [n][m]t) (weights: [count]t) : [count][m]t =
    #[unsafe]
    loop basis = identity count m for step in reverse (iota (divide_up count block)) do
      let done = step * block
      let js = reverse (iota (i64.min block (count - done)))
      let vs = map (\j -> unpack j packed[done + j, done:]) js
      let own = map (\j -> weights[done + j]) js
      in basis with [done:, done:] = reflect_all own vs basis[done:, done:]

  -- | The columns of Q.
  def basis [n] [m] [count] (packed: [n][m]t) (weights: [count]t) : [count][m]t =
    if n > largest_unblocked then blocked_basis packed weights
    else loop basis = identity count m for j in reverse (iota count) do
           map (reflect (at weights j) (unpack j (at packed j))) basis
}
