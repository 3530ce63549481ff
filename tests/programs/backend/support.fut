-- Sequential models of the array combinators. They are written as loops, which are neither threaded
-- nor vectorised, so that the other programs of this folder can compare against them.

def noise (i: i64) : u32 =
  let x = (u32.i64 i + 0x9e3779b9) * 0x85ebca6b
  let x = (x ^ (x >> 15)) * 0xc2b2ae35
  in x ^ (x >> 13)

def noise64 (i: i64) : u64 = u64.u32 (noise i) << 32 | u64.u32 (noise (i + 77777))

-- From -8 to 7, so that sums and products of floats are exact.
def small (i: i64) : i32 = i32.u32 (noise i) >> 28

def holds (n: i64) (test: i64 -> bool) : bool =
  loop all = true for i < n do all && test i

def holds_2d (n: i64) (m: i64) (test: i64 -> i64 -> bool) : bool =
  holds n (\i -> holds m (test i))

def fold 'a (op: a -> a -> a) (start: a) (n: i64) (element: i64 -> a) : a =
  loop total = start for i < n do op total (element i)

-- Whether a map of `f` agrees with `f` applied to one index at a time.
def maps 'a (same: a -> a -> bool) (n: i64) (f: i64 -> a) : bool =
  let mapped = opaque (tabulate n f)
  in holds n (\i -> same mapped[i] (f i))

def matrix 'a (n: i64) (m: i64) (f: i64 -> a) : [n][m]a =
  opaque (tabulate_2d n m (\i j -> f (i * 1009 + j)))
