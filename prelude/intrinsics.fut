-- | ignore

-- The types of what the compiler implements itself, reachable as `intrinsics.name`.
--
-- The built-in operators are intrinsics too, but are not listed: no module type can say which
-- types an overloaded operator accepts.

module type intrinsics = {
  -- Scalar operations are chosen by the type of their operand, which must be primitive.

  val add 't : t -> t -> t
  val sub 't : t -> t -> t
  val mul 't : t -> t -> t
  val div 't : t -> t -> t
  val mod 't : t -> t -> t
  val quot 't : t -> t -> t
  val rem 't : t -> t -> t
  val pow 't : t -> t -> t
  val min 't : t -> t -> t
  val max 't : t -> t -> t
  val and 't : t -> t -> t
  val or 't : t -> t -> t
  val xor 't : t -> t -> t

  -- `shr` is `ashr` for a signed type and `lshr` for an unsigned one.
  val shl 't : t -> t -> t
  val shr 't : t -> t -> t
  val ashr 't : t -> t -> t
  val lshr 't : t -> t -> t
  val mul_hi 't : t -> t -> t
  val neg 't : t -> t
  val abs 't : t -> t
  val sgn 't : t -> t
  val not 't : t -> t
  val eq 't : t -> t -> bool
  val neq 't : t -> t -> bool
  val lt 't : t -> t -> bool
  val le 't : t -> t -> bool
  val gt 't : t -> t -> bool
  val ge 't : t -> t -> bool
  val popc 't : t -> i32
  val clz 't : t -> i32
  val ctz 't : t -> i32

  -- `convert` keeps the number, as far as it can, and `reinterpret` keeps the bits.
  val convert 'a 'b : a -> b
  val reinterpret 'a 'b : a -> b

  val sqrt 't : t -> t
  val rsqrt 't : t -> t
  val cbrt 't : t -> t
  val exp 't : t -> t
  val sin 't : t -> t
  val cos 't : t -> t
  val tan 't : t -> t
  val sinpi 't : t -> t
  val cospi 't : t -> t
  val tanpi 't : t -> t
  val asin 't : t -> t
  val acos 't : t -> t
  val atan 't : t -> t
  val asinpi 't : t -> t
  val acospi 't : t -> t
  val atanpi 't : t -> t
  val sinh 't : t -> t
  val cosh 't : t -> t
  val tanh 't : t -> t
  val asinh 't : t -> t
  val acosh 't : t -> t
  val atanh 't : t -> t
  val gamma 't : t -> t
  val lgamma 't : t -> t
  val erf 't : t -> t
  val erfc 't : t -> t
  val log 't : t -> t
  val log2 't : t -> t
  val log10 't : t -> t
  val log1p 't : t -> t
  val ceil 't : t -> t
  val floor 't : t -> t
  val trunc 't : t -> t
  val round 't : t -> t
  val atan2 't : t -> t -> t
  val atan2pi 't : t -> t -> t
  val hypot 't : t -> t -> t
  val nextafter 't : t -> t -> t
  val copysign 't : t -> t -> t
  val fma 't : t -> t -> t -> t
  val ldexp 't : t -> i32 -> t
  val isinf 't : t -> bool
  val isnan 't : t -> bool

  -- Shapes

  val iota : (n: i64) -> *[n]i64
  val replicate 't : (n: i64) -> t -> *[n]t
  val concat [n] [m] 't : [n]t -> [m]t -> *[n + m]t
  val transpose [n] [m] 't : [n][m]t -> [m][n]t
  val flatten [n] [m] 't : [n][m]t -> [n * m]t
  val flatten_three [n] [m] [l] 't : [n][m][l]t -> [n * m * l]t
  val flatten_four [n] [m] [l] [k] 't : [n][m][l][k]t -> [n * m * l * k]t
  val unflatten [k] 't : (n: i64) -> (m: i64) -> [k]t -> [n][m]t
  val copy 't : t -> *t
  val manifest 't : t -> *t
  val opaque 't : t -> t

  val zip [n] 'a 'b : [n]a -> [n]b -> *[n](a, b)
  val unzip [n] 'a 'b : [n](a, b) -> ([n]a, [n]b)
  val zip3 [n] 'a 'b 'c : [n]a -> [n]b -> [n]c -> *[n](a, b, c)
  val unzip3 [n] 'a 'b 'c : [n](a, b, c) -> ([n]a, [n]b, [n]c)
  val zip4 [n] 'a 'b 'c 'd : [n]a -> [n]b -> [n]c -> [n]d -> *[n](a, b, c, d)
  val unzip4 [n] 'a 'b 'c 'd : [n](a, b, c, d) -> ([n]a, [n]b, [n]c, [n]d)
  val zip5 [n] 'a 'b 'c 'd 'e : [n]a -> [n]b -> [n]c -> [n]d -> [n]e -> *[n](a, b, c, d, e)
  val unzip5 [n] 'a 'b 'c 'd 'e : [n](a, b, c, d, e) -> ([n]a, [n]b, [n]c, [n]d, [n]e)

  -- For the standard library. `sort` and `sort_order` take numbers of 32 or 64 bits, and only where
  -- `is_gpu` is false. `require` is `assert` with a message, which must be a literal.

  val sort [n] 't : [n]t -> *[n]t
  val sort_order [n] 't : [n]t -> *[n]i64
  val is_gpu : () -> bool
  val require [n] 't : [n]u8 -> bool -> t -> t

  -- Combinators, with the arguments and results of the prelude's functions of the same names.

  val map [n] 'a 'b : (a -> b) -> [n]a -> *[n]b
  val reduce [n] 'a : (a -> a -> a) -> a -> [n]a -> a
  val reduce_comm [n] 'a : (a -> a -> a) -> a -> [n]a -> a
  val scan [n] 'a : (a -> a -> a) -> a -> [n]a -> *[n]a
  val filter [n] 'a : (a -> bool) -> [n]a -> *[]a
  val partition [n] 'a : (a -> bool) -> [n]a -> ?[k].([k]a, [n - k]a)
  val partition2 [n] 'a :
    (a -> bool) -> (a -> bool) -> [n]a -> ?[k][l].([k]a, [l]a, [n - k - l]a)
  val flatmap [n] 'a 'b 'c :
    (a -> ?[k].([k]b, c)) -> [n]a -> ?[m].([n]i64, [m]bool, [n]i64, [m]b, [n]c)

  val scatter [k] [n] 't : *[k]t -> [n]i64 -> [n]t -> *[k]t
  val scatter_2d [k] [l] [n] 't : *[k][l]t -> [n](i64, i64) -> [n]t -> *[k][l]t
  val scatter_3d [k] [l] [m] [n] 't : *[k][l][m]t -> [n](i64, i64, i64) -> [n]t -> *[k][l][m]t

  -- As `reduce_by_index`.
  val hist_1d [k] [n] 't : *[k]t -> (t -> t -> t) -> t -> [n]i64 -> [n]t -> *[k]t
  val hist_2d [k] [l] [n] 't : *[k][l]t -> (t -> t -> t) -> t -> [n](i64, i64) -> [n]t -> *[k][l]t
  val hist_3d [k] [l] [m] [n] 't :
    *[k][l][m]t -> (t -> t -> t) -> t -> [n](i64, i64, i64) -> [n]t -> *[k][l][m]t

  -- Accumulators: write-only views of an array.

  type~ acc 't
  val acc_write [k] 't : *acc ([k]t) -> i64 -> t -> *acc ([k]t)
  val scatter_stream [k] [n] 'a 'b : *[k]a -> (*acc ([k]a) -> b -> acc ([k]a)) -> [n]b -> *[k]a
  val hist_stream [k] [n] 'a 'b :
    *[k]a -> (a -> a -> a) -> a -> (*acc ([k]a) -> b -> acc ([k]a)) -> [n]b -> *[k]a

  -- Strided views of a flat array. After the offset, an index takes a size and a stride for each
  -- dimension, and an update takes a stride for each.

  val flat_index_2d [n] 't :
    [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> [a][b]t
  val flat_update_2d [n] [a] [b] 't :
    *[n]t -> i64 -> i64 -> i64 -> [a][b]t -> *[n]t
  val flat_index_3d [n] 't :
    [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> (c: i64) -> i64 -> [a][b][c]t
  val flat_update_3d [n] [a] [b] [c] 't :
    *[n]t -> i64 -> i64 -> i64 -> i64 -> [a][b][c]t -> *[n]t
  val flat_index_4d [n] 't :
    [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> (c: i64) -> i64 -> (d: i64) -> i64 ->
    [a][b][c][d]t
  val flat_update_4d [n] [a] [b] [c] [d] 't :
    *[n]t -> i64 -> i64 -> i64 -> i64 -> i64 -> [a][b][c][d]t -> *[n]t

  -- Differentiation

  val jvp2 'a 'b : (a -> b) -> a -> a -> (b, b)
  val vjp2 'a 'b : (a -> b) -> a -> b -> (b, a)
  val with_vjp 'a 'b : (a -> b) -> (b -> b -> a) -> a -> b
}
