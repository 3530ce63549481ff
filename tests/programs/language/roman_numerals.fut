-- ==
-- input { } output { [4, 1994, 3] 9u8 }

def main = ([0rIV, 0rMCM_XCIV, 0RIII], 0rIXu8)
