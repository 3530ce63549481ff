-- A check that fails in one lane of one thread reports that lane's operands.
-- ==
-- input { 100000i64 -1i64 } output { 99999i64 }
-- input { 100000i64 77777i64 } error: Index \[177777\] out of bounds
-- input { 5i64 4i64 } error: Index \[9\] out of bounds

def main (n: i64) (bad: i64) : i64 =
  let xs = opaque (iota n)
  in i64.maximum (tabulate n (\i -> i64.f64 (f64.sqrt (f64.i64 (xs[if i == bad then i + n else i] ** 2)))))
