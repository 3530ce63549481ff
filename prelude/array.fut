-- | Making, reshaping and taking apart arrays. A result without an asterisk is a view of the
-- argument, and costs nothing.

open import "zip"

-- | The number of rows.
def length [n] 't (_: [n]t) : i64 = n

-- | Whether there are no rows.
def null [n] 't (_: [n]t) : bool = n == 0

-- | The first row.
def head [n] 't (x: [n]t) : t = x[0]

-- | The last row.
def last [n] 't (x: [n]t) : t = x[n - 1]

-- | All rows after the first.
def tail [n] 't (x: [n]t) : [n - 1]t = x[1:]

-- | All rows before the last.
def init [n] 't (x: [n]t) : [n - 1]t = x[:n - 1]

-- | The first `i` rows.
def take [n] 't (i: i64) (x: [n]t) : [i]t = x[:i]

-- | All rows after the first `i`.
def drop [n] 't (i: i64) (x: [n]t) : [n - i]t = x[i:]

-- | `xs`, once it is checked at run time to have `n` rows.
def sized [m] 't (n: i64) (xs: [m]t) : [n]t = xs :> [n]t

-- | Undoes `++`.
def split [n] [m] 't (xs: [n + m]t) : ([n]t, [m]t) = (xs[:n], xs[n:] :> [m]t)

-- | The rows from last to first.
def reverse [n] 't (x: [n]t) : [n]t = x[::-1]

-- | The rows of `xs`, then those of `ys`.
def (++) [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = intrinsics.concat xs ys

-- | `++` by name.
def concat [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = intrinsics.concat xs ys

-- | The numbers from 0 to `n - 1`.
def iota (n: i64) : *[n]i64 = intrinsics.iota n

-- | The index of each row.
def indices [n] 't (_: [n]t) : *[n]i64 = intrinsics.iota n

-- | Row `i` of the result is row `(i + r) % n` of `a`.
def rotate [n] 't (r: i64) (a: [n]t) : *[n]t =
  let shift = #[unsafe] r % intrinsics.max n 1
  in intrinsics.map (\i -> #[unsafe] a[if i < n - shift then i + shift else i + shift - n]) (iota n)

-- | `n` copies of `x`.
def replicate 't (n: i64) (x: t) : *[n]t = intrinsics.replicate n x

-- | As many copies of `x` as the context asks for.
def rep 't [n] (x: t) : *[n]t = intrinsics.replicate n x

-- | An equal value that shares no memory with `a`.
def copy 't (a: t) : *t = intrinsics.copy a

-- | As `copy`, and the result is stored in row-major order.
def manifest 't (a: t) : *t = intrinsics.manifest a

-- | The rows, end to end.
def flatten [n] [m] 't (xs: [n][m]t) : [n * m]t = intrinsics.flatten xs

-- | Merges the outer three dimensions.
def flatten_3d [n] [m] [l] 't (xs: [n][m][l]t) : [n * m * l]t = intrinsics.flatten_three xs

-- | Merges the outer four dimensions.
def flatten_4d [n] [m] [l] [k] 't (xs: [n][m][l][k]t) : [n * m * l * k]t =
  intrinsics.flatten_four xs

-- | Splits the outer dimension into the two factors that its type shows.
def unflatten 't [n] [m] (xs: [n * m]t) : [n][m]t = intrinsics.unflatten n m xs

-- | As `unflatten`, with three factors.
def unflatten_3d 't [n] [m] [l] (xs: [n * m * l]t) : [n][m][l]t = unflatten (unflatten xs)

-- | As `unflatten`, with four factors.
def unflatten_4d 't [n] [m] [l] [k] (xs: [n * m * l * k]t) : [n][m][l][k]t =
  unflatten (unflatten_3d xs)

-- | Swaps the outer two dimensions.
def transpose [n] [m] 't (a: [n][m]t) : [m][n]t = intrinsics.transpose a

-- | Whether no element is false.
def and [n] (xs: [n]bool) : bool = intrinsics.reduce_comm (&&) true xs

-- | Whether some element is true.
def or [n] (xs: [n]bool) : bool = intrinsics.reduce_comm (||) false xs

-- | Feeds the rows to `f` one at a time, from the first.
def foldl [n] 'a 'b (f: a -> b -> a) (acc: a) (bs: [n]b) : a =
  loop acc for b in bs do f acc b

-- | Feeds the rows to `f` one at a time, from the last.
def foldr [n] 'a 'b (f: b -> a -> a) (acc: a) (bs: [n]b) : a =
  loop acc for b in reverse bs do f b acc

-- | The array that has `f i` at each index `i`.
def tabulate 'a (n: i64) (f: i64 -> a) : *[n]a = intrinsics.map f (iota n)

-- | The matrix that has `f i j` in row `i` and column `j`.
def tabulate_2d 'a (n: i64) (m: i64) (f: i64 -> i64 -> a) : *[n][m]a =
  tabulate n (\i -> tabulate m (f i))

-- | The array that has `f i j k` at each index `[i, j, k]`.
def tabulate_3d 'a (n: i64) (m: i64) (o: i64) (f: i64 -> i64 -> i64 -> a) : *[n][m][o]a =
  tabulate n (\i -> tabulate_2d m o (f i))
