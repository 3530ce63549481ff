-- | ignore

-- The Fourier transform along an array's first dimension, on which all of `fft` is built.
--
-- Each *column* is transformed by itself and becomes a row, so `[n][m]` gives `[m][n]`. A processor
-- gives neighbouring columns to its vector lanes, which then all use the same twiddle factors. A
-- long column is first folded into a matrix, and one whose length has a large prime factor becomes
-- a convolution.

import "basics"
import "complex"

-- | A prime factor above this is quicker by convolution.
local def largest_radix : i64 = 61

-- | The radix of the next pass, when `rest` is left of the length. It is at most `largest_radix +
-- 1`.
local def next_radix (rest: i64) : i64 =
  #[unsafe] if rest % 4 == 0 then 4
            else loop radix = 2 while radix <= largest_radix && rest % radix != 0 do radix + 1

local def is_smooth (n: i64) : bool =
  let left = loop rest = n while rest > 1 && next_radix rest <= largest_radix do
               #[unsafe] rest / next_radix rest
  in left <= 1

-- | The greatest divisor that is at most the square root.
local def middle_divisor (n: i64) : i64 =
  let root = bisect (\x -> x * x <= n) 1 (i64.min n (1 << 31) + 1) - 1
  in loop divisor = i64.max 1 root while #[unsafe] n % divisor != 0 do divisor - 1

-- | The least length from `n` on that is a power of two times 1, 3, 5 or 9.
local def quick_length (n: i64) : i64 =
  i64.minimum (map (\odd -> loop length = odd while length < n do 2 * length) [1, 3, 5, 9])

-- | Where the passes leave each frequency: at its number with the digits reversed.
local def scrambled_places (n: i64) : [n]i64 =
  let (places, _) =
    loop (places, rest) = ([0], n) while rest > 1 do
      let radix = next_radix rest
      let rest = #[unsafe] rest / radix
      in (flatten (tabulate radix (\digit -> map (+ digit * rest) places)), rest)
  in #[unsafe] sized n places

module fourier (T: float) = {
  module complex = complex_numbers T
  local type t = complex.t

  -- | `exp (-2 pi i * k / n)`, for `k` from 0 to `n`.
  def root (n: i64) (k: i64) : t =
    let half_turns = T.(i64 (-2) * i64 k / i64 n)
    in complex.make (T.cospi half_turns) (T.sinpi half_turns)

  -- | Multiplies by `-i`.
  def quarter_turn (z: t) : t = complex.make z.im (T.neg z.re)

  local def times (factor: f64) (z: t) : t = complex.scale (T.f64 factor) z

  -- The transforms of 2, 3, 4 and 5 points.

  local def butterfly_2 (x: i64 -> t) : [2]t = complex.([x 0 + x 1, x 0 - x 1])

  local def butterfly_3 (x: i64 -> t) : [3]t =
    complex.(let sum = x 1 + x 2
             let even = x 0 - times 0.5 sum
             let odd = quarter_turn (times 0.8660254037844386 (x 1 - x 2))
             in [x 0 + sum, even + odd, even - odd])

  local def butterfly_4 (x: i64 -> t) : [4]t =
    complex.(let (a, b, c, d) = (x 0 + x 2, x 0 - x 2, x 1 + x 3, quarter_turn (x 1 - x 3))
             in [a + c, b + d, a - c, b - d])

  local def butterfly_5 (x: i64 -> t) : [5]t =
    let (cos_1, cos_2) = (times 0.30901699437494745, times (-0.8090169943749475))
    let (sin_1, sin_2) = (times 0.9510565162951535, times 0.5877852522924731)
    in complex.(let (a, b, c, d) = (x 1 + x 4, x 2 + x 3, x 1 - x 4, x 2 - x 3)
                let (even_1, odd_1) = (x 0 + cos_1 a + cos_2 b, quarter_turn (sin_1 c + sin_2 d))
                let (even_2, odd_2) = (x 0 + cos_2 a + cos_1 b, quarter_turn (sin_2 c - sin_1 d))
                in [x 0 + a + b, even_1 + odd_1, even_2 + odd_2, even_2 - odd_2, even_1 - odd_1])

  -- | The transform of any number of points, straight from its definition.
  local def butterfly [n] (roots: [n]t) (radix: i64) (x: i64 -> t) : [radix]t =
    let step = #[unsafe] n / radix
    let frequency k =
      let (sum, _) =
        loop (sum, power) = (x 0, 0) for j < radix - 1 do
          let power = if power + k < radix then power + k else power + k - radix
          in (sum complex.+ x (j + 1) complex.* at roots (power * step), power)
      in sum
    in tabulate radix frequency

  -- | One pass, after others whose radices multiply to `done`. Every pass reads equal parts of the
  -- array and interleaves its results, which is Pease's arrangement.
  local def pass [n] [radix] (roots: [n]t) (done: i64) (xs: [n]t)
                 (butterfly: (i64 -> t) -> [radix]t) : [n]t =
    let part = #[unsafe] n / radix
    let group start i =
      map2 (\k y -> if k == 0 then y else y complex.* at roots (start * k))
           (iota radix) (butterfly (\j -> at xs (start + i + j * part)))
    let groups = tabulate (#[unsafe] part / done) (\number -> tabulate done (group (number * done)))
    in #[unsafe] sized n (flatten_3d groups)

  local def all_passes [n] (roots: [n]t) (xs: [n]t) : [n]t =
    let (scrambled, _) =
      loop (xs, done) = (xs, 1) while done < n do
        let radix = next_radix (#[unsafe] n / done)
        let ys =
          match radix
          case 4 -> pass roots done xs butterfly_4
          case 2 -> pass roots done xs butterfly_2
          case 3 -> pass roots done xs butterfly_3
          case 5 -> pass roots done xs butterfly_5
          case _ -> pass roots done xs (butterfly roots radix)
        in (ys, done * radix)
    in scrambled

  -- | For a smooth length that fits the cache.
  #[noinline]
  local def short_columns [n] [m] (xss: [n][m]t) : [m][n]t =
    let roots = tabulate n (root n)
    let places = scrambled_places n
    let transform j = gather (all_passes roots (tabulate n (\i -> at_2d xss i j))) places
    in #[vectorise] tabulate m transform

  -- | For a smooth length. Folding it into a matrix also gives the lanes more columns.
  #[noinline]
  local def smooth_columns [n] [m] (xss: [n][m]t) : [m][n]t =
    let rows = if n <= 32 || (n <= 2048 && m >= 16) then 1 else middle_divisor n
    in if rows == 1 then short_columns xss else
       #[unsafe]
       let columns = n / rows
       let first = short_columns (unflatten (sized (rows * (columns * m)) (flatten xss)))
       let first = unflatten (sized (columns * (m * rows)) (flatten first))
       -- A table of all the roots would cost more than the transform, so each is a product of two.
       let near = tabulate_2d columns 32 (\column k -> root n (column * k % n))
       let blocks = divide_up rows 32
       let far = tabulate_2d columns blocks (\column k -> root n (column * k * 32))
       let twiddled =
         tabulate_3d columns m rows (\column j k ->
           first[column, j * rows + k] complex.* near[column, k & 31] complex.* far[column, k >> 5])
       let second = unflatten (short_columns (map flatten twiddled))
       in map (\matrix -> sized n (flatten (transpose matrix))) second

  -- | Bluestein's algorithm: since `2 j k = j * j + k * k - (k - j) ** 2`, the transform is a
  -- convolution with a *chirp*, which may be padded to any length.
  local def convolved_columns [n] [m] (xss: [n][m]t) : [m][n]t =
    #[unsafe]
    let padded = quick_length (2 * n - 1)
    let zero = complex.real (T.i64 0)
    let chirp = tabulate n (\k -> root (2 * n) (k * k % (2 * n)))
    let tap k = let k = i64.min k (padded - k) in if k < n then complex.conjugate chirp[k] else zero
    let filter = head (smooth_columns (tabulate padded (\k -> [tap k])))
    let sample k j = if k < n then xss[k, j] complex.* chirp[k] else zero
    let spectra = smooth_columns (tabulate_2d padded m sample)
    -- Transforming twice reverses, so the second transform is the inverse of the first.
    let backwards = smooth_columns (transpose (map (map2 (complex.*) filter) spectra))
    let point j k = backwards[j, if k == 0 then 0 else padded - k] complex.* chirp[k]
    in tabulate_2d m n (\j k -> complex.scale T.(recip (i64 padded)) (point j k))

  #[noinline]
  def columns [n] [m] (xss: [n][m]t) : [m][n]t =
    if n <= 1 || m == 0 then transpose xss
    else if is_smooth n then smooth_columns xss
    else convolved_columns xss
}
