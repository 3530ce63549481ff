import "/raido/random"

entry philox key (counter: [4]u32) =
  let (a, b, c, d) = random.philox key (counter[0], counter[1], counter[2], counter[3])
  in [a, b, c, d]

entry singles key n = random.f32.((uniform key n, normal key n, exponential key n))
entry doubles key n = random.f64.((uniform key n, normal key n, exponential key n))
entry bytes key least greatest n = random.i8.uniform key (least, greatest) n
entry words key least greatest n = random.u64.uniform key (least, greatest) n

entry family seed =
  let key = random.key seed
  let (first, second) = random.split key
  in [key, first, second] ++ random.keys key 3

entry shuffles key n = map (\key -> random.shuffle key [0i64, 1, 2]) (random.keys key n)
