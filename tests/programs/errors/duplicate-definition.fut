-- A module defines each name once.
-- ==
-- error: \[duplicate-definition\]

def limit = 10i32

def limit = 20i32
