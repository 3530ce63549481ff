-- | A module of functions for each primitive type.

-- | Conversions to `t`, each named after the type that it converts from.
--
-- Between integers, surplus bits are dropped, and missing ones copy the sign if `t` is signed and
-- are zero if it is not. A float becomes an integer by dropping its fraction. `false` is 0 and
-- `true` is 1, and every number but 0 is `true`.
module type from_prim = {
  type t

  val i8 : i8 -> t
  val i16 : i16 -> t
  val i32 : i32 -> t
  val i64 : i64 -> t
  val u8 : u8 -> t
  val u16 : u16 -> t
  val u32 : u32 -> t
  val u64 : u64 -> t
  val f16 : f16 -> t
  val f32 : f32 -> t
  val f64 : f64 -> t
  val bool : bool -> t
}

-- | What integers and floats have in common.
module type numeric = {
  include from_prim

  val (+) : t -> t -> t
  val (-) : t -> t -> t
  val (*) : t -> t -> t

  -- | The quotient. That of integers is rounded down.
  val (/) : t -> t -> t

  -- | What `/` leaves over.
  val (%) : t -> t -> t

  -- | The first to the power of the second.
  val (**) : t -> t -> t

  val (==) : t -> t -> bool
  val (!=) : t -> t -> bool
  val (<) : t -> t -> bool
  val (<=) : t -> t -> bool
  val (>) : t -> t -> bool
  val (>=) : t -> t -> bool

  -- | Converts to `i64`.
  val to_i64 : t -> i64

  -- | `-x`
  val neg : t -> t

  -- | The magnitude. That of the lowest signed integer is itself.
  val abs : t -> t

  -- | The lesser. A NaN loses to any number.
  val min : t -> t -> t

  -- | The greater. A NaN loses to any number.
  val max : t -> t -> t

  -- | -1, 0 or 1.
  val sgn : t -> t

  -- | The greatest value, which is infinite for floats.
  val highest : t

  -- | The least value, which is infinite for floats.
  val lowest : t

  -- | The sum, or 0 for no elements.
  val sum [n] : [n]t -> t

  -- | The product, or 1 for no elements.
  val product [n] : [n]t -> t

  -- | The greatest element, or `lowest` if there is none.
  val maximum [n] : [n]t -> t

  -- | The least element, or `highest` if there is none.
  val minimum [n] : [n]t -> t
}

-- | Signed and unsigned integers. Their arithmetic wraps around.
module type integral = {
  include numeric

  -- | The quotient, rounded towards zero.
  val (//) : t -> t -> t

  -- | What `//` leaves over.
  val (%%) : t -> t -> t

  -- | The bits that are set in both.
  val (&) : t -> t -> t

  -- | The bits that are set in either.
  val (|) : t -> t -> t

  -- | The bits that differ.
  val (^) : t -> t -> t

  -- | Flips every bit.
  val not : t -> t

  -- | Shifts to the left.
  val (<<) : t -> t -> t

  -- | Shifts to the right, and keeps the sign.
  val (>>) : t -> t -> t

  -- | Shifts to the right, and fills with zeroes.
  val (>>>) : t -> t -> t

  -- | The width of the type.
  val num_bits : i32

  -- | `get_bit i x` is bit `i` of `x`, counted from the least significant.
  val get_bit : i32 -> t -> i32

  -- | `set_bit i x b` is `x` with bit `i` replaced by `b`.
  val set_bit : i32 -> t -> i32 -> t

  -- | The number of bits that are set.
  val popc : t -> i32

  -- | The number of zeroes above the highest set bit.
  val clz : t -> i32

  -- | The number of zeroes below the lowest set bit.
  val ctz : t -> i32

  -- | The upper half of the double-width product.
  val mul_hi : (x: t) -> (y: t) -> t

  -- | `mul_hi a b + c`
  val mad_hi : (a: t) -> (b: t) -> (c: t) -> t
}

-- | Numbers with fractions, and the elementary functions.
module type real = {
  include numeric

  -- | The first divided by the second.
  val from_fraction : i64 -> i64 -> t

  -- | Converts to `f64`.
  val to_f64 : t -> f64

  -- | `1 / x`
  val recip : t -> t

  -- | The square root.
  val sqrt : t -> t

  -- | `1 / sqrt x`
  val rsqrt : t -> t

  -- | The cube root.
  val cbrt : t -> t

  -- | `e ** x`
  val exp : t -> t

  -- | The natural logarithm.
  val log : t -> t

  -- | The logarithm to base 2.
  val log2 : t -> t

  -- | The logarithm to base 10.
  val log10 : t -> t

  -- | `log (1 + x)`, and accurate even for a tiny `x`.
  val log1p : t -> t

  -- | The sine of an angle in radians.
  val sin : t -> t

  -- | The cosine of an angle in radians.
  val cos : t -> t

  -- | The tangent of an angle in radians.
  val tan : t -> t

  -- | The angle from `-pi / 2` to `pi / 2` that has this sine.
  val asin : t -> t

  -- | The angle from 0 to `pi` that has this cosine.
  val acos : t -> t

  -- | The angle from `-pi / 2` to `pi / 2` that has this tangent.
  val atan : t -> t

  -- | The hyperbolic sine.
  val sinh : t -> t

  -- | The hyperbolic cosine.
  val cosh : t -> t

  -- | The hyperbolic tangent.
  val tanh : t -> t

  -- | The inverse of `sinh`.
  val asinh : t -> t

  -- | The inverse of `cosh`.
  val acosh : t -> t

  -- | The inverse of `tanh`.
  val atanh : t -> t

  -- | `atan2 y x` is the angle of the point `(x, y)`, from `-pi` to `pi`.
  val atan2 : t -> t -> t

  -- | `hypot x y` is the distance of the point `(x, y)` from the origin.
  val hypot : t -> t -> t

  -- | `sin (pi * x)`
  val sinpi : t -> t

  -- | `cos (pi * x)`
  val cospi : t -> t

  -- | `tan (pi * x)`
  val tanpi : t -> t

  -- | `asin x / pi`
  val asinpi : t -> t

  -- | `acos x / pi`
  val acospi : t -> t

  -- | `atan x / pi`
  val atanpi : t -> t

  -- | `atan2 y x / pi`
  val atan2pi : t -> t -> t

  -- | The gamma function. `gamma (n + 1)` is the factorial of `n`.
  val gamma : t -> t

  -- | The logarithm of the magnitude of `gamma`.
  val lgamma : t -> t

  -- | The error function.
  val erf : t -> t

  -- | `1 - erf x`, and accurate even for a large `x`.
  val erfc : t -> t

  -- | Rounds up to a whole number.
  val ceil : t -> t

  -- | Rounds down to a whole number.
  val floor : t -> t

  -- | Rounds towards zero.
  val trunc : t -> t

  -- | The nearest whole number. A tie goes to the even one.
  val round : t -> t

  -- | `lerp a b x` goes from `a` to `b` as `x` goes from 0 to 1.
  val lerp : t -> t -> t -> t

  -- | `a * b + c`, rounded once or twice.
  val mad : (a: t) -> (b: t) -> (c: t) -> t

  -- | `a * b + c`, rounded once.
  val fma : (a: t) -> (b: t) -> (c: t) -> t

  -- | Whether it is infinite, with either sign.
  val isinf : t -> bool

  -- | Whether it is not a number.
  val isnan : t -> bool

  -- | Positive infinity.
  val inf : t

  -- | Not a number, which is unequal even to itself.
  val nan : t

  -- | Half a turn, in radians.
  val pi : t

  -- | The base of the natural logarithm.
  val e : t
}

-- | IEEE 754 numbers.
module type float = {
  include real

  -- | The unsigned integer type of the same width.
  type int_t

  -- | The number that these bits encode.
  val from_bits : int_t -> t

  -- | The bits that encode the number.
  val to_bits : t -> int_t

  -- | The width of the type.
  val num_bits : i32

  -- | `get_bit i x` is bit `i` of `x`, counted from the least significant.
  val get_bit : i32 -> t -> i32

  -- | `set_bit i x b` is `x` with bit `i` replaced by `b`.
  val set_bit : i32 -> t -> i32 -> t

  -- | The gap between 1 and the next number.
  val epsilon : t

  -- | The neighbour of `x` on the side of `y`.
  val nextafter : (x: t) -> (y: t) -> t

  -- | `ldexp x n` is `x * 2 ** n`.
  val ldexp : t -> i32 -> t

  -- | `x` with the sign of `y`.
  val copysign : (x: t) -> (y: t) -> t
}

local module conversions (P: {type t}) = {
  type t = P.t

  def i8 (x: i8) : t = intrinsics.convert x
  def i16 (x: i16) : t = intrinsics.convert x
  def i32 (x: i32) : t = intrinsics.convert x
  def i64 (x: i64) : t = intrinsics.convert x
  def u8 (x: u8) : t = intrinsics.convert x
  def u16 (x: u16) : t = intrinsics.convert x
  def u32 (x: u32) : t = intrinsics.convert x
  def u64 (x: u64) : t = intrinsics.convert x
  def f16 (x: f16) : t = intrinsics.convert x
  def f32 (x: f32) : t = intrinsics.convert x
  def f64 (x: f64) : t = intrinsics.convert x
  def bool (x: bool) : t = intrinsics.convert x
}

local module numbers (P: {type t val highest : t val lowest : t}) = {
  open conversions P

  def (+) (x: t) (y: t) = intrinsics.add x y
  def (-) (x: t) (y: t) = intrinsics.sub x y
  def (*) (x: t) (y: t) = intrinsics.mul x y
  def (/) (x: t) (y: t) = intrinsics.div x y
  def (%) (x: t) (y: t) = intrinsics.mod x y
  def (**) (x: t) (y: t) = intrinsics.pow x y
  def (==) (x: t) (y: t) = intrinsics.eq x y
  def (!=) (x: t) (y: t) = intrinsics.neq x y
  def (<) (x: t) (y: t) = intrinsics.lt x y
  def (<=) (x: t) (y: t) = intrinsics.le x y
  def (>) (x: t) (y: t) = intrinsics.gt x y
  def (>=) (x: t) (y: t) = intrinsics.ge x y

  def to_i64 (x: t) : i64 = intrinsics.convert x
  def neg (x: t) = intrinsics.neg x
  def abs (x: t) = intrinsics.abs x
  def sgn (x: t) = intrinsics.sgn x
  def min (x: t) (y: t) = intrinsics.min x y
  def max (x: t) (y: t) = intrinsics.max x y

  def highest = P.highest
  def lowest = P.lowest

  def sum [n] (xs: [n]t) = intrinsics.reduce_comm (+) (i32 0) xs
  def product [n] (xs: [n]t) = intrinsics.reduce_comm (*) (i32 1) xs
  def maximum [n] (xs: [n]t) = intrinsics.reduce_comm max lowest xs
  def minimum [n] (xs: [n]t) = intrinsics.reduce_comm min highest xs
}

local module bits (P: {type t}) = {
  local def from_i32 (x: i32) : P.t = intrinsics.convert x

  def get_bit (bit: i32) (x: P.t) : i32 =
    intrinsics.convert (intrinsics.lshr x (from_i32 bit)) & 1

  def set_bit (bit: i32) (x: P.t) (value: i32) : P.t =
    let others = intrinsics.and x (intrinsics.not (intrinsics.shl (from_i32 1) (from_i32 bit)))
    in intrinsics.or others (intrinsics.shl (from_i32 value) (from_i32 bit))
}

local module integers (P: {type t val num_bits : i32 val highest : t val lowest : t})
  : integral with t = P.t = {
  open numbers P
  open bits P

  def (//) (x: t) (y: t) = intrinsics.quot x y
  def (%%) (x: t) (y: t) = intrinsics.rem x y
  def (&) (x: t) (y: t) = intrinsics.and x y
  def (|) (x: t) (y: t) = intrinsics.or x y
  def (^) (x: t) (y: t) = intrinsics.xor x y
  def (<<) (x: t) (y: t) = intrinsics.shl x y
  def (>>) (x: t) (y: t) = intrinsics.ashr x y
  def (>>>) (x: t) (y: t) = intrinsics.lshr x y
  def not (x: t) = intrinsics.not x
  def popc (x: t) = intrinsics.popc x
  def clz (x: t) = intrinsics.clz x
  def ctz (x: t) = intrinsics.ctz x
  def mul_hi (x: t) (y: t) = intrinsics.mul_hi x y
  def mad_hi (a: t) (b: t) (c: t) = mul_hi a b + c
  def num_bits = P.num_bits
}

local module floats (P: {type t type int_t val num_bits : i32 val epsilon : t})
  : float with t = P.t with int_t = P.int_t = {
  def inf : P.t = intrinsics.convert (1f64 / 0f64)
  def nan : P.t = intrinsics.convert (intrinsics.reinterpret 0x7FF8_0000_0000_0000u64 : f64)

  open numbers {type t = P.t def highest = inf def lowest = intrinsics.neg inf}
  local module representation = bits {type t = P.int_t}
  type int_t = P.int_t

  def pi = f64 3.141592653589793
  def e = f64 2.718281828459045
  def num_bits = P.num_bits
  def epsilon = P.epsilon

  def from_fraction (x: i64) (y: i64) = i64 x / i64 y
  def to_f64 (x: t) : f64 = intrinsics.convert x
  def from_bits (x: int_t) : t = intrinsics.reinterpret x
  def to_bits (x: t) : int_t = intrinsics.reinterpret x
  def get_bit (bit: i32) (x: t) = representation.get_bit bit (to_bits x)
  def set_bit (bit: i32) (x: t) (value: i32) =
    from_bits (representation.set_bit bit (to_bits x) value)

  def recip (x: t) = i32 1 / x
  def lerp (a: t) (b: t) (x: t) = a + (b - a) * x
  def mad (a: t) (b: t) (c: t) = a * b + c
  def fma (a: t) (b: t) (c: t) = intrinsics.fma a b c
  def ldexp (x: t) (n: i32) = intrinsics.ldexp x n

  def sqrt (x: t) = intrinsics.sqrt x
  def rsqrt (x: t) = intrinsics.rsqrt x
  def cbrt (x: t) = intrinsics.cbrt x
  def exp (x: t) = intrinsics.exp x
  def log (x: t) = intrinsics.log x
  def log2 (x: t) = intrinsics.log2 x
  def log10 (x: t) = intrinsics.log10 x
  def log1p (x: t) = intrinsics.log1p x
  def sin (x: t) = intrinsics.sin x
  def cos (x: t) = intrinsics.cos x
  def tan (x: t) = intrinsics.tan x
  def asin (x: t) = intrinsics.asin x
  def acos (x: t) = intrinsics.acos x
  def atan (x: t) = intrinsics.atan x
  def sinh (x: t) = intrinsics.sinh x
  def cosh (x: t) = intrinsics.cosh x
  def tanh (x: t) = intrinsics.tanh x
  def asinh (x: t) = intrinsics.asinh x
  def acosh (x: t) = intrinsics.acosh x
  def atanh (x: t) = intrinsics.atanh x
  def sinpi (x: t) = intrinsics.sinpi x
  def cospi (x: t) = intrinsics.cospi x
  def tanpi (x: t) = intrinsics.tanpi x
  def asinpi (x: t) = intrinsics.asinpi x
  def acospi (x: t) = intrinsics.acospi x
  def atanpi (x: t) = intrinsics.atanpi x
  def gamma (x: t) = intrinsics.gamma x
  def lgamma (x: t) = intrinsics.lgamma x
  def erf (x: t) = intrinsics.erf x
  def erfc (x: t) = intrinsics.erfc x
  def ceil (x: t) = intrinsics.ceil x
  def floor (x: t) = intrinsics.floor x
  def trunc (x: t) = intrinsics.trunc x
  def round (x: t) = intrinsics.round x
  def isinf (x: t) = intrinsics.isinf x
  def isnan (x: t) = intrinsics.isnan x
  def atan2 (x: t) (y: t) = intrinsics.atan2 x y
  def atan2pi (x: t) (y: t) = intrinsics.atan2pi x y
  def hypot (x: t) (y: t) = intrinsics.hypot x y
  def nextafter (x: t) (y: t) = intrinsics.nextafter x y
  def copysign (x: t) (y: t) = intrinsics.copysign x y
}

module bool : from_prim with t = bool = conversions {type t = bool}

module i8 = integers {
  type t = i8
  def num_bits : i32 = 8
  def highest : t = 127
  def lowest : t = -128
}

module i16 = integers {
  type t = i16
  def num_bits : i32 = 16
  def highest : t = 32767
  def lowest : t = -32768
}

module i32 = integers {
  type t = i32
  def num_bits : i32 = 32
  def highest : t = 2147483647
  def lowest : t = -2147483648
}

module i64 = integers {
  type t = i64
  def num_bits : i32 = 64
  def highest : t = 9223372036854775807
  def lowest : t = -9223372036854775808
}

module u8 = integers {
  type t = u8
  def num_bits : i32 = 8
  def highest : t = 255
  def lowest : t = 0
}

module u16 = integers {
  type t = u16
  def num_bits : i32 = 16
  def highest : t = 65535
  def lowest : t = 0
}

module u32 = integers {
  type t = u32
  def num_bits : i32 = 32
  def highest : t = 4294967295
  def lowest : t = 0
}

module u64 = integers {
  type t = u64
  def num_bits : i32 = 64
  def highest : t = 18446744073709551615
  def lowest : t = 0
}

module f16 = floats {
  type t = f16
  type int_t = u16
  def num_bits : i32 = 16
  def epsilon : t = 0x1.0p-10
}

module f32 = floats {
  type t = f32
  type int_t = u32
  def num_bits : i32 = 32
  def epsilon : t = 0x1.0p-23
}

module f64 = floats {
  type t = f64
  type int_t = u64
  def num_bits : i32 = 64
  def epsilon : t = 0x1.0p-52
}
