-- | ignore

-- What all the standard library's modules share.

-- | `xs[i]`, where `i` is known to be in bounds. Only the read is unchecked: `#[unsafe]` around
-- more code would also remove the checks of any function that a user has passed in.
def at 't (xs: []t) (i: i64) : t = #[unsafe] xs[i]

def at_2d 't (xss: [][]t) (i: i64) (j: i64) : t = #[unsafe] xss[i, j]

-- | The rows at `order`, which are known to be in bounds.
def gather [n] 't (xs: []t) (order: [n]i64) : *[n]t = map (at xs) order

-- | `x`, whose use fails with the message unless the condition holds.
def require 't (message: []u8) (condition: bool) (x: t) : t = intrinsics.require message condition x

-- | Known when compiling, so the other side of a branch on it leaves no code.
def is_gpu () : bool = intrinsics.is_gpu ()

-- | `count / size`, rounded up. `size` is positive.
def divide_up (count: i64) (size: i64) : i64 = #[unsafe] (count + size - 1) / size

-- | The first index from `low` below `high` at which `holds` is false, or else `high`. It must hold
-- for some first indices and for no others.
def bisect (holds: i64 -> bool) (low: i64) (high: i64) : i64 =
  let (found, _) =
    loop (low, high) while low < high do
      let middle = low + ((high - low) >> 1)
      in if holds middle then (middle + 1, high) else (low, middle)
  in found
