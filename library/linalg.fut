-- | Dense linear algebra, in `linalg.f32` and `linalg.f64`.
--
-- A matrix is an array of rows. For many small systems, `map` these functions: each then runs in a
-- vector lane or a GPU thread of its own.

import "internal/basics"
import "internal/dense"
import "internal/singularity"
import "sort"

local module cholesky = import "internal/cholesky"
local module jacobi = import "internal/jacobi"
local module lu = import "internal/lu"
local module qr = import "internal/qr"

local module algebra (T: float) (S: {val argsort [n] : [n]T.t -> *[n]i64}) = {
  local module basic = dense T
  local module elimination = lu.elimination T
  local module reflections = qr.reflections T
  local module rounding = singularity T
  local module rotations = jacobi.rotations T
  local module square_roots = cholesky.square_roots T
  local type t = T.t

  local def diagonal [n] (a: [n][n]t) : [n]t = tabulate n (\i -> at_2d a i i)

  local def unless_singular 'a (is_singular: bool) (x: a) : a =
    require "Cannot solve or invert: the matrix is singular." (!is_singular) x

  local def unless_diagonal_vanishes [n] (a: [n][n]t) (b: [n]t) : [n]t =
    unless_singular (any (T.== basic.zero) (diagonal a)) b

  -- | The identity matrix.
  --
  -- >>> linalg.f64.identity 2
  -- [[1, 0], [0, 1]]
  def identity (n: i64) : *[n][n]t = basic.identity n n

  -- | The inner product.
  --
  -- >>> linalg.f32.dot [1, 2] [3, 4]
  -- 11
  def dot [n] (xs: [n]t) (ys: [n]t) : t = T.(sum (map2 (*) xs ys))

  -- | The Euclidean length, without overflow on the way.
  --
  -- >>> linalg.f32.norm [3e30, 4e30]
  -- 5e30
  def norm [n] (xs: [n]t) : t = basic.length_of n (at xs)

  -- | The outer product.
  --
  -- >>> linalg.f64.outer [1, 2] [3, 4]
  -- [[3, 4], [6, 8]]
  def outer [n] [m] (xs: [n]t) (ys: [m]t) : *[n][m]t = map (\x -> map (x T.*) ys) xs

  -- | The product of a matrix and a vector.
  --
  -- >>> linalg.f64.matvec [[1, 2], [3, 4]] [1, 10]
  -- [21, 43]
  def matvec [n] [m] (a: [n][m]t) (xs: [m]t) : *[n]t = map (dot xs) a

  -- | The product of two matrices.
  --
  -- >>> linalg.f64.matmul [[1, 2]] [[3, 4], [5, 6]]
  -- [[13, 16]]
  def matmul [n] [m] [p] (a: [n][m]t) (b: [m][p]t) : *[n][p]t = map (matvec (transpose b)) a

  -- | Solves `a x = b`, reading only the diagonal of `a` and what is below it.
  --
  -- >>> linalg.f64.solve_lower [[2, 0], [1, 1]] [4, 5]
  -- [2, 3]
  def solve_lower [n] (a: [n][n]t) (b: [n]t) : *[n]t =
    basic.forwards (at_2d a) (\i x -> x T./ at_2d a i i) (unless_diagonal_vanishes a b)

  -- | Solves `a x = b`, reading only the diagonal of `a` and what is above it.
  --
  -- >>> linalg.f64.solve_upper [[1, 1], [0, 2]] [5, 4]
  -- [3, 2]
  def solve_upper [n] (a: [n][n]t) (b: [n]t) : *[n]t =
    basic.backwards (at_2d a) (\i x -> x T./ at_2d a i i) (unless_diagonal_vanishes a b)

  -- | The rows of a matrix in this `order` are the product of a lower triangle with ones on its
  -- diagonal and an upper triangle. `factors` has both, without the ones. `sign` is that of the
  -- order.
  type lu [n] = {factors: [n][n]t, order: [n]i64, sign: t, is_singular: bool}

  -- | The LU factorisation, with partial pivoting. Any square matrix has one. A matrix counts as
  -- singular if a pivot is no more than rounding error.
  --
  -- >>> let it = linalg.f64.lu [[1, 3], [2, 4]] in (it.factors, it.order)
  -- ([[2, 4], [0.5, 1]], [1, 0])
  def lu [n] (a: [n][n]t) : lu [n] =
    let (factors, order, exchanges) = elimination.factorise a
    in { factors
       , order
       , sign = T.i64 (1 - 2 * (exchanges & 1))
       , is_singular = elimination.has_cancelled_pivot factors
                       || rounding.has_lost_pivot n (at_2d factors) (at_2d factors)
       }

  -- | Solves `a x = b`, given `lu a`.
  --
  -- >>> linalg.f64.lu_solve (linalg.f64.lu [[1, 3], [2, 4]]) [7, 10]
  -- [1, 2]
  def lu_solve [n] ({factors, order, sign = _, is_singular}: lu [n]) (b: [n]t) : *[n]t =
    let reordered = map (\row -> b[row]) (unless_singular is_singular order)
    let halfway = basic.forwards (at_2d factors) (\_ x -> x) reordered
    in basic.backwards (at_2d factors) (\i x -> x T./ at_2d factors i i) halfway

  -- | Solves `a x = b`.
  --
  -- >>> linalg.f64.solve [[0, 1], [2, 0]] [3, 8]
  -- [4, 3]
  def solve [n] (a: [n][n]t) (b: [n]t) : *[n]t = lu_solve (lu a) b

  -- | Solves `a x = b` for a matrix `b`.
  --
  -- >>> linalg.f64.solve_matrix [[0, 1], [2, 0]] [[3, 1], [8, 2]]
  -- [[4, 1], [3, 1]]
  def solve_matrix [n] [m] (a: [n][n]t) (b: [n][m]t) : [n][m]t =
    transpose (map (lu_solve (lu a)) (transpose b))

  -- | The inverse. `solve` is quicker and more accurate than a product with it.
  --
  -- >>> linalg.f64.inverse [[0, 1], [2, 0]]
  -- [[0, 0.5], [1, 0]]
  def inverse [n] (a: [n][n]t) : [n][n]t = solve_matrix a (identity n)

  -- | The determinant.
  --
  -- >>> linalg.f64.determinant [[1, 3], [2, 4]]
  -- -2
  def determinant [n] (a: [n][n]t) : t =
    let factorised = lu a
    let pivots = diagonal factorised.factors
    let first_zero = i64.minimum (tabulate n (\j -> if at pivots j T.== basic.zero then j else n))
    in if first_zero >= n - 1 then factorised.sign T.* T.product pivots
       else
         -- Elimination passes over a column of zeros, and would lose the derivatives of all but its
         -- top. As the last column it has only a top.
         let column j = if j == first_zero then n - 1 else if j == n - 1 then first_zero else j
         let moved = lu (tabulate_2d n n (\i j -> at_2d a i (column j)))
         in T.(neg moved.sign * product (diagonal moved.factors))

  -- | The determinant's sign and the logarithm of its magnitude, which do not overflow.
  --
  -- >>> linalg.f64.log_determinant [[0, 1], [f64.e, 0]]
  -- (-1, 1)
  def log_determinant [n] (a: [n][n]t) : (t, t) =
    let factorised = lu a
    let pivots = diagonal factorised.factors
    in T.((factorised.sign * product (map sgn pivots), sum (map (abs >-> log) pivots)))

  -- | The lower triangle `l` with `a = l * transpose l`. Only the lower triangle of `a` is read.
  --
  -- >>> linalg.f64.cholesky [[4, 2], [2, 10]]
  -- [[2, 0], [1, 3]]
  def cholesky [n] (a: [n][n]t) : [n][n]t =
    let lower = square_roots.factorise a
    let multiplier i j = at_2d lower i j T./ at_2d lower j j
    let reduced i j = at_2d lower i i T.* at_2d lower j i
    in require "Cannot take a Cholesky factor: the matrix is singular or not positive definite."
               (all (T.> basic.zero) (diagonal lower)
                && !(rounding.has_lost_pivot n multiplier reduced))
               lower

  -- | Solves `a x = b`, given `cholesky a`.
  --
  -- >>> linalg.f64.cholesky_solve (linalg.f64.cholesky [[4, 2], [2, 10]]) [8, 22]
  -- [1, 2]
  def cholesky_solve [n] (lower: [n][n]t) (b: [n]t) : *[n]t =
    solve_upper (transpose lower) (solve_lower lower b)

  -- | `(q, r)` with `a = q r`, where `q` has orthonormal columns and `r` is upper triangular. `k`
  -- is the lesser of `m` and `n`.
  --
  -- >>> linalg.f64.qr [[3], [4]]
  -- ([[-0.6], [-0.8]], [[-5]])
  def qr [m] [n] (a: [m][n]t) : ?[k].([m][k]t, [k][n]t) =
    let k = i64.min m n
    let (packed, weights) = reflections.factorise k (transpose a)
    in (transpose (reflections.basis packed weights),
        tabulate_2d k n (\i j -> if i <= j then at_2d packed j i else basic.zero))

  -- | The `x` that brings `a x` closest to `b`. The columns of `a` must be independent.
  --
  -- >>> linalg.f64.least_squares [[1, 0], [1, 1], [1, 2]] [1, 2, 6]
  -- [0.5, 2.5]
  def least_squares [m] [n] (a: [m][n]t) (b: [m]t) : *[n]t =
    let a = require "Least squares needs at least as many rows as columns." (m >= n) a
    let (packed, _) = reflections.factorise n (transpose a ++ [b])
    let upper i j = at_2d packed j i
    let reflected =
      require "Cannot find least squares: the matrix is singular, so its columns are dependent."
              (!(rounding.has_dependent_column m n upper))
              (tabulate n (at_2d packed n))
    in basic.backwards upper (\i x -> x T./ upper i i) reflected

  -- | The eigenvalues of a symmetric matrix in ascending order, and a matrix with their
  -- eigenvectors as its columns. Only the lower triangle is read.
  --
  -- >>> let (values, vectors) = linalg.f64.eigen [[2, 0], [0, 1]] in (values, vectors[:, 0])
  -- ([1, 2], [0, 1])
  def eigen [n] (a: [n][n]t) : ([n]t, [n][n]t) =
    let (values, vectors) = rotations.diagonalise a
    let order = S.argsort values
    in (gather values order, transpose (gather vectors order))

  -- | Only the eigenvalues of a symmetric matrix.
  --
  -- >>> linalg.f64.eigenvalues [[2, 1], [1, 2]]
  -- [1, 3]
  def eigenvalues [n] (a: [n][n]t) : [n]t = (eigen a).0

  -- | Solves `apply x = b` for a symmetric, positive definite `apply`. It stops once the residual
  -- is at most `tolerance` times as long as `b`, or after `most_steps`; `converged` says which.
  --
  -- >>> let apply = linalg.f64.matvec [[4, 2], [2, 10]]
  -- ... in (linalg.f64.conjugate_gradients apply 1e-9 10 [8, 22]).solution
  -- [1, 2]
  def conjugate_gradients [n] (apply: [n]t -> [n]t) (tolerance: t) (most_steps: i64) (b: [n]t)
                          : {solution: [n]t, steps: i64, converged: bool} =
    let plus_times (factor: t) = map2 (\x y -> T.(x + factor * y))
    -- The system is scaled, so that the squares below can neither overflow nor vanish.
    let unit = let length = norm b in if length T.== basic.zero then basic.one else length
    let b = map (T./ unit) b
    let goal = T.(tolerance * tolerance)
    let (solution, _, _, error, steps) =
      loop (x, residual, direction, error, steps) = (replicate n basic.zero, b, b, dot b b, 0)
      while steps < most_steps && error T.> goal do
        let image = apply direction
        let stride = error T./ dot direction image
        let residual = plus_times (T.neg stride) residual image
        let next = dot residual residual
        in (plus_times stride x direction, residual, plus_times (next T./ error) residual direction,
            next, steps + 1)
    in {solution = map (T.* unit) solution, steps, converged = error T.<= goal}
}

module linalg = {
  module f32 = algebra f32 sort.f32
  module f64 = algebra f64 sort.f64
}
