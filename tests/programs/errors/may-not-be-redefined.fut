-- A definition could not skip its second operand.
-- ==
-- error: \[may-not-be-redefined\]

def (a: i32) && (b: i32) = a * b
