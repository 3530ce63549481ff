def fields {x, y = other, z = z: f32} (_, (+), #[cold] w) = x

def tall { x
         , y = (a, b)
         }
         (scale: f32
         ) =
  x

def sign n = match n case -1 -> #minus case 'a' -> #letter case #pair 1 true -> #other
