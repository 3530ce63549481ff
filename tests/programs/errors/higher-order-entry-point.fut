-- No other language can pass a function in.
-- ==
-- error: \[higher-order-entry-point\]

entry at_zero (curve: f64 -> f64) = curve 0
