-- SOACs whose widths are equal polynomials fuse. The one check is that the length is not negative.
-- ==
-- input { 1i64 2i64 } output { [0i64, 3i64, 9i64, 18i64] }
-- structure fuse { Soac 1 Assert 1 }

def main (n: i64) (m: i64) =
  map2 (+) (scan (+) 0 (iota ((n + 1) * m))) (scan (+) 0 (map (* 2) (iota (m + m * n))))
