-- A short array that a loop rebuilds becomes scalars, in both kinds of loop.
-- ==
-- entry: counted conditional
-- input { 10 } output { [55, 89] }
-- structure { /Loop/ArrayLiteral 0 Loop 2 }

entry counted (n: i32) = loop pair = [0i32, 1] for _ < n do [pair[1], pair[0] + pair[1]]

entry conditional (n: i32) =
  loop pair = [0i32, 1] while pair[0] < n * 5 do [pair[1], pair[0] + pair[1]]
