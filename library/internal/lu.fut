-- | ignore

-- Gaussian elimination with partial pivoting.

import "basics"
import "dense"

local def block : i64 = 48

module elimination (T: float) = {
  local open dense T

  -- | The index, from `first` on, of the element of greatest magnitude.
  local def pivot_in [k] (first: i64) (column: [k]t) : i64 =
    let larger (x, i) (y, j) = if x T.> y || (x T.== y && i < j) then (x, i) else (y, j)
    let candidates = tabulate (k - first) (\i -> (T.abs (at column (first + i)), first + i))
    in (reduce_comm larger (T.lowest, first) candidates).1

  -- | Factorises a panel, given as its columns. Gives the columns of both factors in one array, the
  -- rows in their new order, and the number of exchanges.
  local def eliminate [w] [k] (columns: [w][k]t) : ([w][k]t, [k]i64, i64) =
    #[unsafe]
    loop (columns, order, exchanges) = (columns, iota k, 0) for j < w do
      let p = pivot_in j columns[j]
      let exchanged 'a (xs: [k]a) =
        let (top, chosen) = (xs[j], xs[p])
        in \i -> let x = xs[i] in if i == j then chosen else if i == p then top else x
      let pivot = if columns[j, p] T.== zero then one else columns[j, p]
      let leading = tabulate k (exchanged columns[j])
      let multipliers = map2 (\i x -> if i > j then x T./ pivot else zero) (iota k) leading
      let update c column =
        let (element, above) = (exchanged column, column[p])
        in if c < j then tabulate k element
           else if c == j then tabulate k (\i -> if i > j then multipliers[i] else leading[i])
           else tabulate k (\i -> T.(element i - multipliers[i] * above))
      in (map2 update (iota w) columns, tabulate k (exchanged order), exchanges + i64.bool (p != j))

  -- | Writes `rows[i]` into the row `places[i]`, from the column `first` on.
  local def write_rows [n] [h] [w] (into: *[n][n]t) (places: [h]i64) (first: i64) (rows: [h][w]t) =
    let targets = map (\place -> tabulate w (\j -> (place, first + j))) places
    in scatter_2d into (flatten targets) (flatten rows)

  -- | Each step takes a panel off the matrix that is left. A row's factors are kept under its first
  -- number, so that later exchanges need not move them.
  #[noinline]
  local def blocked [n] (a: [n][n]t) : ([n][n]t, [n]i64, i64) =
    #[unsafe]
    let (_, factors, order, exchanges) =
      loop (rest: [][]t, factors, order, exchanges) = (a, #[scratch] copy a, iota n, 0)
      for step < divide_up n block do
        let done = step * block
        let k = n - done
        let w = i64.min block k
        let (panel, moves, more) = eliminate (manifest (transpose rest[:k, :w]))
        let places = map (\i -> order[done + i]) moves
        let upper = tabulate (k - w) (\j ->
          forwards (\i c -> panel[c, i]) (\_ x -> x) (tabulate w (\i -> rest[moves[i], w + j])))
        let reduced i j =
          rest[moves[w + i], w + j] T.- sum_of w (\c -> panel[c, w + i] T.* upper[j, c])
        let factors = write_rows factors places done (manifest (transpose panel))
        let factors = write_rows factors places[:w] (done + w) (manifest (transpose upper))
        let order[done:] = places
        in (tabulate_2d (k - w) (k - w) reduced, factors, order, exchanges + more)
    in (gather factors order, order, exchanges)

  -- | Both factors in one matrix, the order of the rows, and the number of exchanges.
  def factorise [n] (a: [n][n]t) : ([n][n]t, [n]i64, i64) =
    if n > largest_unblocked then blocked a
    else let (columns, order, exchanges) = eliminate (transpose (manifest a))
         in (transpose columns, order, exchanges)

  -- | Whether some pivot is no larger than the rounding error of the one sum that gave it. This
  -- looks at every pivot, so it finds what poor scaling hides from `singularity`.
  def has_cancelled_pivot [n] (factors: [n][n]t) : bool =
    let is_lost i =
      let terms = sum_of i (\j -> T.(abs (at_2d factors i j * at_2d factors j i)))
      in T.(abs (at_2d factors i i) <= i64 2 * epsilon * terms)
    in any is_lost (iota n)
}
