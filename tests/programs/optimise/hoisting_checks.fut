-- A check that may fail stays out of reach when the loop does not run.

-- ==
-- input { 0 0 } output { 0 }
-- input { 2 5 } output { 40 }
-- input { 2 0 } error: [Dd]ivision by zero
def main (n: i32) (d: i32) = loop total = 0 for _ < n do total + 100 / d
