-- Solves Poisson's equation, -laplacian u = f, on a periodic square of side 2 pi. Each Fourier mode
-- is an eigenfunction of the Laplacian, so solving is a division between two transforms.
-- Takes the points along a side, and gives the largest error for a source whose solution is known.
--
--     raido multicore examples/poisson.fut && echo 1000i64 | examples/poisson
-- ==
-- entry: is_exact
-- input { 48i64 } output { true }
-- input { 67i64 } output { true }

import "/raido/fft"

-- The solution whose mean is 0.
def solve [n] (source: [n][n]f64) : [n][n]f64 =
  let spectrum = fft.f64.rfft2 source
  let divided i j =
    let eigenvalue = f64.i64 (i64.min i (n - i) ** 2 + j ** 2)
    in fft.f64.complex.scale (if eigenvalue == 0 then 0 else 1 / eigenvalue) spectrum[i, j]
  in fft.f64.irfft2 n (tabulate_2d n (n / 2 + 1) divided)

def main (n: i64) : f64 =
  let position i = 2 * f64.pi * f64.i64 i / f64.i64 n
  let on_grid f = tabulate_2d n n (\i j -> f (position i) (position j))
  let exact x y = f64.exp (f64.sin x) * f64.cos (2 * y)
  let source x y = (4 + f64.sin x - f64.cos x ** 2) * exact x y
  let errors = map2 (-) (flatten (solve (on_grid source))) (flatten (on_grid exact))
  in f64.maximum (map f64.abs errors)

entry is_exact n = main n < 1e-12
