-- Without a space, each of these would be read differently.
def signs x =
  ( - -x
  , ! !x
  , - !x
  , - -- The sign is not part of this.
    x
  )

type unique = * *[]i32
def parameter ' a' (x: a') = x
def field = 1. 0
def numbered {0: i32} = 1
