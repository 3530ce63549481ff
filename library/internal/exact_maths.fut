-- | ignore

-- Logarithms and cosines that give the same bits on every machine, which those of its own maths
-- library do not. They use only operations that IEEE 754 defines exactly. No product meets a sum
-- except in an explicit `fma`, so a C compiler has nothing to fuse.

module type exact_maths = {
  type t

  -- | Of a positive, normal number.
  val log : t -> t

  -- | The cosine of `pi * x`, for `x` from 0 to 1.
  val cospi : t -> t
}

-- | `terms` is how long a series must be for the type. `halve` gives `(e, m)` for `x = 2 ** e * m`,
-- with `m` within a factor of `sqrt 2` of 1.
local module series (T: float) (P: {val terms : i64 val halve : T.t -> (i32, T.t)})
                    : exact_maths with t = T.t = {
  type t = T.t

  -- | `1 + z * c 1 + z * z * c 2 + ...`
  def polynomial (terms: i64) (coefficient: i64 -> f64) (z: t) : t =
    #[unroll] loop sum = T.f64 (coefficient terms) for done < terms do
      T.fma sum z (T.f64 (coefficient (terms - 1 - done)))

  -- log m = 2 atanh ((m - 1) / (m + 1))
  def log (x: t) : t =
    let (power, m) = P.halve x
    let s = T.((m - i64 1) / (m + i64 1))
    let atanh_over_s = polynomial P.terms (\k -> 2 / f64.i64 (2 * k + 1)) T.(s * s)
    in T.(fma s atanh_over_s (i32 power * f64 0.6931471805599453))

  -- The Taylor series of `sin (pi * r) / r`, in `r * r`.
  def sine_coefficient (k: i64) : f64 =
    #[unroll] loop c = f64.pi for j < k do
      -c * f64.pi * f64.pi / f64.i64 ((2 * j + 2) * (2 * j + 3))

  def cospi (x: t) : t =
    let r = T.(f64 0.5 - x)
    in T.(r * polynomial P.terms sine_coefficient (r * r))
}

module exact_f32 = series f32 {
  def terms = 6i64

  def halve (x: f32) =
    let e = i32.u32 (f32.to_bits x - 0x3f3504f3) >> 23
    in (e, f32.from_bits (f32.to_bits x - (u32.i32 e << 23)))
}

module exact_f64 = series f64 {
  def terms = 10i64

  def halve (x: f64) =
    let e = i32.u64 ((f64.to_bits x - 0x3fe6a09e667f3bcd) >> 32) >> 20
    in (e, f64.from_bits (f64.to_bits x - (u64.i64 (i64.i32 e) << 52)))
}
