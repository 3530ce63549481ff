-- Derivatives of scalar code against closed forms. Each result is given forwards, then backwards.

def both (f: f64 -> f64) (x: f64) = [jvp f x 1, vjp f x 1]

-- ==
-- entry: arithmetic
-- input { 2.0 } output { [[16.0, 16.0], [-0.25, -0.25], [6.772589, 6.772589], [-1.0, -1.0]] }
entry arithmetic (x: f64) =
  [both (\x -> x * x * x + x * x) x, both (1 /) x, both (\x -> x ** x) x, both f64.neg x]

-- The largest error over all the functions.
-- ==
-- entry: functions
-- input { 0.5 } output { 0.0 }
entry functions (x: f64) =
  let error f (slope: f64) = f64.maximum (map (\d -> f64.abs (d - slope)) (both f x))
  in f64.(maximum [ error sqrt (0.5 / sqrt x)
                  , error rsqrt (-0.5 / (x * sqrt x))
                  , error cbrt (1 / (3 * cbrt (x * x)))
                  , error exp (exp x)
                  , error log (1 / x)
                  , error log2 (1 / (x * log 2))
                  , error log10 (1 / (x * log 10))
                  , error log1p (1 / (1 + x))
                  , error sin (cos x)
                  , error cos (-(sin x))
                  , error tan (1 / cos x ** 2)
                  , error cospi (-pi * sinpi x)
                  , error asin (rsqrt (1 - x * x))
                  , error acos (-(rsqrt (1 - x * x)))
                  , error atan (1 / (1 + x * x))
                  , error sinh (cosh x)
                  , error cosh (sinh x)
                  , error tanh (1 - tanh x ** 2)
                  , error asinh (rsqrt (1 + x * x))
                  , error atanh (1 / (1 - x * x))
                  , error erf (2 / sqrt pi * exp (-x * x))
                  , error (hypot 2) (x / hypot 2 x)
                  , error (atan2 2) (-2 / (4 + x * x))
                  , error (max 0) 1
                  , error (min 0) 0
                  , error (neg >-> abs) 1
                  , error floor 0
                  ])

-- ==
-- entry: branches
-- input { 3.0 } output { [6.0, 6.0] }
-- input { -3.0 } output { [5.0, 5.0] }
entry branches (x: f64) = both (\x -> if x > 0 then x * x else 5 * x) x

-- ==
-- entry: loops
-- input { 2.0 } output { [32.0, 32.0] [32.0, 32.0] [1.0, 1.0] }
entry loops (x: f64) =
  ( both (\x -> loop y = 1 for _ < 4i32 do y * x) x
  , both (\x -> loop x while x < 10 do x * x) x
  , both (\x -> loop x for _ < 0i32 do x * x) x
  )

def power (n: i32) (x: f64) : f64 = if n == 0 then 1 else x * power (n - 1) x

-- ==
-- entry: recursion
-- input { 2.0 } output { [80.0, 80.0] }
entry recursion (x: f64) = both (power 5) x

-- The second derivative of the cube, by all four orders of the two modes.
-- ==
-- entry: nesting
-- input { 2.0 } output { [12.0, 12.0] [12.0, 12.0] }
entry nesting (x: f64) =
  let cube (x: f64) = x * x * x
  in (both (\x -> jvp cube x 1) x, both (\x -> vjp cube x 1) x)

-- The inner derivative treats the captured `x` as a constant.
-- ==
-- entry: captured
-- input { 3.0 } output { [1.0, 1.0] }
entry captured (x: f64) = both (\x -> x * jvp (\y -> x + y) 1 1) x

-- ==
-- entry: with_primal
-- input { 2.0 3.0 } output { 6.0 32.0 6.0 3.0 2.0 }
entry with_primal (x: f64) (y: f64) =
  let (value, tangent) = jvp2 (uncurry (*)) (x, y) (10, 1)
  let (again, (dx, dy)) = vjp2 (uncurry (*)) (x, y) 1
  in (value, tangent, again, dx, dy)

-- ==
-- entry: many_seeds
-- input { 2.0 } output { [4.0, 8.0] [4.0, 12.0] 4.0 4.0 }
entry many_seeds (x: f64) =
  let square (x: f64) = x * x
  in (jmp square x [1, 2], mjp square x [1, 3], (jmp2 square x [1]).0, (mjp2 square x [1]).0)

-- ==
-- entry: custom
-- input { 2.5 } output { 7.0 5.0 }
entry custom (x: f64) =
  ( vjp (with_vjp f64.floor (\_ seed -> 7 * seed)) x 1
  , vjp (with_vjp_tape (\x -> (x, x * x)) (\(x, seed) -> 2 * x * seed)) x 1
  )
