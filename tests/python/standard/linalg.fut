import "/raido/linalg"

open linalg.f64

entry factors a = let it = lu a in (it.factors, it.order, it.sign, it.is_singular)
entry solved a b = solve a b
entry batch as bs = map2 solve as bs
entry inverted a = inverse a
entry determinants a = (determinant a, log_determinant a)
entry triangles a b = (solve_lower a b, solve_upper a b)
entry root a b = let lower = cholesky a in (lower, cholesky_solve lower b)
entry orthogonal a = qr a
entry fit a b = least_squares a b
entry spectrum a = eigen a

entry descended a most_steps b =
  let it = conjugate_gradients (matvec a) 1e-12 most_steps b
  in (it.solution, it.converged)
