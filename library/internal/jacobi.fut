-- | ignore

-- Jacobi's method for the eigenvalues of a symmetric matrix, in parallel.
--
-- A *round* pairs each index with its mirror image, and rotates every pair so that its element off
-- the diagonal vanishes. All indices but the first then move on a place, as the players of a
-- round-robin tournament do. In a *sweep* of `n - 1` rounds every pair meets, and all come home.

import "basics"
import "dense"

module rotations (T: float) = {
  local open dense T

  -- | The cosine and sine that clear the pair of `i`. A pair that is a multiple of the identity to
  -- within `noise` needs no rotation, and one would only stir the other elements.
  local def rotation [n] (noise: t) (a: [n][n]t) (i: i64) : (t, t) =
    let (p, q) = (i64.min i (n - 1 - i), i64.max i (n - 1 - i))
    let (gap, twice) = T.((at_2d a q q - at_2d a p p, i64 2 * at_2d a q p))
    in if T.(abs gap + abs twice <= noise) then (one, zero) else
       let tangent = T.(twice / (gap + (if gap < zero then neg one else one) * hypot gap twice))
       let cosine = T.(rsqrt (one + tangent * tangent))
       in (cosine, T.(cosine * tangent) T.* if i == p then T.neg one else one)

  local def source (n: i64) (i: i64) : i64 = if i == 0 then 0 else if i == 1 then n - 1 else i - 1

  local def round [n] (noise: t) (a: [n][n]t, vectors: [n][n]t) : ([n][n]t, [n][n]t) =
    let (cosines, sines) = unzip (tabulate n (rotation noise a))
    let mix (element: i64 -> t) i =
      let opposite = n - 1 - i
      in T.(at cosines i * element i + at sines i * element opposite)
    let rotated i j = if i + j == n - 1 then zero else mix (\row -> mix (at_2d a row) j) i
    let moved (row: [n]t) : [n]t = row[:1] ++ row[n - 1:] ++ row[1:n - 1]
    in (tabulate n (\i -> #[unsafe] moved (tabulate n (rotated (source n i)))),
        tabulate_2d n n (\i j -> mix (\row -> at_2d vectors row j) (source n i)))

  local def largest [n] (a: [n][n]t) (counts: i64 -> i64 -> bool) : t =
    let size i j = if counts i j then T.abs (at_2d a i j) else zero
    in T.maximum (map T.maximum (tabulate_2d n n size))

  -- | The eigenvalues in no order, and an eigenvector in each row. Only the lower triangle is read.
  def diagonalise [n] (given: [n][n]t) : ([n]t, [n][n]t) =
    let even = n + n % 2
    let element i j = if i < n && j < n then at_2d given (i64.max i j) (i64.min i j) else zero
    let a = tabulate_2d even even element
    let noise = T.epsilon T.* largest a (\_ _ -> true)
    -- One more sweep follows convergence, since derivatives converge a sweep behind their values.
    let ((a, vectors), _) =
      loop (state, sweeps_left) = ((a, identity even even), 100i32) while sweeps_left > 0 do
        (iterate (i32.i64 (even - 1)) (round noise) state,
         if largest state.0 (!=) T.> noise then sweeps_left - 1 else 0)
    in (tabulate n (\i -> at_2d a i i), tabulate_2d n n (at_2d vectors))
}
