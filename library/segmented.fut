-- | Ragged data, as one flat array and the lengths of its segments.
--
-- `[[1, 2], [], [3]]` is the elements `[1, 2, 3]` with the lengths `[2, 0, 1]`. No length may be
-- negative, and together they must cover the elements exactly. An operator must be associative, and
-- `ne` neutral for it.

import "internal/basics"
import "sort"

-- | Where each segment starts, and their total length.
local def layout [m] (lengths: [m]i64) : ([m]i64, i64) =
  let ends = scan (+) 0 lengths
  -- A sum that overflows is negative too.
  let ends = require "A segment's length is negative." (all (>= 0) (map2 i64.min lengths ends)) ends
  in (map2 (-) ends lengths, if m == 0 then 0 else at ends (m - 1))

local def starts_within [m] (n: i64) (lengths: [m]i64) : [m]i64 =
  let (starts, total) = layout lengths
  in require "The segments' lengths do not add up to the number of elements." (total == n) starts

-- | The segment of each of the `n` elements.
local def owners [m] (n: i64) (starts: [m]i64) (lengths: [m]i64) : *[n]i64 =
  let places = map2 (\start length -> if length == 0 then -1 else start) starts lengths
  in scan i64.max 0 (spread n 0 places (iota m))

local def scan_from [m] [n] 't (op: t -> t -> t) (ne: t) (starts: [m]i64) (xs: [n]t) : *[n]t =
  let restart (x_starts, x) (y_starts, y) = (x_starts || y_starts, if y_starts then y else op x y)
  in map (.1) (scan restart (false, ne) (zip (spread n false starts (replicate m true)) xs))

-- | The sorted keys once each, how often each occurs, and the elements in the keys' order.
local def groups_of [n] 'k 't (le: k -> k -> bool) (order: [n]i64) (keys: [n]k) (xs: [n]t) =
  let sorted = gather keys order
  let [m] starts: [m]i64 = filter (\i -> i == 0 || !(le (at sorted i) (at sorted (i - 1)))) (iota n)
  let length_of group = (if group == m - 1 then n else at starts (group + 1)) - at starts group
  in (gather sorted starts, tabulate m length_of, gather xs order)

module segmented = {
  -- | Where each segment starts.
  --
  -- >>> segmented.starts [2, 0, 1]
  -- [0, 2, 2]
  def starts [m] (lengths: [m]i64) : [m]i64 = (layout lengths).0

  -- | Combines the elements of each segment. An empty one gives `ne`.
  --
  -- >>> segmented.reduce (+) 0 [2, 0, 1] [1, 2, 3]
  -- [3, 0, 3]
  def reduce [m] [n] 't (op: t -> t -> t) (ne: t) (lengths: [m]i64) (xs: [n]t) : *[m]t =
    let starts = starts_within n lengths
    in if is_gpu ()
       then let totals = scan_from op ne starts xs
            in map2 (\start count -> if count == 0 then ne else at totals (start + count - 1))
                    starts lengths
       else map2 (\start count -> reduce op ne (tabulate count (\i -> at xs (start + i))))
                 starts lengths

  -- | An inclusive scan of each segment.
  --
  -- >>> segmented.scan (+) 0 [2, 0, 2] [1, 2, 3, 4]
  -- [1, 3, 3, 7]
  def scan [m] [n] 't (op: t -> t -> t) (ne: t) (lengths: [m]i64) (xs: [n]t) : *[n]t =
    scan_from op ne (starts_within n lengths) xs

  -- | `element x i` for each `x`, and each `i` below `count x`.
  --
  -- >>> segmented.expand id (\x i -> 10 * x + i) [2, 0, 1]
  -- [20, 21, 10]
  def expand [m] 'a 'b (count: a -> i64) (element: a -> i64 -> b) (xs: [m]a) : *[]b =
    let lengths = map count xs
    let (starts, n) = layout lengths
    in map2 (\place owner -> element (at xs owner) (place - at starts owner))
            (iota n) (owners n starts lengths)

  -- | The index of each element within its segment.
  --
  -- >>> segmented.iota [2, 0, 3]
  -- [0, 1, 0, 1, 2]
  def iota [m] (lengths: [m]i64) : *[]i64 = expand id (\_ i -> i) lengths

  -- | Each element as often as its count says.
  --
  -- >>> segmented.replicate [2, 0, 1] [7, 8, 9]
  -- [7, 7, 9]
  def replicate [m] 't (counts: [m]i64) (xs: [m]t) : *[]t =
    expand (.0) (\(_, x) _ -> x) (zip counts xs)

  -- | Makes a segment of the elements that share a key. Gives the keys in order, the lengths and
  -- the elements, which keep their order within a segment.
  --
  -- >>> segmented.group_by (<=) [true, false, true] [1, 2, 3]
  -- ([false, true], [1, 2], [2, 1, 3])
  def group_by [n] 'k 't (le: k -> k -> bool) (keys: [n]k) (xs: [n]t) : ?[m].([m]k, [m]i64, [n]t) =
    groups_of le (sort.argsort le keys) keys xs

  -- | `group_by` for keys that are integers, which is many times faster.
  --
  -- >>> segmented.group [5, 2, 5] [1, 2, 3]
  -- ([2, 5], [1, 2], [2, 1, 3])
  def group [n] 't (keys: [n]i64) (xs: [n]t) : ?[m].([m]i64, [m]i64, [n]t) =
    groups_of (<=) (sort.i64.argsort keys) keys xs
}
