-- A module type may spell sizes differently, and size parameters still get their values.
-- ==
-- entry: direct applied
-- input { [5, 6, 7] } output { [5, 6, 7, 0] [3i64, 3i64, 3i64] }

module type padding = {
  type longer [n] = [1 + n]i32
  val pad [n] : [n]i32 -> [1 + n]i32
  val counts [n] : [1 + n]i32 -> [n]i64
}

module plain = {
  type longer [n] = [n + 1]i32
  def pad [n] (xs: [n]i32) : longer [n] = xs ++ [0]
  def counts [k] (_: [k + 1]i32) : [k]i64 = replicate k k
}

module sealed : padding = plain

module user (P: padding) = {
  def both (xs: []i32) = (P.pad xs, P.counts (P.pad xs))
}

module resealed : {
  type longer [n] = [n + 1]i32
  val pad [n] : [n]i32 -> [n + 2 - 1]i32
  val counts [n] : [n + 1]i32 -> [n]i64
} = sealed

module used = user resealed

entry direct (xs: []i32) = (sealed.pad xs, sealed.counts (sealed.pad xs))

entry applied (xs: []i32) = used.both xs
