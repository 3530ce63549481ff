import "/raido/linalg"

open linalg.f64

def both [n] (f: [n][n]f64 -> f64) (a: [n][n]f64) (change: [n][n]f64) = (jvp f a change, vjp f a 1)

entry solved a change b = both (\a -> f64.sum (solve a b)) a change
entry root a change = both (\a -> f64.sum (flatten (cholesky a))) a change
entry fit a change b = both (\a -> f64.sum (least_squares a b)) a change
entry volume a change = both determinant a change
entry greatest a change = both (\a -> last (eigenvalues a)) a change
