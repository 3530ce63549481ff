-- | Sparse matrices in compressed rows, in `sparse.f32` and `sparse.f64`.

import "internal/basics"
import "segmented"
import "sort"

-- | A matrix of `n` rows and `m` columns with `k` entries. Row `i` has those from `starts[i]` below
-- `starts[i + 1]`. `width` only carries `m`, and takes no memory in compiled code.
local type compressed [n] [m] [k] 't =
  {starts: [n + 1]i64, columns: [k]i32, values: [k]t, width: [m]()}

local module matrices (T: numeric) = {
  local type t = T.t

  -- | `n` rows, `m` columns and `k` entries, in the fields `starts`, `columns` and `values`.
  type matrix [n] [m] [k] = compressed [n] [m] [k] t

  -- | The check goes with the entries, since a check goes unmade if nothing reads its value.
  local def within_width 'a (m: i64) (entries: a) : a =
    require "A sparse matrix must have from 0 to 2^31 - 1 columns." (0 <= m && m < 1 << 31) entries

  local def lengths_of [n] [m] [k] (a: matrix [n] [m] [k]) : [n]i64 =
    tabulate n (\row -> at a.starts (row + 1) - at a.starts row)

  -- | Calls `f` with the columns and values of each row.
  local def map_rows [n] [m] [k] 'r (f: (count: i64) -> [count]i32 -> [count]t -> r)
                                    (a: matrix [n] [m] [k]) : *[n]r =
    tabulate n (\row ->
      let (start, end) = (at a.starts row, at a.starts (row + 1))
      let (columns, values) = (a.columns[start:end], a.values[start:end])
      -- Rows are short, so asking of each whether threads should share it would cost too much.
      in if is_gpu () then f (end - start) columns values
         else #[sequential] f (end - start) columns values)

  -- | From entries that are sorted by row.
  local def from_sorted [k] (n: i64) (m: i64) (rows: [k]i64) (columns: [k]i64) (values: [k]t)
                        : matrix [n] [m] [k] =
    let starts = scan (+) 0 (hist (+) 0 (n + 1) (map (+ 1) rows) (replicate k 1))
    let (starts, columns) = within_width m (starts, columns)
    in {starts, columns = map i32.i64 columns, values, width = replicate m ()}

  -- | The `n` by `m` matrix with these `(row, column, value)` entries. Those for one place are
  -- added.
  --
  -- >>> sparse.f64.to_dense (sparse.f64.from_triples 2 2 [(1, 0, 5), (0, 1, 2), (1, 0, 1)])
  -- [[0, 2], [6, 0]]
  def from_triples (n: i64) (m: i64) (triples: [](i64, i64, t)) : ?[k].matrix [n] [m] [k] =
    let is_inside (row, column, _) = 0 <= row && row < n && 0 <= column && column < m
    let triples = require "An entry lies outside the sparse matrix." (all is_inside triples) triples
    let triples = require "A sparse matrix cannot have 2^32 rows or more." (n < 1 << 32) triples
    let triples = within_width m triples
    let bits = i64.i32 (64 - i64.clz m)
    let (places, lengths, values) =
      segmented.group (map (\(row, column, _) -> row << bits | column) triples) (map (.2) triples)
    in from_sorted n m (map (>> bits) places) (map (& ((1 << bits) - 1)) places)
                   (segmented.reduce (T.+) (T.i64 0) lengths values)

  -- | The matrix of `m` columns with these fields, which are SciPy's `indptr`, `indices` and
  -- `data`. A row's columns may be in any order, and may repeat.
  --
  -- >>> sparse.f64.to_dense (sparse.f64.from_rows 2 2 [0, 1, 2] [1, 0] [2, 6])
  -- [[0, 2], [6, 0]]
  def from_rows [k] (n: i64) (m: i64) (starts: []i64) (columns: [k]i32) (values: [k]t)
                : matrix [n] [m] [k] =
    let ascends = length starts == n + 1 && starts[0] == 0 && starts[n] == k
                  && all (\row -> starts[row] <= starts[row + 1]) (iota n)
    let are_inside = all (\column -> 0 <= column && i64.i32 column < m) columns
    let starts =
      require "A sparse matrix needs n + 1 starts, ascending from 0 to its number of entries."
              ascends starts
    in { starts = sized (n + 1) (within_width m starts)
       , columns = require "An entry lies outside the sparse matrix." are_inside columns
       , values
       , width = replicate m ()
       }

  -- | The entries that are not zero.
  --
  -- >>> (sparse.f32.from_dense [[0, 2], [6, 0]]).values
  -- [2, 6]
  def from_dense [n] [m] (dense: [n][m]t) : ?[k].matrix [n] [m] [k] =
    let places = filter (\place -> at (flatten dense) place T.!= T.i64 0) (iota (n * m))
    in from_sorted n m (map (/ m) places) (map (% m) places) (gather (flatten dense) places)

  -- | The `(row, column, value)` entries, row by row.
  --
  -- >>> sparse.f32.to_triples (sparse.f32.from_dense [[0, 2], [6, 0]])
  -- [(0, 1, 2), (1, 0, 6)]
  def to_triples [n] [m] [k] (a: matrix [n] [m] [k]) : *[k](i64, i64, t) =
    zip3 (sized k (segmented.replicate (lengths_of a) (iota n))) (map i64.i32 a.columns) a.values

  -- | The matrix with its zeros.
  --
  -- >>> sparse.f32.to_dense (sparse.f32.from_triples 1 3 [(0, 2, 7)])
  -- [[0, 0, 7]]
  def to_dense [n] [m] [k] (a: matrix [n] [m] [k]) : *[n][m]t =
    let (rows, columns, values) = unzip3 (to_triples a)
    let zero = T.i64 0
    in reduce_by_index_2d (replicate n (replicate m zero)) (T.+) zero (zip rows columns) values

  -- | The product with a vector.
  --
  -- >>> sparse.f64.matvec (sparse.f64.from_dense [[0, 2], [6, 1]]) [1, 10]
  -- [20, 16]
  def matvec [n] [m] [k] (a: matrix [n] [m] [k]) (xs: [m]t) : *[n]t =
    let term column value = value T.* xs[column]
    in map_rows (\_ columns values -> T.sum (map2 term columns values)) a

  -- | The product with a dense matrix.
  --
  -- >>> sparse.f64.matmul (sparse.f64.from_dense [[0, 2]]) [[1, 2], [3, 4]]
  -- [[6, 8]]
  def matmul [n] [m] [k] [p] (a: matrix [n] [m] [k]) (b: [m][p]t) : *[n][p]t =
    let combine count (columns: [count]i32) (values: [count]t) =
      tabulate p (\j -> T.sum (map2 (\column value -> value T.* b[column, j]) columns values))
    in map_rows combine a

  -- | The product of two sparse matrices. It needs memory for all the terms before they are added.
  --
  -- >>> let a = sparse.f64.from_dense [[0, 2], [3, 0]]
  -- ... in sparse.f64.to_dense (sparse.f64.product a a)
  -- [[6, 0], [0, 6]]
  def product [n] [m] [p] [k] [l] (a: matrix [n] [m] [k]) (b: matrix [m] [p] [l])
              : ?[r].matrix [n] [p] [r] =
    let count (_, middle, _) = b.starts[middle + 1] - b.starts[middle]
    let term (row, middle, value) i =
      let place = b.starts[middle] + i
      in (row, i64.i32 b.columns[place], value T.* b.values[place])
    in from_triples n p (segmented.expand count term (to_triples a))

  -- | The matrix with its rows as columns.
  --
  -- >>> sparse.f32.to_dense (sparse.f32.transpose (sparse.f32.from_dense [[0, 2, 3]]))
  -- [[0], [2], [3]]
  def transpose [n] [m] [k] (a: matrix [n] [m] [k]) : matrix [m] [n] [k] =
    let (rows, columns, values) = unzip3 (gather (to_triples a) (sort.i32.argsort a.columns))
    in from_sorted m n columns rows values
}

module sparse = {
  module f32 = matrices f32
  module f64 = matrices f64
}
