-- | ignore

-- Complex numbers, as the module `complex` of `fft.f32` and `fft.f64`.

module complex_numbers (T: float) = {
  type t = {re: T.t, im: T.t}

  -- | The number with these real and imaginary parts.
  --
  -- >>> fft.f64.complex.make 1 2
  -- {im = 2, re = 1}
  def make (re: T.t) (im: T.t) : t = {re, im}

  -- | A real number.
  --
  -- >>> fft.f64.complex.real 3
  -- {im = 0, re = 3}
  def real (re: T.t) : t = {re, im = T.i64 0}

  -- | The number with this magnitude and angle.
  --
  -- >>> fft.f64.complex.polar 2 (f64.pi / 2)
  -- {im = 2, re = 0}
  def polar (magnitude: T.t) (angle: T.t) : t =
    T.(make (magnitude * cos angle) (magnitude * sin angle))

  -- | The complex conjugate.
  --
  -- >>> fft.f64.complex.conjugate {re = 1, im = 2}
  -- {im = -2, re = 1}
  def conjugate (z: t) : t = make z.re (T.neg z.im)

  -- | The product with a real number.
  --
  -- >>> fft.f64.complex.scale 2 {re = 1, im = 2}
  -- {im = 4, re = 2}
  def scale (factor: T.t) (z: t) : t = T.(make (factor * z.re) (factor * z.im))

  -- | The distance from 0.
  --
  -- >>> fft.f64.complex.magnitude {re = 3, im = 4}
  -- 5
  def magnitude (z: t) : T.t = T.hypot z.re z.im

  -- | The angle from the positive reals, from `-pi` to `pi`.
  --
  -- >>> fft.f64.complex.angle {re = -1, im = 0}
  -- 3.141593
  def angle (z: t) : T.t = T.atan2 z.im z.re

  -- | The exponential.
  --
  -- >>> fft.f64.complex.exp {re = 0, im = f64.pi}
  -- {im = 0, re = -1}
  def exp (z: t) : t = polar (T.exp z.re) z.im

  -- | The sum.
  --
  -- >>> fft.f64.complex.(make 1 2 + make 3 4)
  -- {im = 6, re = 4}
  def (+) (a: t) (b: t) : t = T.(make (a.re + b.re) (a.im + b.im))

  -- | The difference.
  --
  -- >>> fft.f64.complex.(make 1 2 - make 3 5)
  -- {im = -3, re = -2}
  def (-) (a: t) (b: t) : t = T.(make (a.re - b.re) (a.im - b.im))

  -- | The product.
  --
  -- >>> fft.f64.complex.(make 0 1 * make 0 1)
  -- {im = 0, re = -1}
  def (*) (a: t) (b: t) : t = T.(make (a.re * b.re - a.im * b.im) (a.re * b.im + a.im * b.re))

  -- | The quotient. The divisor is scaled first, so that its square cannot overflow.
  --
  -- >>> fft.f64.complex.(make 2 0 / make 1 1)
  -- {im = -1, re = 1}
  -- >>> fft.f32.complex.(make 3e38 3e38 / make 3e38 3e38, make 1 1 / make f32.inf 0)
  -- ({im = 0, re = 1}, {im = 0, re = 0})
  def (/) (a: t) (b: t) : t =
    let size = T.(max (abs b.re) (abs b.im))
    let part x = T.(if isinf x then sgn x else x / size)
    let unit = make (part b.re) (part b.im)
    let scaled = a * scale T.(recip (unit.re * unit.re + unit.im * unit.im)) (conjugate unit)
    in T.(make (scaled.re / size) (scaled.im / size))
}
