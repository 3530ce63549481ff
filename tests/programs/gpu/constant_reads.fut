-- The host reads the constants late, but before it calls a function that uses them.
-- ==
-- input { 2i64 } output { 4953i64 5i64 }

def total = i64.sum (#[opaque] iota 100)

#[noinline]
def shifted (n: i64) = tabulate n (+ total)

def table = shifted 50
def sums = #[opaque] scan (+) 0 (iota 70)
def early = sums[1] + sums[2]
def later = #[opaque] scan (+) 0 (iota 80)

def main (i: i64) = (table[i] + 1, early + later[i - 1])
