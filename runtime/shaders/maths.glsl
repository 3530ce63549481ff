// The functions of C's maths library. GLSL has few of them in double precision, and promises little of
// the others, so these serve for both. benchmarks/shader_maths.py measures their errors.
//
// Each series is a loop of constant length, which the driver unrolls. Some functions pass a number as
// a *pair*: its rounded value, and what that lacks.

// ---- Exponentials and logarithms

// The first part of log 2 is short enough for its products with exponents to be exact.
T rd_log_two_float(out T rest) {
  rest = T(BITS == 32 ? 1.428606765330187e-06lf : -4.2009150726810846e-11lf);
  return T(BITS == 32 ? 0.693145751953125lf : 0.6931471806019545lf);
}

// e^x - 1 - x, for |x| <= log 2 / 2.
T rd_exp_tail_float(T x) {
  const int terms = BITS == 32 ? 7 : 13;
  T sum = T(0), factorial = T(BITS == 32 ? 5040.0lf : 6227020800.0lf);
  [[unroll]] for (int k = terms; k >= 2; k--) {
    sum = sum * x + T(1) / factorial;
    factorial /= T(k);
  }
  return sum * x * x;
}

T rd_exp_pair_float(T x, T x_rest) {
  if (rd_isnan_T(x)) return x;
  const T limit = T(2 * BIAS);
  if (abs(x) > limit) return x < 0 ? T(0) : rd_infinity_T();
  T log_rest, lost;
  const T log_two = rd_log_two_T(log_rest);
  const T n = rd_round_T(x * T(1.4426950408889634lf));
  precise T near = x - n * log_two;
  precise T far = x_rest - n * log_rest;
  const T r = rd_exact_sum_T(near, far, lost);
  precise T result = T(1) + (r + (rd_exp_tail_T(r) + lost));
  return rd_ldexp_T(result, int(n));
}

T rd_exp_float(T x) { return rd_exp_pair_T(x, T(0)); }

// e^x - 1.
T rd_expm1_float(T x) { return abs(x) < T(0.35) ? x + rd_exp_tail_T(x) : rd_exp_T(x) - 1; }

// For a positive finite x, which is 2^n m with m near 1: log m, as a pair. That is 2 atanh s, where
// s = (m - 1) / (m + 1).
T rd_log_reduced_float(T x, out T n, out T rest) {
  int exponent;
  const U significand = rd_significand_T(x, exponent);
  const int halves = int(significand > U(T(1.4142135623730951lf) * T(U(1) << FRACTION)));
  const T m = rd_from_bits_T(significand + (U(BIAS - 1 - halves) << FRACTION));
  n = T(exponent + FRACTION + halves);
  T divisor_rest, product_rest;
  const T divisor = rd_exact_sum_T(m, T(1), divisor_rest);
  precise T f = m - 1;
  precise T s = f / divisor;
  const T product = rd_exact_product_T(s, divisor, product_rest);
  precise T s_rest = (f - product - product_rest - s * divisor_rest) / divisor;
  T series = T(0);
  [[unroll]] for (int k = BITS == 32 ? 11 : 23; k >= 3; k -= 2) series = (series + T(2) / T(k)) * (s * s);
  return rd_exact_sum_T(2 * s, 2 * s_rest * (1 + s * s) + s * series, rest);
}

// The logarithm of a positive finite number, as a pair.
T rd_log_pair_float(T x, out T rest) {
  T n, reduced_rest, log_rest, lost;
  const T reduced = rd_log_reduced_T(x, n, reduced_rest);
  const T sum = rd_exact_sum_T(n * rd_log_two_T(log_rest), reduced, lost);
  return rd_exact_sum_T(sum, lost + reduced_rest + n * log_rest, rest);
}

// What a logarithm gives for a number that is not positive and finite, or else `usual`.
T rd_checked_log_float(T x, T usual) {
  return x == 0 ? -rd_infinity_T() : x < 0 ? rd_nan_T() : rd_is_finite_T(x) ? usual : x;
}

T rd_log_float(T x) {
  T rest;
  return rd_checked_log_T(x, rd_log_pair_T(x, rest));
}

T rd_log2_float(T x) {
  T n, rest;
  const T reduced = rd_log_reduced_T(x, n, rest);
  return rd_checked_log_T(x, n + reduced * T(1.4426950408889634lf));
}

T rd_log10_float(T x) {
  const T factor = T(0.4342944819032518lf), factor_rest = T(BITS == 32 ? -1.0103049952192578e-08lf : 1.098319650216765e-17lf);
  T rest, lost;
  const T natural = rd_log_pair_T(x, rest);
  const T product = rd_exact_product_T(natural, factor, lost);
  precise T result = product + (lost + rest * factor + natural * factor_rest);
  return rd_checked_log_T(x, result);
}

T rd_log1p_float(T x) {
  T lost;
  const T sum = rd_exact_sum_T(T(1), x, lost);
  return sum == 1 ? x : rd_checked_log_T(sum, rd_log_T(sum) + lost / sum);
}

// e^(y log x + addend), for a positive finite x.
T rd_positive_power_float(T x, T y, T addend) {
  T log_rest, product_rest, lost;
  const T logarithm = rd_log_pair_T(x, log_rest);
  const T product = rd_exact_product_T(y, logarithm, product_rest);
  if (!rd_is_finite_T(product_rest)) return rd_exp_T(product);
  const T sum = rd_exact_sum_T(product, addend, lost);
  return rd_exp_pair_T(sum, lost + product_rest + y * log_rest);
}

T rd_pow_float(T x, T y) {
  if (y == 0 || x == 1 || (x == -1 && rd_isinf_T(y))) return T(1);
  const bool is_whole = y == floor(y);
  if (rd_isnan_T(x) || rd_isnan_T(y) || (x < 0 && rd_is_finite_T(x) && !is_whole)) return rd_nan_T();
  const T magnitude = x == 0 || rd_isinf_T(x) || rd_isinf_T(y) ? (abs(x) > 1 == y > 0 ? rd_infinity_T() : T(0))
                    : abs(x) == 1 ? T(1) : rd_positive_power_T(abs(x), y, T(0));
  return is_whole && y / 2 != floor(y / 2) ? rd_copysign_T(magnitude, x) : magnitude;
}

T rd_cbrt_float(T x) {
  if (x == 0 || !rd_is_finite_T(x)) return x;
  const T root = rd_copysign_T(rd_exp_T(rd_log_T(abs(x)) / 3), x);
  precise T better = root + (x / (root * root) - root) / 3;
  return better;
}

T rd_hypot_float(T x, T y) {
  if (rd_isinf_T(x) || rd_isinf_T(y)) return rd_infinity_T();
  const int n = clamp(int(rd_to_bits_T(max(abs(x), abs(y))) >> FRACTION) - BIAS, 2 - BIAS, BIAS - 2);
  precise T first = x * rd_power_of_two_T(-n), second = y * rd_power_of_two_T(-n);
  precise T result = sqrt(first * first + second * second) * rd_power_of_two_T(n);
  return result;
}

// ---- Hyperbolic functions

// e^x / 2, which is finite for a little longer than e^x.
T rd_half_exp_float(T x) {
  const T root = rd_exp_T(x / 2);
  precise T result = root / 2 * root;
  return result;
}

T rd_sinh_float(T x) {
  if (abs(x) > BIAS / 2) return rd_copysign_T(rd_half_exp_T(abs(x)), x);
  const T growth = rd_expm1_T(abs(x));
  return rd_copysign_T((growth + growth / (growth + 1)) / 2, x);
}

T rd_cosh_float(T x) {
  if (abs(x) > BIAS / 2) return rd_half_exp_T(abs(x));
  const T power = rd_exp_T(abs(x));
  return (power + 1 / power) / 2;
}

T rd_tanh_float(T x) {
  const T growth = rd_expm1_T(-2 * abs(x));
  return rd_copysign_T(growth / (growth + 2), x);
}

T rd_asinh_float(T x) {
  const T a = abs(x);
  if (a > T(1e10)) return rd_copysign_T(rd_log_T(a) + T(0.6931471805599453lf), x);
  return rd_copysign_T(rd_log1p_T(a + a * a / (1 + sqrt(1 + a * a))), x);
}

T rd_acosh_float(T x) {
  if (x < 1) return rd_nan_T();
  if (x > T(1e10)) return rd_log_T(x) + T(0.6931471805599453lf);
  precise T excess = x - 1;
  return rd_log1p_T(excess + sqrt(excess * (excess + 2)));
}

T rd_atanh_float(T x) {
  return abs(x) > 1 ? rd_nan_T() : rd_copysign_T(rd_log1p_T(2 * abs(x) / (1 - abs(x))) / 2, x);
}

// ---- Trigonometry

// The bits of 2 / pi, after two words of zeros.
const uint64_t rd_two_over_pi[21] = {0ul, 0ul,
  0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul, 0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul,
  0x06492eea09d1921cul, 0xfe1deb1cb129a73eul, 0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul,
  0x9c845f8bbdf9283bul, 0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
  0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul};

uint64_t rd_bits_of_two_over_pi(int first) {
  return rd_two_over_pi[first / 64] << first % 64 | rd_two_over_pi[first / 64 + 1] >> 1 >> 63 - first % 64;
}

// As Payne and Hanek do, this multiplies by only those bits of 2 / pi that affect the quadrant and the
// fraction.
T rd_reduce_huge_angle_float(T x, out int quadrant) {
  int exponent;
  const uint64_t significand = rd_significand_T(x, exponent);
  const int first = exponent - 2 + 128;
  const uint64_t middle = rd_bits_of_two_over_pi(first + 64);
  const uint64_t carried = rd_mul_hi_u64(significand, rd_bits_of_two_over_pi(first + 128));
  const uint64_t low = significand * middle + carried;
  const uint64_t high = significand * rd_bits_of_two_over_pi(first) + rd_mul_hi_u64(significand, middle) + uint64_t(low < carried);
  quadrant = int(high + (1ul << 61) >> 62);
  const T fraction = T(int64_t(high << 2) >> 2) + T(low) / T(18446744073709551616.0lf);
  return fraction * T(1.5707963267948966lf / 4611686018427387904.0lf);
}

// A positive finite x is the result plus a multiple of pi / 2. The first parts of that are short enough
// for their products to be exact.
T rd_reduce_angle_float(T x, out int quadrant) {
  if (x > (BITS == 32 ? 6000 : 1000000)) return rd_reduce_huge_angle_T(x, quadrant);
  const T n = rd_round_T(x * T(0.6366197723675814lf));
  quadrant = int(n);
#if BITS == 32
  precise T rest = x - n * 1.57080078125 + n * 4.453584551811218e-06 + n * 8.706138032721356e-10 - n * 6.223371969669989e-14;
#else
  precise T rest = x - n * 1.5707963267341256lf - n * 6.077100506303966e-11lf - n * 2.0222662487959506e-21lf;
#endif
  return rest;
}

// sin (r + quadrant pi / 2), for |r| <= pi / 4.
T rd_sine_float(T r, int quadrant) {
  const bool is_cosine = (quadrant & 1) != 0;
  const T square = r * r;
  T series = T(0);
  [[unroll]] for (int k = BITS == 32 ? 10 : 18; k >= 2; k -= 2) {
    series = (1 + series) * square * (is_cosine ? T(-1) / T(k * (k - 1)) : T(-1) / T(k * (k + 1)));
  }
  const T first = is_cosine ? T(1) : r;
  const T result = first + first * series;
  return (quadrant & 2) != 0 ? -result : result;
}

T rd_sin_float(T x) {
  if (!rd_is_finite_T(x)) return rd_nan_T();
  int quadrant;
  const T r = rd_reduce_angle_T(abs(x), quadrant);
  return rd_sine_T(r, rd_has_sign_T(x) ? quadrant + 2 : quadrant);
}

T rd_cos_float(T x) {
  if (!rd_is_finite_T(x)) return rd_nan_T();
  int quadrant;
  const T r = rd_reduce_angle_T(abs(x), quadrant);
  return rd_sine_T(r, quadrant + 1);
}

T rd_tan_float(T x) { return rd_sin_T(x) / rd_cos_T(x); }

// For 0 <= x <= 1.
T rd_small_atan_float(T x) {
  const bool is_moved = x > T(0.41421356237309503lf);
  const T r = is_moved ? (x - 1) / (x + 1) : x;
  T series = T(0);
  [[unroll]] for (int k = BITS == 32 ? 19 : 41; k >= 3; k -= 2) series = (series + T(1) / T(k)) * -(r * r);
  return (is_moved ? T(0.7853981633974483lf) : T(0)) + (r + r * series);
}

T rd_atan2_float(T y, T x) {
  if (rd_isnan_T(x) || rd_isnan_T(y)) return rd_nan_T();
  const T less = min(abs(x), abs(y)), more = max(abs(x), abs(y));
  T angle = rd_small_atan_T(more == 0 ? T(0) : less == more ? T(1) : less / more);
  angle = abs(y) > abs(x) ? T(1.5707963267948966lf) - angle : angle;
  return rd_copysign_T(rd_has_sign_T(x) ? T(3.141592653589793lf) - angle : angle, y);
}

T rd_atan_float(T x) { return rd_atan2_T(x, T(1)); }

T rd_other_side_float(T x) {
  precise T square = (1 - x) * (1 + x);
  return rd_sqrt_T(square);
}

T rd_asin_float(T x) { return rd_atan2_T(x, rd_other_side_T(x)); }

T rd_acos_float(T x) { return rd_atan2_T(rd_other_side_T(x), x); }

// ---- Error functions

// For |x| <= 1.
T rd_small_erf_float(T x) {
  T series = T(0);
  [[unroll]] for (int k = BITS == 32 ? 10 : 18; k >= 1; k--) series = (series + T(1) / T(2 * k + 1)) * (x * x) * (T(-1) / T(k));
  return rd_copysign_T(T(1.1283791670955126lf) * (x + x * series), x);
}

// For x >= 1 / 2: the trapezoid rule in steps of a half, with Chiarella and Reichel's correction.
T rd_large_erfc_float(T x) {
  if (x > 30) return T(0);
  T lost, sum = T(0), weight = T(1), ratio = T(0.7788007830714049lf);
  const T square = rd_exact_product_T(x, x, lost);
  [[unroll]] for (int k = 1; k <= (BITS == 32 ? 8 : 13); k++) {
    weight *= ratio;
    ratio *= T(0.6065306597126334lf);
    sum += weight / (T(k * k) / 4 + square);
  }
  const T pole = x < 6 ? 2 / rd_expm1_T(T(12.566370614359172lf) * x) : T(0);
  return rd_exp_pair_T(-square, -lost) * ((sum + T(0.5) / square) * x * T(0.3183098861837907lf)) - pole;
}

T rd_erf_float(T x) { return abs(x) > 1 ? rd_copysign_T(1 - rd_large_erfc_T(abs(x)), x) : rd_small_erf_T(x); }

T rd_erfc_float(T x) {
  if (!(abs(x) >= T(0.5))) return 1 - rd_small_erf_T(x);
  const T tail = rd_large_erfc_T(abs(x));
  return x > 0 ? tail : 2 - tail;
}

// ---- Gamma functions

// Moves a positive x up to where Stirling's series is exact enough. The gamma function of the result is
// `product` times that of x, but for the result's rounding, which is `lost`.
T rd_raise_float(T x, out T product, out T lost) {
  int steps = 0;
  for (product = T(1); x + T(steps) < (BITS == 32 ? 4 : 12); steps++) product *= x + T(steps);
  return rd_exact_sum_T(x, T(steps), lost);
}

// log gamma x - (x - 1 / 2) log x + x
T rd_stirling_float(T x) {
  const T r = 1 / (x * x);
  return T(0.9189385332046728lf) + (T(1) / 12 - r * (T(1) / 360 - r * (T(1) / 1260 - r * (T(1) / 1680 - r * (T(1) / 1188 - r * (T(691) / 360360 - r / 156)))))) / x;
}

T rd_sin_pi_float(T x) {
  const T halves = rd_round_T(2 * x);
  precise T rest = x - halves / 2;
  return rd_sine_T(rest * T(3.141592653589793lf), int(halves - 4 * floor(halves / 4)));
}

T rd_positive_gamma_float(T x) {
  if (x > 200) return rd_infinity_T();
  T product, lost;
  const T raised = rd_raise_T(x, product, lost);
  const T result = rd_positive_power_T(raised, raised - T(0.5), -raised) / product * rd_exp_T(rd_stirling_T(raised) + lost * rd_log_T(raised));
  return x == floor(x) ? rd_round_T(result) : result;
}

// The order of the divisions keeps each within range.
T rd_reflected_gamma_float(T x, T of_magnitude) {
  precise T result = T(-3.141592653589793lf) / rd_sin_pi_T(x) / of_magnitude / x;
  return result;
}

T rd_gamma_float(T x) {
  if (x == 0) return rd_copysign_T(rd_infinity_T(), x);
  if (rd_isnan_T(x) || (x < 0 && x == floor(x))) return rd_nan_T();
  const T positive = rd_positive_gamma_T(abs(x));
  return x > 0 ? positive : rd_reflected_gamma_T(x, positive);
}

T rd_lgamma_float(T x) {
  if (rd_isinf_T(x) || (x <= 0 && x == floor(x))) return rd_infinity_T();
  if (x == 1 || x == 2) return T(0);
  T product, lost;
  const T raised = rd_raise_T(abs(x), product, lost);
  const T positive = (raised - T(0.5)) * (rd_log_T(raised) - 1) + (rd_stirling_T(raised) - T(0.5)) - rd_log_T(product);
  return x > 0 ? positive : rd_log_T(T(3.141592653589793lf) / abs(rd_sin_pi_T(x))) - rd_log_T(-x) - positive;
}
