import "/raido/segmented"
import "/raido/sparse"
import "/raido/stats"

-- Joining digits is associative, but does not commute.
def append (x: i64, x_scale: i64) (y, y_scale) = (x * y_scale + y, x_scale * y_scale)

entry folded lengths (digits: []i64) =
  let parts = map (\digit -> (digit, 10)) digits
  in ( map (.0) (segmented.reduce append (0, 1) lengths parts)
     , map (.0) (segmented.scan append (0, 1) lengths parts)
     )

entry expanded lengths (xs: []i64) = (segmented.iota lengths, segmented.replicate lengths xs)
entry grouped keys (xs: []i64) = segmented.group keys xs
entry grouped_by (keys: []i64) (xs: []i64) = segmented.group_by (<=) keys xs

entry compressed n m rows columns values =
  let a = sparse.f64.from_triples n m (zip3 rows columns values)
  in (a.starts, a.columns, a.values)

entry products [m] n starts columns values (b: [m][]f64) =
  let a = sparse.f64.from_rows n m starts columns values
  in sparse.f64.((matvec a b[:, 0], matmul a b, to_dense (product a (transpose a))))

entry matvec_slope dense xs change =
  vjp (sparse.f64.matvec (sparse.f64.from_dense dense)) xs change

entry moments xs ys = stats.f32.([mean xs, variance xs, covariance xs ys, correlation xs ys])
entry covariances = stats.f64.covariance_matrix
entry quantiles fractions xs = stats.f64.quantiles fractions xs
