-- Many short rows are reduced and scanned by groups of a warp's threads, and keep their order.
-- ==
-- entry: reduced scanned
-- input { 70i64 0i64 } output { true }
-- input { 70i64 1i64 } output { true }
-- input { 301i64 9i64 } output { true }
-- input { 301i64 33i64 } output { true }
-- input { 67i64 100i64 } output { true }
-- input { 33i64 512i64 } output { true }
-- input { 33i64 513i64 } output { true }

-- ==
-- structure cuda { Grouped 3 }

-- Composition of affine maps, which does not commute.
def compose (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

def maps rows columns =
  #[opaque] tabulate_2d rows columns (\i j -> let x = i32.i64 (i * 31 + j) in (2 * x + 1, x))

def in_order row = #[sequential] foldl compose (1, 0) row

entry reduced rows columns =
  let given = maps rows columns
  let totals = #[opaque] map (reduce compose (1, 0)) given
  in totals == map in_order given

entry scanned rows columns =
  let given = maps rows columns
  let totals = #[opaque] map (scan compose (1, 0)) given
  in totals == tabulate_2d rows columns (\i j -> in_order given[i, :j + 1])
