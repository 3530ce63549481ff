-- Each way to update a bin: a hardware atomic, compare-and-swap and a lock; in a block's own
-- memory for few bins, in several passes for more, and in global memory, with or without copies, for
-- many.
-- ==
-- entry: added multiplied paired narrow
-- input { 7i64 0i64 } output { true }
-- input { 7i64 1000i64 } output { true }
-- input { 5000i64 1000i64 } output { true }
-- input { 1500i64 30000i64 } output { true }
-- input { 13001i64 170000i64 } output { true }

def keys (bins: i64) n = #[opaque] tabulate n (\i -> i * 31 % (bins + 2) - 1)

def agrees [n] 't (eq: t -> t -> bool) (op: t -> t -> t) (ne: t) (bins: i64) (values: [n]t) =
  let is = keys bins n
  let expected =
    loop counts = replicate bins ne for (i, x) in zip is values do
      if i >= 0 && i < bins then counts with [i] = copy (op counts[i] x) else counts
  in and (map2 eq (hist op ne bins is values) expected)

entry added bins n = agrees (==) (+) 0 bins (iota n)

entry multiplied bins n = agrees (==) (*) 1 bins (tabulate n (\i -> 2 * i32.i64 i + 1))

entry narrow bins n =
  agrees (==) (+) 0 bins (tabulate n u8.i64)
  && agrees (==) i16.max i16.lowest bins (tabulate n (\i -> i16.i64 (i * 77)))
  && agrees (==) (!=) false bins (tabulate n (\i -> i % 3 == 0))

entry paired bins n =
  let larger (a: i64, i: i64) (b, j) = if a > b || (a == b && i < j) then (a, i) else (b, j)
  in agrees (==) larger (-1, 0) bins (tabulate n (\i -> (i % 13, i)))
