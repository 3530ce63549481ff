import "/raido/fft"

entry main (xs: [][][2]f64) =
  map (map (\z -> {re = z[0], im = z[1]}) >-> fft.f64.fft >-> map (\{re, im} -> [re, im])) xs
