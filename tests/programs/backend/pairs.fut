-- Two gangs share the inner loops of a map that would wait for its own results. Each entry point
-- checks every width up to a few gangs against a plain loop.
-- ==
-- entry: counted divergent totals histogram local_rows
-- input { 5i64 } output { true }
-- compiled input { 70i64 } output { true }
-- structure multicore { Refused 0 }

def stir (x: u32) = (x * 2654435761) ^ (x >> 7)
def stirred (rounds: i64) (i: i64) = loop x = u32.i64 i for _round < rounds do stir x
def settled (i: i64) = loop (x, steps) = (u32.i64 i + 1, 0i64) while x % 8 != 0 && steps < 40 do (stir x, steps + 1)

#[noinline]
def one_by_one (rounds: i64) (i: i64) = (stirred rounds i, settled i)

def up_to (most: i64) (holds: i64 -> bool) = loop all = true for n < most do all && holds n

entry counted (most: i64) =
  up_to most (\n ->
    let xs = opaque (tabulate n (stirred most))
    in up_to n (\i -> xs[i] == (one_by_one most i).0))

entry divergent (most: i64) =
  up_to most (\n ->
    let xs = opaque (tabulate n settled)
    in up_to n (\i -> xs[i] == (one_by_one most i).1))

-- A lone last iteration runs in both gangs, and must count once.
entry totals (most: i64) =
  up_to most (\n ->
    let append (a, shift) (b, more) = (a * more + b, shift * more) : (u32, u32)
    let xs = tabulate n (stirred most)
    let expected =
      loop (sum, digits) = (0, 0) for i < n do
        let x = (one_by_one most i).0 in (sum + x, digits * 3 + x)
    in (u32.sum xs, (reduce append (0, 1) (map (\x -> (x, 3)) xs)).0) == expected)

entry histogram (most: i64) =
  up_to most (\n ->
    let bins = hist (+) 0 5 (tabulate n (\i -> i64.u32 (stirred most i % 5))) (replicate n 1)
    in i64.sum bins == n)

entry local_rows (most: i64) =
  up_to most (\n ->
    let trail i = (loop (row, x) = (replicate most 0, u32.i64 i) for k < most do (row with [k] = stir x, stir x)).0
    let rows = opaque (tabulate n trail)
    in up_to n (\i -> rows[i, most - 1] == (one_by_one most i).0))
