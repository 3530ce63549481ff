-- Count the words of a text by length and by hash, with a segmented scan over its characters.
-- ==
-- random input { [4000000]u8 } auto output

-- The hash is polynomial, and `power` is what shifts a hash past this piece of a word.
type piece = {letters: i32, hash: u32, power: u32}

def nothing : piece = {letters = 0, hash = 0, power = 1}

def join (a: piece) (b: piece) : piece =
  {letters = a.letters + b.letters, hash = a.hash * b.power + b.hash, power = a.power * b.power}

def segmented_scan [n] 't (combine: t -> t -> t) (neutral: t) (starts: [n]bool) (xs: [n]t) : [n]t =
  let step (a_starts, a) (b_starts, b) = (a_starts || b_starts, if b_starts then b else combine a b)
  in map (.1) (scan step (false, neutral) (zip starts xs))

def character (noise: u8) : u8 = if noise < 48 then ' ' else 'a' + noise % 26
def is_letter (c: u8) : bool = c >= 'a' && c <= 'z'

def words [n] (text: [n]u8) : []piece =
  let piece c = if is_letter c then {letters = 1, hash = u32.u8 c, power = 31} else nothing
  let prefixes = segmented_scan join nothing (map (is_letter >-> not) text) (map piece text)
  let ends = tabulate n (\i -> is_letter text[i] && (i == n - 1 || !(is_letter text[i + 1])))
  in zip ends prefixes |> filter (.0) |> map (.1)

def main (noise: []u8) : ([]i32, []i32) =
  let found = words (map character noise)
  let count buckets bucket = hist (+) 0 buckets (map bucket found) (map (const 1) found)
  in ( count 32 (\word -> i64.i32 (i32.min 31 word.letters))
     , count 4096 (\word -> i64.u32 (word.hash % 4096)) )
