-- | ignore

-- A stable sort by unsigned keys, for GPUs. Each pass is a scan and a scatter, for two bits.

import "basics"

local def add (a: (i64, i64, i64)) (b: (i64, i64, i64)) = (a.0 + b.0, a.1 + b.1, a.2 + b.2)

local def sort_by_digit [n] 't (digit: t -> u64) (xs: [n]t) : *[n]t =
  let tally x = (i64.bool (digit x == 0), i64.bool (digit x == 1), i64.bool (digit x == 2))
  let tallies = scan add (0, 0, 0) (map tally xs)
  let (zeros, ones, twos) = at tallies (n - 1)
  let place index x (zeros_here, ones_here, twos_here) =
    match digit x
    case 0 -> zeros_here - 1
    case 1 -> zeros + ones_here - 1
    case 2 -> zeros + ones + twos_here - 1
    case _ -> zeros + ones + twos + index - zeros_here - ones_here - twos_here
  in scatter (#[scratch] copy xs) (map3 place (iota n) xs tallies) xs

-- | The indices that would sort the keys. Bits that all keys share take no pass.
def radix_order [n] (keys: [n]u64) : *[n]i64 =
  let differing = reduce_comm (|) 0 (map (\key -> key ^ at keys 0) keys)
  let (sorted, _) =
    loop (pairs, differing) = (zip keys (iota n), differing) while differing != 0 do
      let shift = u64.i32 (u64.ctz differing)
      in (sort_by_digit (\(key, _) -> (key >> shift) & 3) pairs, differing & !(3 << shift))
  in map (.1) sorted
