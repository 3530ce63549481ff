-- A long chain of arithmetic and a walk through a table each leave room for a second gang, though
-- a short chain, a filter and short rows do not. The sizes leave the gangs partly filled and full.
-- ==
-- entry: chain walks
-- input { 0i64 } output { true }
-- input { 1i64 } output { true }
-- input { 11i64 } output { true }
-- input { 1000i64 } output { true }
-- structure multicore { Paired 2 }

import "support"

def stir (rounds: i32) (x: u32) = #[unroll] loop x for _round < rounds do (x ^ x >> 15) * 0x2c1b3c6d

entry chain n =
  let seeds = opaque (tabulate n noise)
  let total = u32.sum (map (stir 24) (opaque seeds))
  in maps (==) n (\i -> stir 24 seeds[i]) && maps (==) n (\i -> stir 2 seeds[i])
     && total == fold (+) 0 n (\i -> stir 24 seeds[i])

entry kept xs = filter (> 7) (map (stir 24) xs)

entry rows (xs: [][2]u32) = map (\row -> stir 24 (row[0] + row[1])) xs

entry walks n =
  let next = opaque (tabulate 256 (\i -> u8.u32 (noise i)))
  let walk i = loop place = u8.i64 i for _step < n do #[unsafe] next[i64.u8 place]
  let ends = opaque (#[vectorise] map walk (iota n))
  in holds n (\i -> ends[i] == walk i)
