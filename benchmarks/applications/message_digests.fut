-- The SHA-256 digests of many short messages.
-- ==
-- random input { [100000][80]u8 } auto output

def primes : [64]i64 =
  take 64 (filter (\n -> all (\divisor -> n % divisor != 0) (2..<n)) (2..<320))

-- The standard's constants are the leading bits of the fractional parts of roots of primes.
def fraction_bits (x: f64) : u32 = u32.i64 (i64.f64 ((x - f64.floor x) * 4294967296))
def round_constants : [64]u32 = map (f64.i64 >-> f64.cbrt >-> fraction_bits) primes
def initial_state : [8]u32 = map (f64.i64 >-> f64.sqrt >-> fraction_bits) (take 8 primes)

def rotate_right (x: u32) (count: u32) : u32 = (x >> count) | (x << (32 - count))

def schedule (block: [16]u32) : [64]u32 =
  loop words = replicate 64 0 with [:16] = block for i in 16..<64 do
    let (early, late) = (words[i - 15], words[i - 2])
    let early_mix = rotate_right early 7 ^ rotate_right early 18 ^ (early >> 3)
    let late_mix = rotate_right late 17 ^ rotate_right late 19 ^ (late >> 10)
    in words with [i] = words[i - 16] + early_mix + words[i - 7] + late_mix

def compress (state: [8]u32) (block: [16]u32) : [8]u32 =
  let start = (state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7])
  let (a, b, c, d, e, f, g, h) =
    loop (a, b, c, d, e, f, g, h) = start for word in map2 (+) round_constants (schedule block) do
      let choice = (e & f) ^ (!e & g)
      let majority = (a & b) ^ (a & c) ^ (b & c)
      let first = h + (rotate_right e 6 ^ rotate_right e 11 ^ rotate_right e 25) + choice + word
      let second = (rotate_right a 2 ^ rotate_right a 13 ^ rotate_right a 22) + majority
      in (first + second, a, b, c, d + first, e, f, g)
  in map2 (+) state [a, b, c, d, e, f, g, h]

-- A message is followed by a set bit, then zeros, then its length in bits.
def padded_blocks [n] (message: [n]u8) : [][16]u32 =
  let count = (n + 8) / 64 + 1
  let byte i =
    let from_end = 64 * count - 1 - i
    in if i < n then message[i]
       else if i == n then 0x80
       else if from_end < 8 then u8.i64 ((8 * n) >> (8 * from_end))
       else 0
  let word start = loop word = 0 for i < 4 do (word << 8) | u32.u8 (byte (start + i))
  in tabulate_2d count 16 (\block i -> word (64 * block + 4 * i))

def main [m] (messages: [m][]u8) : [m][8]u32 =
  map (\message -> foldl compress (copy initial_state) (padded_blocks message)) messages
