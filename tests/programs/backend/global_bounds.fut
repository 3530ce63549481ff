-- Two comparisons that are globals are not merged into one, since their operands are not globals.
-- ==
-- input { 1i64 } output { 8i64 }

def squares = map (\i -> i * i % 7) (iota 100)
def place = i64.sum squares - 190
def limit = i64.maximum squares * 3
def below = place < limit
def main (x: i64) = if 0 <= place && below then x + place else -x
