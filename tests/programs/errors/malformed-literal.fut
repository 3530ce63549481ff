-- There is no such type as `i31`.
-- ==
-- error: \[malformed-literal\]

def answer = 42i31
