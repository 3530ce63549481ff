-- | The parallel array combinators.
--
-- Where a function takes an operator `op` and an element `ne`, `op` must be associative and `ne`
-- must be neutral for it. Otherwise the result depends on how the work is divided.

import "zip"

-- | Applies `f` to every element.
def map 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = intrinsics.map f as

-- | Another name for `map`.
def map1 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = intrinsics.map f as

-- | Applies `f` to the elements of two arrays, in step.
def map2 'a 'b [n] 'x (f: a -> b -> x) (as: [n]a) (bs: [n]b) : *[n]x =
  intrinsics.map (\(a, b) -> f a b) (zip as bs)

-- | Applies `f` to the elements of three arrays, in step.
def map3 'a 'b 'c [n] 'x (f: a -> b -> c -> x) (as: [n]a) (bs: [n]b) (cs: [n]c) : *[n]x =
  intrinsics.map (\(a, b, c) -> f a b c) (zip3 as bs cs)

-- | Applies `f` to the elements of four arrays, in step.
def map4 'a 'b 'c 'd [n] 'x (f: a -> b -> c -> d -> x)
         (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) : *[n]x =
  intrinsics.map (\(a, b, c, d) -> f a b c d) (zip4 as bs cs ds)

-- | Applies `f` to the elements of five arrays, in step.
def map5 'a 'b 'c 'd 'e [n] 'x (f: a -> b -> c -> d -> e -> x)
         (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) (es: [n]e) : *[n]x =
  intrinsics.map (\(a, b, c, d, e) -> f a b c d e) (zip5 as bs cs ds es)

-- | Combines all elements, in order.
def reduce [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = intrinsics.reduce op ne as

-- | Combines all elements in any order, so `op` must be commutative too.
def reduce_comm [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = intrinsics.reduce_comm op ne as

-- | Element `i` of the result combines the elements up to and including `i`.
def scan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a = intrinsics.scan op ne as

-- | Element `i` of the result combines the elements before `i`.
def exscan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a =
  scan op ne (map (\i -> if i == 0 then ne else #[unsafe] as[i - 1]) (intrinsics.iota n))

-- | Whether `f` holds for every element.
def all [n] 'a (f: a -> bool) (as: [n]a) : bool = reduce_comm (&&) true (map f as)

-- | Whether `f` holds for some element.
def any [n] 'a (f: a -> bool) (as: [n]a) : bool = reduce_comm (||) false (map f as)

-- | Combines each `as[j]` into `dest[is[j]]` with `f`, which must be commutative too. Indices that
-- are out of bounds are skipped.
def reduce_by_index 'a [k] [n] (dest: *[k]a) (f: a -> a -> a) (ne: a)
                    (is: [n]i64) (as: [n]a) : *[k]a =
  intrinsics.hist_1d dest f ne is as

-- | `reduce_by_index` with a pair of indices for each value.
def reduce_by_index_2d 'a [k] [n] [m] (dest: *[k][m]a) (f: a -> a -> a) (ne: a)
                       (is: [n](i64, i64)) (as: [n]a) : *[k][m]a =
  intrinsics.hist_2d dest f ne is as

-- | `reduce_by_index` with three indices for each value.
def reduce_by_index_3d 'a [k] [n] [m] [l] (dest: *[k][m][l]a) (f: a -> a -> a) (ne: a)
                       (is: [n](i64, i64, i64)) (as: [n]a) : *[k][m][l]a =
  intrinsics.hist_3d dest f ne is as

-- | `reduce_by_index` into `k` bins that start as `ne`.
def hist 'a [n] (op: a -> a -> a) (ne: a) (k: i64) (is: [n]i64) (as: [n]a) : *[k]a =
  intrinsics.hist_1d (intrinsics.replicate k ne) op ne is as

-- | Writes each `vs[j]` to `dest[is[j]]`. Indices that are out of bounds are skipped, and an index
-- that occurs twice must come with equal values.
def scatter 't [k] [n] (dest: *[k]t) (is: [n]i64) (vs: [n]t) : *[k]t =
  intrinsics.scatter dest is vs

-- | `scatter` with a pair of indices for each value.
def scatter_2d 't [k] [n] [l] (dest: *[k][n]t) (is: [l](i64, i64)) (vs: [l]t) : *[k][n]t =
  intrinsics.scatter_2d dest is vs

-- | `scatter` with three indices for each value.
def scatter_3d 't [k] [n] [o] [l] (dest: *[k][n][o]t) (is: [l](i64, i64, i64)) (vs: [l]t)
               : *[k][n][o]t =
  intrinsics.scatter_3d dest is vs

-- | `scatter` into `k` copies of `x`.
def spread 't [n] (k: i64) (x: t) (is: [n]i64) (vs: [n]t) : *[k]t =
  intrinsics.scatter (intrinsics.replicate k x) is vs

-- | The elements for which `p` holds, in order.
def filter [n] 'a (p: a -> bool) (as: [n]a) : *[]a = intrinsics.filter p as

-- | The elements for which `p` holds, and the rest.
def partition [n] 'a (p: a -> bool) (as: [n]a) : ?[k].([k]a, [n - k]a) =
  intrinsics.partition p as

-- | The elements for which `p1` holds, those of the others for which `p2` holds, and the rest.
def partition2 [n] 'a (p1: a -> bool) (p2: a -> bool) (as: [n]a)
               : ?[k][l].([k]a, [l]a, [n - k - l]a) =
  intrinsics.partition2 p1 p2 as

-- | Maps each element to a segment of any length and one more value. Returns the segments' lengths,
-- flags that are true where a segment starts, the segments' offsets, the segments joined end to
-- end, and the other values.
def flatmap [n] 'a 'b 'c (f: a -> ?[k].([k]b, c)) (as: [n]a)
            : ?[m].([n]i64, [m]bool, [n]i64, [m]b, [n]c) =
  intrinsics.flatmap f as

-- | `flatmap` for a function that returns only a segment.
def flatmap' [n] 'a 'b (f: a -> ?[k].[k]b) (as: [n]a) : ?[m].([n]i64, [m]bool, [n]i64, [m]b) =
  let (lengths, flags, offsets, elements, _) = flatmap (\a -> (f a, ())) as
  in (lengths, flags, offsets, elements)
