-- A record cannot be opened.
-- ==
-- error: \[not-a-module\]

def origin = {x = 0f32, y = 0f32}

open origin
