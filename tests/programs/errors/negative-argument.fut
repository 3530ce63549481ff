-- `-1` is not an argument here: this subtracts `1 xs` from `rotate`.
-- ==
-- error: write `f \(-x\)`

def main (xs: []i32) = rotate -1 xs
