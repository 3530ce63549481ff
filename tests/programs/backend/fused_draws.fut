-- Random numbers are made in the vector loop that adds them, and are never stored.
-- ==
-- input { 10000i64 } output { true }
-- structure multicore { Collect 0 Vectorised 1 }

import "/raido/random"

def main (n: i64) = f32.abs (f32.sum (random.f32.normal (random.key 1) n)) < 4 * f32.sqrt (f32.i64 n)
