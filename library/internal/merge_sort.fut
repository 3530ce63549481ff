-- | ignore

-- A stable merge sort for any comparison. The work is cut into *tiles* of the result, and each
-- tile finds by bisection where its elements start in the two runs that are merged.

import "basics"

local def tile : i64 = 16

-- | The elements `start + i` of an array, for `i` below `count`.
local type run = {start: i64, count: i64}

-- | How many of the first `wanted` merged elements come from the left run.
local def taken_from_left 't (le: t -> t -> bool) (xs: []t) (left: run) (right: run) (wanted: i64) =
  bisect (\taken -> le (at xs (left.start + taken)) (at xs (right.start + wanted - 1 - taken)))
         (i64.max 0 (wanted - right.count))
         (i64.min wanted left.count)

-- | The tile of merged elements from `first` on, and how many came from the left run before it and
-- by its end. Past the end of both runs, the elements are arbitrary.
local def merge_tile [n] 't (le: t -> t -> bool) (xs: [n]t) (left: run) (right: run) (first: i64) =
  let before = taken_from_left le xs left right first
  let (merged, after) =
    loop (merged, taken) = (#[scratch] replicate tile (at xs 0), before) for place < tile do
      let others = first + place - taken
      let x = at xs (i64.min (n - 1) (left.start + taken))
      let y = at xs (i64.min (n - 1) (right.start + others))
      let is_left = taken < left.count && (others >= right.count || le x y)
      in (#[unsafe] merged with [place] = copy (if is_left then x else y), taken + i64.bool is_left)
  in (merged, before, after)

-- | Merges pairs of runs. `runs` gives, for a place, the pair that is merged there. With a
-- comparison that is not a total order, tiles could disagree and lose elements, so that is checked.
local def merge_runs [n] 't (le: t -> t -> bool) (runs: i64 -> (run, run)) (xs: [n]t) : *[n]t =
  let count = divide_up n tile
  let (tiles, befores, afters) =
    unzip3 (tabulate count (\number ->
      let (left, right) = runs (number * tile)
      in merge_tile le xs left right (number * tile - left.start)))
  let joins_next number =
    let (left, right) = runs (number * tile)
    let is_last = (number + 1) * tile >= right.start + right.count
    in at afters number == if is_last then left.count else at befores (number + 1)
  in require "Cannot sort or merge: the comparison is not a total order, as `<=` is not with a NaN."
             (all joins_next (iota count))
             (copy (take n (flatten tiles)))

-- | Sorts each tile by insertion.
local def sort_tiles [n] 't (le: t -> t -> bool) (xs: [n]t) : *[n]t =
  let sort_tile start =
    let own = tabulate tile (\place -> at xs (i64.min (n - 1) (start + place)))
    in loop own for next < i64.min tile (n - start) do
         let x = at xs (start + next)
         let (own, place) =
           loop (own, place) = (own, next) while place > 0 && !(le (at own (place - 1)) x) do
             (#[unsafe] own with [place] = copy (at own (place - 1)), place - 1)
         in #[unsafe] own with [place] = x
  in take n (flatten (tabulate (divide_up n tile) (\number -> sort_tile (number * tile))))

def merge_sort [n] 't (le: t -> t -> bool) (xs: [n]t) : *[n]t =
  let pair_at width place =
    let start = place & -(2 * width)
    let middle = i64.min n (start + width)
    in ({start, count = middle - start}, {start = middle, count = i64.min width (n - middle)})
  let (sorted, _) =
    loop (xs, width) = (sort_tiles le xs, tile) while width < n do
      (merge_runs le (pair_at width) xs, 2 * width)
  in sorted

def merge_sorted [n] [m] 't (le: t -> t -> bool) (xs: [n]t) (ys: [m]t) : *[n + m]t =
  merge_runs le (\_ -> ({start = 0, count = n}, {start = n, count = m})) (xs ++ ys)
