-- A row is a view of the constant.
-- ==
-- error: \[result-aliases-global\]

def palette : [2][3]u8 = [[0, 0, 0], [9, 9, 9]]

def colour (i: i64) = palette[i]
