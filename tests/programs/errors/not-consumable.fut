-- The caller still owns `counts`.
-- ==
-- error: \[not-consumable\]

def main (counts: []i32) = counts with [0] = 0
