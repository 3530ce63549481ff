-- Higher-order functions, polymorphism and the prelude's combinators.

def adder (n: i32) = \x -> x + n
def twice '^t (f: t -> t) (x: t) = f (f x)
def swap (a, b) = (b, a)

-- ==
-- entry: closures
-- input { 3 } output { 7 15 true 3 }
entry closures (n: i32) =
  let (flag, same) = swap (n, true)
  in (twice (adder n) 1, twice twice (adder n) n, flag, same)

-- ==
-- entry: functions_in_records
-- input { 5 } output { 6 10 }
entry functions_in_records (n: i32) =
  let tools = {up = adder 1, scale = (* 2)}
  in (tools.up n, tools.scale n)

-- ==
-- entry: local_polymorphism
-- input { [1, 2] } output { [2, 1] [false, true] }
entry local_polymorphism (xs: []i32) =
  let mirror [n] 't (ys: [n]t) = tabulate n (\i -> ys[n - 1 - i])
  in (mirror xs, mirror (map (== 1) xs))

-- ==
-- entry: combinators
-- input { 3 } output { [8, 7, 7, -2, 6, 2, 3, 3] }
entry combinators (x: i32) =
  [ ((+ 1) >-> (* 2)) x
  , ((+ 1) <-< (* 2)) x
  , (+ 1) <| (* 2) <| x
  , flip (-) x 1
  , curry (\(a, b) -> a * b) x 2
  , uncurry (-) (x, 1)
  , const x true
  , id x
  ]

-- ==
-- entry: iteration
-- input { 1 } output { 8 128 16 }
entry iteration (x: i32) =
  (iterate 3 (* 2) x, iterate_until (> 100) (* 2) x, iterate_while (< 10) (* 2) x)

-- ==
-- entry: asserted_function
-- input { 4 } output { 2 }
-- input { 0 } error: Assertion is false: .*n > 0
entry asserted_function (n: i32) = (assert (n > 0) (/ 2)) n

def table = map (** 2) (iota 4)
def odd_squares = filter (\x -> x % 2 == 1) table

-- ==
-- entry: constants
-- input { 3i64 } output { 9i64 [1i64, 9] }
entry constants (i: i64) = (table[i], copy odd_squares)

-- An entry point takes as many arguments as its type has arrows.
-- ==
-- entry: point_free
-- input { 2 3 } output { 5 }
entry point_free = adder
