-- Declarations need no terminator.
-- ==
-- error: \[unexpected-character\]

def main = 1i32;
