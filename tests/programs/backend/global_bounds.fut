-- Two comparisons that are globals are not merged into one, since their operands are not globals.
-- ==
-- input { 1i64 } output { 8i64 }

def place = opaque 2i64
def limit = opaque 5i64
def natural = 0 <= place
def below = place < limit
def main (x: i64) = if natural && below && x > 0 then x + 7 else x
