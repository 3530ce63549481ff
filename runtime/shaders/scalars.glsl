// The operations of runtime/core/scalar.h that GLSL lacks or defines otherwise, apart from those of
// maths.glsl.

// Extends the low bits of a number over the rest.
T rd_wrap_narrow(T x) { return bitfieldExtract(x, 0, BITS); }

T rd_wrap_any(T x) { return x; }

// ---- Integers

T rd_add_narrow(T x, T y) { return rd_wrap_T(x + y); }

T rd_sub_narrow(T x, T y) { return rd_wrap_T(x - y); }

T rd_mul_narrow(T x, T y) { return rd_wrap_T(x * y); }

T rd_neg_any(T x) { return rd_wrap_T(-x); }

T rd_not_integer(T x) { return rd_wrap_T(~x); }

T rd_shl_integer(T x, T y) { return rd_wrap_T(x << (uint(y) & BITS - 1u)); }

T rd_shr_integer(T x, T y) { return x >> (uint(y) & BITS - 1u); }

T rd_abs_signed(T x) { return x < 0 ? rd_neg_T(x) : x; }

T rd_abs_unsigned(T x) { return x; }

T rd_sgn_signed(T x) { return T(x > 0) - T(x < 0); }

T rd_sgn_unsigned(T x) { return T(x != 0); }

T rd_div_unsigned(T x, T y) { return x / y; }

T rd_quot_unsigned(T x, T y) { return x / y; }

T rd_mod_unsigned(T x, T y) { return x % y; }

T rd_rem_unsigned(T x, T y) { return x % y; }

T rd_quot_signed(T x, T y) { return y == -1 ? rd_neg_T(x) : x / y; }

// GLSL's own remainder is undefined for negative numbers.
T rd_rem_signed(T x, T y) { return rd_wrap_T(x - rd_quot_T(x, y) * y); }

T rd_div_signed(T x, T y) { return rd_quot_T(x, y) - T(rd_rem_T(x, y) != 0 && (x ^ y) < 0); }

T rd_mod_signed(T x, T y) {
  const T remainder = rd_rem_T(x, y);
  return remainder != 0 && (x ^ y) < 0 ? remainder + y : remainder;
}

T rd_pow_integer(T base, T y) {
  T result = T(1);
  for (U exponent = rd_wrap_U(U(y)); exponent != 0u; exponent >>= 1, base *= base) {
    result *= (exponent & 1u) != 0u ? base : T(1);
  }
  return rd_wrap_T(result);
}

int rd_popc_integer(T x) {
  const uvec2 words = unpackUint2x32(uint64_t(rd_wrap_U(U(x))));
  return bitCount(words.x) + bitCount(words.y);
}

int rd_clz_integer(T x) {
  const uvec2 words = unpackUint2x32(uint64_t(rd_wrap_U(U(x))));
  return BITS - 1 - (words.y != 0u ? 32 + findMSB(words.y) : findMSB(words.x));
}

int rd_ctz_integer(T x) { return x == 0 ? BITS : rd_popc_T(T((U(x) & -U(x)) - 1u)); }

T rd_mul_hi_narrow(T x, T y) { return x * y >> BITS; }

int rd_mul_hi_i32(int x, int y) { return int(int64_t(x) * y >> 32); }

uint rd_mul_hi_u32(uint x, uint y) { return uint(uint64_t(x) * y >> 32); }

uint64_t rd_mul_hi_u64(uint64_t x, uint64_t y) {
  const uint64_t word = 0xfffffffful;
  const uint64_t first = (x >> 32) * (y & word) + ((x & word) * (y & word) >> 32);
  const uint64_t second = (x & word) * (y >> 32) + (first & word);
  return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}

int64_t rd_mul_hi_i64(int64_t x, int64_t y) {
  return int64_t(rd_mul_hi_u64(uint64_t(x), uint64_t(y))) - (x < 0 ? y : 0l) - (y < 0 ? x : 0l);
}

// ---- Booleans

bool rd_min_bool(bool x, bool y) { return x && y; }

bool rd_max_bool(bool x, bool y) { return x || y; }

bool rd_lt_bool(bool x, bool y) { return !x && y; }

bool rd_le_bool(bool x, bool y) { return !x || y; }

// ---- The bits of floats

uint rd_to_bits_f32(float x) { return floatBitsToUint(x); }

float rd_from_bits_f32(uint x) { return uintBitsToFloat(x); }

uint64_t rd_to_bits_f64(double x) { return doubleBitsToUint64(x); }

double rd_from_bits_f64(uint64_t x) { return uint64BitsToDouble(x); }

uint rd_to_bits_f16(uint x) { return x; }

uint rd_from_bits_f16(uint x) { return x; }

T rd_infinity_float() { return rd_from_bits_T(U(2 * BIAS + 1) << FRACTION); }

T rd_nan_float() { return rd_from_bits_T(U(4 * BIAS + 3) << FRACTION - 1); }

T rd_abs_float(T x) { return abs(x); }

// These look at bits, which holds even on a device that takes all numbers to be finite.
bool rd_isnan_float(T x) { return rd_to_bits_T(x) << 1 > U(2 * BIAS + 1) << FRACTION + 1; }

bool rd_isinf_float(T x) { return rd_to_bits_T(x) << 1 == U(2 * BIAS + 1) << FRACTION + 1; }

bool rd_is_finite_float(T x) { return rd_to_bits_T(x) << 1 < U(2 * BIAS + 1) << FRACTION + 1; }

bool rd_has_sign_float(T x) { return rd_to_bits_T(x) >> BITS - 1 != 0u; }

T rd_copysign_float(T x, T y) {
  const U sign = U(1) << BITS - 1;
  return rd_from_bits_T(rd_to_bits_T(x) & ~sign | rd_to_bits_T(y) & sign);
}

T rd_nextafter_float(T x, T y) {
  if (rd_isnan_T(x) || rd_isnan_T(y)) return rd_nan_T();
  if (x == y) return y;
  if (x == 0) return rd_copysign_T(rd_from_bits_T(U(1)), y);
  return rd_from_bits_T(x < y == x > 0 ? rd_to_bits_T(x) + 1u : rd_to_bits_T(x) - 1u);
}

// For -BIAS < n <= BIAS.
T rd_power_of_two_float(int n) { return rd_from_bits_T(U(n + BIAS) << FRACTION); }

T rd_ldexp_float(T x, int y) {
  const int n = clamp(y, 3 - 3 * BIAS, 3 * BIAS - 3);
  const int third = n / 3;
  precise T scaled = x * rd_power_of_two_T(third) * rd_power_of_two_T((n - third) / 2) * rd_power_of_two_T(n - third - (n - third) / 2);
  return scaled;
}

// The magnitude of a finite number that is not zero is the result times 2^exponent. The result's
// highest bit is the one above the fraction.
U rd_significand_float(T x, out int exponent) {
  const U bits = rd_to_bits_T(x) << 1 >> 1;
  const int shift = max(rd_clz_U(bits) - (BITS - 1 - FRACTION), 0);
  exponent = max(int(bits >> FRACTION), 1) - BIAS - FRACTION - shift;
  return bits << shift & (U(1) << FRACTION) - 1u | U(1) << FRACTION;
}

// ---- Arithmetic on floats

T rd_div_float(T x, T y) { return x / y; }

T rd_sqrt_float(T x) { return x < 0 ? rd_nan_T() : sqrt(x); }

T rd_min_float(T x, T y) { return rd_isnan_T(y) || x < y ? x : y; }

T rd_max_float(T x, T y) { return rd_isnan_T(y) || x > y ? x : y; }

T rd_sgn_float(T x) { return rd_isnan_T(x) ? x : T(int(x > 0) - int(x < 0)); }

T rd_floor_float(T x) { return floor(x); }

T rd_ceil_float(T x) { return ceil(x); }

T rd_trunc_float(T x) { return rd_copysign_T(floor(abs(x)), x); }

float rd_round_f32(float x) { return roundEven(x); }

// In double precision, lavapipe's own rounding and truncation leave large numbers as they are.
double rd_round_f64(double x) {
  const double low = floor(x);
  precise double rest = x - low;
  return rd_copysign_f64(rest > 0.5 || (rest == 0.5 && low / 2 != floor(low / 2)) ? low + 1 : low, x);
}

// Long division of the significands is exact.
T rd_rem_float(T x, T y) {
  if (!rd_is_finite_T(x) || rd_isnan_T(y) || y == 0) return rd_nan_T();
  if (abs(x) < abs(y)) return x;
  int exponent, last;
  uint64_t rest = rd_significand_T(x, exponent);
  const uint64_t divisor = rd_significand_T(y, last);
  do {
    const int shift = min(exponent - last, 63 - FRACTION);
    rest = (rest << shift) % divisor;
    exponent -= shift;
  } while (exponent > last);
  return rd_copysign_T(rd_ldexp_T(T(rest), last), x);
}

T rd_mod_float(T x, T y) {
  const T remainder = rd_rem_T(x, y);
  return remainder + (remainder != 0 && x < 0 != y < 0 ? y : T(0));
}

// These two give a rounded result, and what the rounding lost.
T rd_exact_sum_float(T x, T y, out T lost) {
  precise T sum = x + y;
  precise T added = sum - x;
  precise T rest = (x - (sum - added)) + (y - added);
  lost = rest;
  return sum;
}

// Rounding the bits leaves two halves whose products are exact.
T rd_upper_half_float(T x) {
  const int dropped = FRACTION / 2 + 1;
  return rd_from_bits_T(rd_to_bits_T(x) + (U(1) << dropped - 1) >> dropped << dropped);
}

T rd_exact_product_float(T x, T y, out T lost) {
  const T x_high = rd_upper_half_T(x), y_high = rd_upper_half_T(y);
  precise T product = x * y;
  precise T rest = x_high * y_high - product + x_high * (y - y_high) + (x - x_high) * y_high + (x - x_high) * (y - y_high);
  lost = rest;
  return product;
}

// GLSL's own may round the product.
T rd_fma_float(T x, T y, T z) {
  T product_lost, sum_lost;
  const T sum = rd_exact_sum_T(rd_exact_product_T(x, y, product_lost), z, sum_lost);
  precise T lost = product_lost + sum_lost;
  precise T result = sum + lost;
  return rd_is_finite_T(lost) && lost != 0 ? result : sum;
}

// ---- Conversions

int rd_small_integer_part_float(T x) {
  return abs(x) < T(2147483648.0) ? int(x) : rd_is_finite_T(x) ? int(0x80000000u) : 0;
}

uint64_t rd_integer_part_float(T x) {
  const T limit = T(9223372036854775808.0);
  if (abs(x) < limit) return uint64_t(int64_t(x));
  return x > 0 && x < 2 * limit ? uint64_t(x) : x == -limit ? 1ul << 63 : 0ul;
}

float rd_f32_from_f16(uint x) {
  const uint magnitude = x & 0x7fffu;
  const uint bits = magnitude >= 0x7c00u ? magnitude << 13 | 0x7f800000u
                  : magnitude >= 0x400u ? (magnitude << 13) + (112u << 23)
                  : floatBitsToUint(float(magnitude) / 16777216.0);
  return uintBitsToFloat(bits | (x & 0x8000u) << 16);
}

// Rounds by adding a power of two whose unit in the last place equals that of the result.
uint rd_f16_from_float(T x) {
  const uint sign = rd_has_sign_T(x) ? 0x8000u : 0u;
  if (rd_isnan_T(x)) return sign | 0x7e00u;
  if (abs(x) >= 65520) return sign | 0x7c00u;
  const int exponent = max(int(rd_to_bits_T(abs(x)) >> FRACTION) - BIAS, -14);
  precise T shifted = abs(x) + rd_power_of_two_T(exponent + FRACTION - 10);
  return sign | (uint(exponent + 14) << 10) + (uint(rd_to_bits_T(shifted)) & 0xfffu);
}

// An inexact sum is first rounded to the neighbour whose last bit is odd, which the second rounding
// cannot mistake for a tie.
uint rd_fma_f16(uint x, uint y, uint z) {
  float lost;
  precise float product = rd_f32_from_f16(x) * rd_f32_from_f16(y);
  const float sum = rd_exact_sum_f32(product, rd_f32_from_f16(z), lost);
  uint bits = floatBitsToUint(sum);
  if (abs(lost) > 0 && bits % 2u == 0u) bits = lost > 0 == sum > 0 ? bits + 1u : bits - 1u;
  return rd_f16_from_f32(uintBitsToFloat(bits));
}

uint rd_nextafter_f16(uint x, uint y) {
  const float from = rd_f32_from_f16(x), to = rd_f32_from_f16(y);
  if (rd_isnan_f32(from) || rd_isnan_f32(to)) return 0x7e00u;
  if (from == to) return y;
  if (from == 0) return y & 0x8000u | 1u;
  return from < to == x < 0x8000u ? x + 1u : x - 1u;
}
