-- Fill a Bloom filter with keys, then keep the queries that it may hold.
-- ==
-- random input { [500000]u64 [600000]u64 } auto output

def words : i64 = 1 << 16
def probes : i64 = 5

-- This is the finishing step of MurmurHash3.
def mix (key: u64) : u64 =
  let fold (x: u64) = x ^ (x >> 33)
  in fold (fold (fold key * 0xff51afd7ed558ccd) * 0xc4ceb9fe1a85ec53)

-- The two halves of one hash give all the probes of a key.
def locations (key: u64) : [probes]{word: i64, mask: u64} =
  let hash = mix key
  let (start, stride) = (hash >> 32, (hash & 0xffffffff) | 1)
  in tabulate probes (\probe ->
       let bit = (start + u64.i64 probe * stride) % u64.i64 (64 * words)
       in {word = i64.u64 (bit / 64), mask = 1 << (bit % 64)})

def build (keys: []u64) : [words]u64 =
  let wanted = flatten (map locations keys)
  in hist (|) 0 words (map (.word) wanted) (map (.mask) wanted)

def may_hold (bits: [words]u64) (key: u64) : bool =
  all (\{word, mask} -> bits[word] & mask != 0) (locations key)

def main (keys: []u64) (queries: []u64) : []u64 = filter (may_hold (build keys)) queries
