-- The derivative of the sine is the cosine, and the unused sine goes.

-- ==
-- input { 0.0 } output { 1.0 }
-- structure simplify { sin 0 cos 1 }
def main (x: f64) = vjp f64.sin x 1
