-- | ignore

-- Cholesky's factorisation. A matrix that is not positive definite leaves 0 or NaN on the
-- diagonal.

import "basics"
import "dense"

local def block : i64 = 32

module square_roots (T: float) = {
  local open dense T

  local def unblocked [n] (a: [n][n]t) : [n][n]t =
    #[unsafe]
    loop lower = replicate n (replicate n zero) for j < n do
      let reduced i = a[i, j] T.- sum_of j (\c -> lower[i, c] T.* lower[j, c])
      let root = T.sqrt (reduced j)
      -- The pivot is not summed again, since another order of rounding could divide by a root of 0.
      in lower with [j:, j] =
           tabulate (n - j) (\i -> if i == 0 then root else reduced (j + i) T./ root)

  -- | Each step takes what the earlier columns account for from a panel, and then factorises that.
  #[noinline]
  local def blocked [n] (a: [n][n]t) : [n][n]t =
    #[unsafe]
    loop lower = replicate n (replicate n zero) for step < divide_up n block do
      let done = step * block
      let w = i64.min block (n - done)
      let panel = tabulate_2d (n - done) w (\i j ->
        a[done + i, done + j] T.- sum_of done (\c -> lower[done + i, c] T.* lower[done + j, c]))
      let corner = unblocked panel[:w]
      let below = map (forwards (at_2d corner) (\i x -> x T./ corner[i, i])) panel[w:]
      let lower[done:done + w, done:done + w] = corner
      in lower with [done + w:, done:done + w] = below

  def factorise [n] (a: [n][n]t) : [n][n]t =
    if n > largest_unblocked then blocked a else unblocked a
}
