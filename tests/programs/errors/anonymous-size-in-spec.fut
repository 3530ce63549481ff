-- A spec must name the sizes of its parameters.
-- ==
-- error: \[anonymous-size-in-spec\]

module type statistic = {
  val mean : []f64 -> f64
}
