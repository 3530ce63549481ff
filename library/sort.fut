-- | Sorting, selection and searching.
--
-- The functions of `sort` take a comparison `le`, which must be a total order such as `<=` on
-- integers. `sort.f32` and the other modules for numbers need none, put NaNs last, and sort many
-- times faster. Every sort is stable.

import "internal/basics"
import "internal/merge_sort"
import "internal/radix_sort"

-- | Orders numbered elements by value and then by number, so that no two are equal.
local def precedes 't (le: t -> t -> bool) ((x, i): (t, i64)) ((y, j): (t, i64)) : bool =
  if i < j then le x y else i != j && !(le y x)

-- | The index of the element that has `rank` others before it. Each round keeps the candidates on
-- one side of a pivot, which is taken from a scrambled place.
local def index_of_rank [n] 't (le: t -> t -> bool) (rank: i64) (xs: [n]t) : i64 =
  let (candidates, _) =
    loop (candidates, rank) = (zip xs (iota n), rank) while length candidates > 1 do
      let count = u64.i64 (length candidates)
      let pivot = at candidates (i64.u64 (u64.mul_hi (count * count * 0x9e3779b97f4a7c15) count))
      let side each = i8.bool (each.1 != pivot.1) * if precedes le each pivot then -1 else 1
      let below = i64.sum (map (\each -> i64.bool (side each < 0)) candidates)
      let wanted = i8.i64 (i64.sgn (rank - below))
      in (filter (\each -> side each == wanted) candidates,
          if wanted < 0 then rank else i64.max 0 (rank - below - 1))
  in candidates[0].1

local def top_indices [n] 't (le: t -> t -> bool) (order: (m: i64) -> [m]t -> [m]i64) (k: i64)
                             (xs: [n]t) : [k]i64 =
  let xs = require "Cannot take the top k: k is negative or too large." (0 <= k && k <= n) xs
  -- From the end, so that of equal elements the first ones win.
  let backwards = reverse xs
  let least = if k == 0 then -1 else index_of_rank le (n - k) backwards
  let is_kept i = k > 0 && !(precedes le (at backwards i, i) (at backwards least, least))
  let kept = sized k (filter is_kept (iota n))
  in map (\i -> n - 1 - at kept i) (reverse (order k (gather backwards kept)))

local def without_repeats [n] 't (le: t -> t -> bool) (sorted: [n]t) : *[]t =
  gather sorted (filter (\i -> i == 0 || !(le (at sorted i) (at sorted (i - 1)))) (iota n))

local module comparing = {
  -- | The indices that would sort the elements.
  --
  -- >>> sort.argsort (<=) [30, 10, 20]
  -- [1, 2, 0]
  def argsort [n] 't (le: t -> t -> bool) (xs: [n]t) : *[n]i64 =
    map (.1) (merge_sort (\a b -> le a.0 b.0) (zip xs (iota n)))

  -- | The elements in order.
  --
  -- >>> sort.by (>=) [1, 3, 2]
  -- [3, 2, 1]
  def by [n] 't (le: t -> t -> bool) (xs: [n]t) : *[n]t = gather xs (argsort le xs)

  -- | The elements in the order of their keys, each of which is computed once.
  --
  -- >>> sort.by_key i32.abs (<=) [-3, 1, -1]
  -- [1, -1, -3]
  def by_key [n] 't 'k (key: t -> k) (le: k -> k -> bool) (xs: [n]t) : *[n]t =
    gather xs (argsort le (map key xs))

  -- | The element that sorting would put at index `k`, in expected linear time.
  --
  -- >>> sort.select (<=) 1 [30, 10, 20]
  -- 20
  def select [n] 't (le: t -> t -> bool) (k: i64) (xs: [n]t) : t =
    let k = require "Cannot select: there is no element of that rank." (0 <= k && k < n) k
    in at xs (index_of_rank le k xs)

  -- | The indices of the `k` greatest elements, from the greatest down. Ties go to the first.
  --
  -- >>> sort.top_k_indices (<=) 2 [5, 9, 1, 5]
  -- [1, 0]
  def top_k_indices [n] 't (le: t -> t -> bool) (k: i64) (xs: [n]t) : [k]i64 =
    top_indices le (\_ -> argsort le) k xs

  -- | The `k` greatest elements, from the greatest down. Only they are sorted.
  --
  -- >>> sort.top_k (<=) 2 [5, 9, 1, 7]
  -- [9, 7]
  def top_k [n] 't (le: t -> t -> bool) (k: i64) (xs: [n]t) : *[k]t =
    gather xs (top_k_indices le k xs)

  -- | Merges two sorted arrays. Of equal elements, those of `xs` come first.
  --
  -- >>> sort.merge (<=) [1, 4] [2, 3, 5]
  -- [1, 2, 3, 4, 5]
  def merge [n] [m] 't (le: t -> t -> bool) (xs: [n]t) (ys: [m]t) : *[n + m]t =
    merge_sorted le xs ys

  -- | How many elements of a sorted array are less than `x`.
  --
  -- >>> sort.lower_bound (<=) [1, 2, 2, 3] 2
  -- 1
  def lower_bound [n] 't (le: t -> t -> bool) (sorted: [n]t) (x: t) : i64 =
    bisect (\i -> !(le x (at sorted i))) 0 n

  -- | How many elements of a sorted array are at most `x`.
  --
  -- >>> sort.upper_bound (<=) [1, 2, 2, 3] 2
  -- 3
  def upper_bound [n] 't (le: t -> t -> bool) (sorted: [n]t) (x: t) : i64 =
    bisect (\i -> le (at sorted i) x) 0 n

  -- | The first of each set of equal elements, in order.
  --
  -- >>> sort.unique (<=) [3, 1, 3, 2, 1]
  -- [1, 2, 3]
  def unique [n] 't (le: t -> t -> bool) (xs: [n]t) : *[]t = without_repeats le (by le xs)
}

-- | `wide` is a type of 32 or 64 bits that holds every number, and `key` compares as numbers do.
local module numbers (P: {type t type wide val key : t -> u64}) = {
  local type t = P.t
  local def widen (x: t) : P.wide = intrinsics.convert x

  -- | The order of this module: `<=`, with NaNs equal to each other and above all else.
  --
  -- >>> sort.f32.le f32.inf f32.nan
  -- true
  def le (x: t) (y: t) : bool = intrinsics.le x y || intrinsics.neq y y

  -- | The indices that would sort the numbers.
  --
  -- >>> sort.f32.argsort [f32.nan, 2, 1]
  -- [2, 1, 0]
  def argsort [n] (xs: [n]t) : *[n]i64 =
    if is_gpu () then radix_order (map P.key xs) else intrinsics.sort_order (map widen xs)

  -- | The numbers in ascending order. Zeros of either sign are equal, and so in any order.
  --
  -- >>> sort.f32.sort [3, f32.nan, -1]
  -- [-1, 3, f32.nan]
  def sort [n] (xs: [n]t) : *[n]t =
    if is_gpu () then gather xs (argsort xs)
    else map intrinsics.convert (intrinsics.sort (map widen xs))

  -- | Any elements, in the order of their numeric keys.
  --
  -- >>> sort.i32.by_key (.1) [(true, 2), (false, 1)]
  -- [(false, 1), (true, 2)]
  def by_key [n] 'a (key: a -> t) (xs: [n]a) : *[n]a = gather xs (argsort (map key xs))

  -- | The number that sorting would put at index `k`, in expected linear time.
  --
  -- >>> sort.f64.select 0 [2.5, 1.5]
  -- 1.5
  def select [n] (k: i64) (xs: [n]t) : t = comparing.select le k xs

  -- | The indices of the `k` greatest numbers, from the greatest down. Ties go to the first.
  --
  -- >>> sort.f32.top_k_indices 2 [0.1, 0.7, 0.2]
  -- [1, 2]
  def top_k_indices [n] (k: i64) (xs: [n]t) : [k]i64 = top_indices le (\_ -> argsort) k xs

  -- | The `k` greatest numbers, from the greatest down.
  --
  -- >>> sort.u8.top_k 2 [5, 9, 1, 7]
  -- [9, 7]
  def top_k [n] (k: i64) (xs: [n]t) : *[k]t = gather xs (top_k_indices k xs)

  -- | Merges two sorted arrays.
  --
  -- >>> sort.i64.merge [1, 4] [2]
  -- [1, 2, 4]
  def merge [n] [m] (xs: [n]t) (ys: [m]t) : *[n + m]t = merge_sorted le xs ys

  -- | How many numbers of a sorted array are less than `x`.
  --
  -- >>> sort.f64.lower_bound [0.5, 1, 1] 1
  -- 1
  def lower_bound [n] (sorted: [n]t) (x: t) : i64 = comparing.lower_bound le sorted x

  -- | How many numbers of a sorted array are at most `x`.
  --
  -- >>> sort.f64.upper_bound [0.5, 1, 1] 1
  -- 3
  def upper_bound [n] (sorted: [n]t) (x: t) : i64 = comparing.upper_bound le sorted x

  -- | The distinct numbers, in ascending order.
  --
  -- >>> sort.i32.unique [3, 1, 3]
  -- [1, 3]
  def unique [n] (xs: [n]t) : *[]t = without_repeats le (sort xs)
}

local module integers (T: integral) (W: {type t}) = numbers {
  type t = T.t
  type wide = W.t
  def key (x: t) = u64.i64 (T.to_i64 x - T.to_i64 T.lowest)
}

local module floats (T: float) (W: {type t}) = numbers {
  type t = T.t
  type wide = W.t

  def key (x: t) : u64 =
    let middle = 1 << u64.i32 (T.num_bits - 1)
    let magnitude: u64 = intrinsics.convert (T.to_bits (T.abs x))
    in if T.isnan x then middle + (middle - 1)
       else if T.(x < i64 0) then middle - magnitude
       else middle + magnitude
}

module sort = {
  open comparing

  module i8 = integers i8 i32
  module i16 = integers i16 i32
  module i32 = integers i32 i32
  module i64 = integers i64 i64
  module u8 = integers u8 u32
  module u16 = integers u16 u32
  module u32 = integers u32 u32
  module u64 = integers u64 u64
  module f16 = floats f16 f32
  module f32 = floats f32 f32
  module f64 = floats f64 f64
}
