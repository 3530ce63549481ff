-- The string has no end.
-- ==
-- error: \[unclosed-literal\]

def greeting = "hello
