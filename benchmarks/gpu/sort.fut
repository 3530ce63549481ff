-- Sort unsigned integers with the standard library.
-- ==
-- random input { [16777216]u32 } auto output

import "/raido/sort"

def main (keys: []u32) = sort.u32.sort keys
