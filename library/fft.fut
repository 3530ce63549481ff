-- | Discrete Fourier transforms of any length, in `fft.f32` and `fft.f64`.
--
-- A complex number is a record `{re, im}`, and the module `complex` has its arithmetic. As in
-- NumPy, a forward transform sums `x[j] * exp (-2 pi i * j * k / n)`, and an inverse divides by
-- `n`.

import "internal/basics"
import "internal/fourier"

local module transforms (T: float) = {
  local module core = fourier T
  module complex = core.complex
  type complex = complex.t

  -- Each helper takes the first dimension of its argument and makes it the last of its result.

  local def columns = core.columns

  -- | Swapping the real and imaginary parts before and after a transform inverts it.
  local def swap (z: complex) : complex = {re = z.im, im = z.re}

  local def inverse_columns [n] [m] (xss: [n][m]complex) : [m][n]complex =
    map (map (swap >-> complex.scale T.(recip (i64 n)))) (columns (map (map swap) xss))

  -- | Where the length is even, pairs of reals make one complex number, which halves the work.
  local def real_columns [n] [m] (xss: [n][m]T.t) : [m][n / 2 + 1]complex =
    let xss = require "Cannot transform an empty array of reals." (n > 0) xss
    let half = n / 2
    let is_even = n % 2 == 0
    let packed i j =
      if is_even then complex.make (at_2d xss (2 * i) j) (at_2d xss (2 * i + 1) j)
      else complex.real (at_2d xss i j)
    let spectra = columns (tabulate_2d (if is_even then half else n) m packed)
    let roots = tabulate (half + 1) (core.root n)
    let unpacked j k =
      let z = at_2d spectra j (if k == half then 0 else k)
      let mirrored = complex.conjugate (at_2d spectra j (if k == 0 then 0 else half - k))
      in complex.(scale (T.f64 0.5) (z + mirrored + at roots k * core.quarter_turn (z - mirrored)))
    in tabulate_2d m (n / 2 + 1) (\j k -> if is_even then unpacked j k else at_2d spectra j k)

  local def inverse_real_columns [h] [m] (n: i64) (xss: [h][m]complex) : [m][n]T.t =
    let half = n / 2
    let xss = require "An inverse real transform to n points takes n / 2 + 1 frequencies."
                      (n > 0 && h == half + 1) xss
    let is_even = n % 2 == 0
    -- Real data has no imaginary part at the lowest frequency, nor at the highest of an even
    -- length.
    let given k j = let z = at_2d xss k j in if k == 0 || 2 * k == n then complex.real z.re else z
    let roots = tabulate half (\k -> complex.conjugate (core.root n k))
    let packed k j =
      let (z, mirrored) = (given k j, complex.conjugate (given (half - k) j))
      in complex.(scale (T.f64 0.5) (z + mirrored - at roots k * core.quarter_turn (z - mirrored)))
    let whole k j = if k <= half then given k j else complex.conjugate (given (n - k) j)
    let points = inverse_columns (tabulate_2d (if is_even then half else n) m
                                              (\k j -> if is_even then packed k j else whole k j))
    in tabulate_2d m n (\j i -> let z = at_2d points j (if is_even then i >> 1 else i)
                                in if is_even && i & 1 == 1 then z.im else z.re)

  local def as_column [n] 'a (xs: [n]a) : [n][1]a = #[unsafe] unflatten (sized (n * 1) xs)

  local def merge_inner [n] [m] [l] 'a (xs: [n][m][l]a) : [n][m * l]a =
    #[unsafe] unflatten (sized (n * (m * l)) (flatten_3d xs))

  -- | The transform.
  --
  -- >>> map (.re) (fft.f64.fft (map fft.f64.complex.real [1, 2, 1, 2]))
  -- [6, 0, -2, 0]
  def fft [n] (xs: [n]complex) : [n]complex = head (columns (as_column xs))

  -- | The inverse of `fft`.
  --
  -- >>> map (.re) (fft.f64.ifft (map fft.f64.complex.real [6, 0, -2, 0]))
  -- [1, 2, 1, 2]
  def ifft [n] (xs: [n]complex) : [n]complex = head (inverse_columns (as_column xs))

  -- | `map fft`, but quicker, since the rows share their tables and the vector lanes.
  --
  -- >>> map (map (.re)) (fft.f32.fft_rows (map (map fft.f32.complex.real) [[1, 2], [3, 5]]))
  -- [[3, -1], [8, -2]]
  def fft_rows [m] [n] (xss: [m][n]complex) : [m][n]complex = columns (transpose xss)

  -- | The inverse of `fft_rows`.
  --
  -- >>> map (map (.re)) (fft.f32.ifft_rows (map (map fft.f32.complex.real) [[3, -1]]))
  -- [[1, 2]]
  def ifft_rows [m] [n] (xss: [m][n]complex) : [m][n]complex = inverse_columns (transpose xss)

  -- | The transform in two dimensions.
  --
  -- >>> map (map (.re)) (fft.f64.fft2 (map (map fft.f64.complex.real) [[1, 2], [3, 5]]))
  -- [[11, -3], [-5, 1]]
  def fft2 [n] [m] (xss: [n][m]complex) : [n][m]complex = columns (columns xss)

  -- | The inverse of `fft2`.
  --
  -- >>> map (map (.re)) (fft.f64.ifft2 (map (map fft.f64.complex.real) [[11, -3], [-5, 1]]))
  -- [[1, 2], [3, 5]]
  def ifft2 [n] [m] (xss: [n][m]complex) : [n][m]complex =
    map (map (swap >-> complex.scale T.(recip (i64 n * i64 m)))) (fft2 (map (map swap) xss))

  local def turn [n] [m] [l] (xs: [n][m][l]complex) : [m][l][n]complex =
    unflatten (columns (merge_inner xs))

  -- | The transform in three dimensions.
  --
  -- >>> map (.re) (flatten_3d (fft.f64.fft3 [[[{re = 1, im = 0}]], [[{re = 3, im = 0}]]]))
  -- [4, -2]
  def fft3 [n] [m] [l] (xs: [n][m][l]complex) : [n][m][l]complex = turn (turn (turn xs))

  -- | The inverse of `fft3`.
  --
  -- >>> map (.re) (flatten_3d (fft.f64.ifft3 [[[{re = 4, im = 0}]], [[{re = -2, im = 0}]]]))
  -- [1, 3]
  def ifft3 [n] [m] [l] (xs: [n][m][l]complex) : [n][m][l]complex =
    let finish = swap >-> complex.scale T.(recip (i64 n * i64 m * i64 l))
    in map (map (map finish)) (fft3 (map (map (map swap)) xs))

  -- | The transform of real numbers. The frequencies that are left out are conjugates of these.
  --
  -- >>> map (.re) (fft.f64.rfft [1, 2, 1, 2])
  -- [6, 0, -2]
  def rfft [n] (xs: [n]T.t) : [n / 2 + 1]complex = head (real_columns (as_column xs))

  -- | The inverse of `rfft`, for `n` real numbers.
  --
  -- >>> fft.f64.irfft 3 (fft.f64.rfft [1, 2, 4])
  -- [1, 2, 4]
  def irfft [h] (n: i64) (xs: [h]complex) : [n]T.t = head (inverse_real_columns n (as_column xs))

  -- | `map rfft`, but quicker.
  --
  -- >>> map (map (.re)) (fft.f32.rfft_rows [[1, 2], [3, 5]])
  -- [[3, -1], [8, -2]]
  def rfft_rows [m] [n] (xss: [m][n]T.t) : [m][n / 2 + 1]complex = real_columns (transpose xss)

  -- | The inverse of `rfft_rows`, for rows of `n` real numbers.
  --
  -- >>> fft.f32.irfft_rows 2 (fft.f32.rfft_rows [[1, 2], [3, 5]])
  -- [[1, 2], [3, 5]]
  def irfft_rows [m] [h] (n: i64) (xss: [m][h]complex) : [m][n]T.t =
    inverse_real_columns n (transpose xss)

  -- | The transform of real numbers in two dimensions, with half of the last.
  --
  -- >>> map (map (.re)) (fft.f64.rfft2 [[1, 2], [3, 5]])
  -- [[11, -3], [-5, 1]]
  def rfft2 [n] [m] (xss: [n][m]T.t) : [n][m / 2 + 1]complex = transpose (columns (rfft_rows xss))

  -- | The inverse of `rfft2`, for rows of `m` real numbers.
  --
  -- >>> fft.f64.irfft2 3 (fft.f64.rfft2 [[1, 2, 3], [4, 5, 7]])
  -- [[1, 2, 3], [4, 5, 7]]
  def irfft2 [n] [h] (m: i64) (xss: [n][h]complex) : [n][m]T.t =
    inverse_real_columns m (inverse_columns xss)

  -- | The transform of real numbers in three dimensions, with half of the last.
  --
  -- >>> map (.re) (flatten_3d (fft.f64.rfft3 [[[1, 2]], [[3, 5]]]))
  -- [11, -3, -5, 1]
  def rfft3 [n] [m] [l] (xs: [n][m][l]T.t) : [n][m][l / 2 + 1]complex =
    unflatten (transpose (merge_inner (turn (turn (unflatten (rfft_rows (flatten xs)))))))

  -- | The inverse of `rfft3`, for rows of `l` real numbers.
  --
  -- >>> fft.f64.irfft3 2 (fft.f64.rfft3 [[[1, 2]], [[3, 5]]])
  -- [[[1, 2]], [[3, 5]]]
  def irfft3 [n] [m] [h] (l: i64) (xs: [n][m][h]complex) : [n][m][l]T.t =
    let finish = swap >-> complex.scale T.(recip (i64 n * i64 m))
    let turned = merge_inner (turn (turn (map (map (map swap)) xs)))
    in unflatten (inverse_real_columns l (map (map finish) turned))
}

module fft = {
  module f32 = transforms f32
  module f64 = transforms f64
}
