-- | Random numbers that are a pure function of a key and an index.
--
-- A key stands for one endless sequence. Using it twice gives the same numbers, so `split` it for
-- each use. The numbers are the same on every back end and for any number of threads, and the first
-- `n` do not depend on how many are drawn. The generator is Philox4x32-10, by Salmon, Moraes, Dror
-- and Shaw. It is not for cryptography.

import "internal/basics"
import "internal/exact_maths"
import "sort"

local module generator = {
  type key = u64

  -- | The generator itself, which scrambles a counter of four words. The key's low half is its
  -- first word.
  --
  -- >>> random.philox 0 (0, 0, 0, 0)
  -- (1713891541, 3781805453, 3159862348, 2600524760)
  def philox (key: key) (counter: (u32, u32, u32, u32)) : (u32, u32, u32, u32) =
    #[unroll] loop (a, b, c, d) = counter for done < 10i32 do
      let low = u32.u64 key + u32.i32 done * 0x9e3779b9
      let high = u32.u64 (key >> 32) + u32.i32 done * 0xbb67ae85
      in ( u32.mul_hi c 0xcd9e8d57 ^ b ^ low
         , c * 0xcd9e8d57
         , u32.mul_hi a 0xd2511f53 ^ d ^ high
         , a * 0xd2511f53
         )
}

local type key = generator.key

local def join (low: u32) (high: u32) : u64 = u64.u32 low | u64.u32 high << 32

-- | 128 random bits. `purpose` keeps new keys apart from the numbers that are drawn.
local def block (purpose: u32) (key: key) (index: i64) : (u32, u32, u32, u32) =
  generator.philox key (u32.i64 index, u32.i64 (index >> 32), purpose, 0)

local def draw = block 0

-- | `fraction` takes random words to one of equally spaced numbers from 0 below 1, and `spacing` is
-- the gap between those.
local module reals (T: float) (M: exact_maths with t = T.t)
                   (P: {val fraction : u32 -> u32 -> T.t val spacing : T.t}) = {
  local type t = T.t

  -- | A fraction that is half a step away from both 0 and 1. The sum is exact.
  local def inside (low: u32) (high: u32) : t = T.(P.fraction low high + P.spacing * f64 0.5)

  local def minus_log (low: u32) (high: u32) : t = T.neg (M.log (inside low high))

  -- | Number `index` of `uniform`.
  --
  -- >>> random.f64.uniform_at (random.key 1) 2 == (random.f64.uniform (random.key 1) 5)[2]
  -- true
  def uniform_at (key: key) (index: i64) : t =
    let (a, b, _, _) = draw key index
    in P.fraction a b

  -- | Number `index` of `normal`, by the method of Box and Muller.
  --
  -- >>> random.f64.normal_at (random.key 1) 2 == (random.f64.normal (random.key 1) 5)[2]
  -- true
  def normal_at (key: key) (index: i64) : t =
    let (a, b, c, d) = draw key index
    in T.(sqrt (i64 2 * minus_log a b) * M.cospi (inside c d))

  -- | Number `index` of `exponential`.
  --
  -- >>> random.f32.exponential_at (random.key 1) 2 > 0
  -- true
  def exponential_at (key: key) (index: i64) : t =
    let (a, b, _, _) = draw key index
    in minus_log a b

  -- | `n` numbers from 0 below 1.
  --
  -- >>> f32.round (f32.sum (random.f32.uniform (random.key 1) 1000) / 100)
  -- 5
  def uniform (key: key) (n: i64) : *[n]t = tabulate n (uniform_at key)

  -- | `n` normal numbers with mean 0 and variance 1.
  --
  -- >>> f64.round (f64.sum (map (** 2) (random.f64.normal (random.key 1) 1000)) / 200)
  -- 5
  def normal (key: key) (n: i64) : *[n]t = tabulate n (normal_at key)

  -- | `n` exponential numbers with mean 1.
  --
  -- >>> f64.round (f64.sum (random.f64.exponential (random.key 1) 1000) / 200)
  -- 5
  def exponential (key: key) (n: i64) : *[n]t = tabulate n (exponential_at key)
}

local module integers (T: integral) = {
  local type t = T.t

  -- | Number `index` of `uniform`. It scales 128 bits, so its bias is below one part in 2^64.
  --
  -- >>> random.i32.uniform_at (random.key 1) (7, 7) 0
  -- 7
  def uniform_at (key: key) ((least, greatest): (t, t)) (index: i64) : t =
    let least = require "Cannot draw an integer from an empty range." T.(least <= greatest) least
    let count = u64.i64 (T.to_i64 greatest - T.to_i64 least) + 1
    let (a, b, c, d) = draw key index
    let below_point = join c d * count
    let carry = u64.bool (below_point + u64.mul_hi (join a b) count < below_point)
    -- The count wraps to 0 only for the whole range of 64 bits.
    in least T.+ T.u64 (if count == 0 then join c d else u64.mul_hi (join c d) count + carry)

  -- | `n` integers from `least` to `greatest`, both included.
  --
  -- >>> let throws = random.i32.uniform (random.key 1) (1, 6) 99
  -- ... in (i32.minimum throws, i32.maximum throws)
  -- (1, 6)
  def uniform (key: key) (range: (t, t)) (n: i64) : *[n]t = tabulate n (uniform_at key range)
}

module random = {
  open generator

  -- | The key for a seed. Different seeds, even neighbours, give unrelated numbers.
  --
  -- >>> random.key 42
  -- 42
  def key (seed: i64) : key = u64.i64 seed

  -- | A new key for each number, such as that of a step or a particle.
  --
  -- >>> random.fold_in (random.key 1) 0 != random.fold_in (random.key 1) 1
  -- true
  def fold_in (key: key) (number: i64) : key =
    let (a, b, _, _) = block 1 key number
    in join a b

  -- | Two new keys.
  --
  -- >>> let (first, second) = random.split (random.key 1) in first != second
  -- true
  def split (key: key) : (key, key) =
    let (a, b, c, d) = block 2 key 0
    in (join a b, join c d)

  -- | `n` new keys, which are those of `fold_in`.
  --
  -- >>> length (random.keys (random.key 1) 3)
  -- 3
  def keys (key: key) (n: i64) : *[n]key = tabulate n (fold_in key)

  -- | The numbers below `n` in a random order.
  --
  -- >>> i64.sum (random.permutation (random.key 1) 5)
  -- 10
  def permutation (key: key) (n: i64) : *[n]i64 =
    sort.u64.argsort (tabulate n (\index -> let (a, b, _, _) = draw key index in join a b))

  -- | The elements in a random order.
  --
  -- >>> i32.product (random.shuffle (random.key 1) [2, 3, 5])
  -- 30
  def shuffle [n] 't (key: key) (xs: [n]t) : *[n]t = gather xs (permutation key n)

  -- A fraction is the bits after the point of a number from 1 below 2.
  module f32 = reals f32 exact_f32 {
    def fraction (_: u32) (high: u32) = f32.from_bits (0x3f800000 | high >> 9) - 1
    def spacing = f32.epsilon
  }

  module f64 = reals f64 exact_f64 {
    def fraction (low: u32) (high: u32) =
      f64.from_bits (0x3ff0000000000000 | join low high >> 12) - 1
    def spacing = f64.epsilon
  }

  module i8 = integers i8
  module i16 = integers i16
  module i32 = integers i32
  module i64 = integers i64
  module u8 = integers u8
  module u16 = integers u16
  module u32 = integers u32
  module u64 = integers u64
}
