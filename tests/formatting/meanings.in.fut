-- | This stays with its definition.
def answer = 42 -- This does not join the directive.
-- > answer
