-- Floats are summed in many accumulators, so ones are still counted past 2^24.
-- ==
-- compiled input { 100000000i64 1f32 } output { 100000000f32 }

def main (n: i64) (x: f32) : f32 = f32.sum (tabulate n (\i -> if i < 0 then 0 else x))
