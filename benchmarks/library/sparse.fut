import "/raido/sparse"

def matrix [n] [k] m (starts: [n + 1]i64) (columns: [k]i32) values : sparse.f64.matrix [n] [m] [k] =
  {starts, columns, values, width = replicate m ()}

entry matvec [n] (xs: [n]f64) (starts: [n + 1]i64) columns values =
  sparse.f64.matvec (matrix n starts columns values) xs

entry matmul [n] (b: [n][]f64) (starts: [n + 1]i64) columns values =
  sparse.f64.matmul (matrix n starts columns values) b
