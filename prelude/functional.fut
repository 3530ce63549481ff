-- | Combinators on functions.

-- | Pipes a value into a function: `x |> f |> g` is `g (f x)`.
def (|>) '^a '^b (x: a) (f: a -> b) : b = f x

-- | `f <| x` is `f x`. Since `f` is evaluated first, it cannot depend on a size that `x` computes.
def (<|) '^a '^b (f: a -> b) (x: a) : b = f x

-- | First `f`, then `g`. The size of what `f` returns must be known beforehand.
def (>->) '^a '^b '^c (f: a -> b) (g: b -> c) (x: a) : c = g (f x)

-- | `>->` with its operands swapped.
def (<-<) '^a '^b '^c (g: b -> c) (f: a -> b) (x: a) : c = g (f x)

-- | Swaps the first two parameters of `f`.
def flip '^a '^b '^c (f: a -> b -> c) (b: b) (a: a) : c = f a b

-- | Lets a function of a pair take the components one at a time.
def curry '^a '^b '^c (f: (a, b) -> c) (a: a) (b: b) : c = f (a, b)

-- | Lets a function of two parameters take them as a pair.
def uncurry '^a '^b '^c (f: a -> b -> c) (a: a, b: b) : c = f a b

-- | Returns its first argument.
def const '^a '^b (x: a) (_: b) : a = x

-- | Returns its argument.
def id '^a (x: a) : a = x

-- | Applies `f` to `x`, `n` times over.
def iterate 'a (n: i32) (f: a -> a) (x: a) : a =
  loop x for _ < n do f x

-- | The first of `x`, `f x`, `f (f x)` and so on for which `p` holds.
def iterate_until 'a (p: a -> bool) (f: a -> a) (x: a) : a =
  loop x while !(p x) do f x

-- | The first of `x`, `f x`, `f (f x)` and so on for which `p` fails.
def iterate_while 'a (p: a -> bool) (f: a -> a) (x: a) : a =
  loop x while p x do f x
