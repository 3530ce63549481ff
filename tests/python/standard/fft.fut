import "/raido/fft"

-- A complex number crosses as a row of two reals.
def read (z: [2]f64) = {re = z[0], im = z[1]}
def write ({re, im}: fft.f64.complex) = [re, im]

entry one inverse xs = map read xs |> (\zs -> if inverse then fft.f64.ifft zs else fft.f64.fft zs) |> map write

entry two (xs: [][][2]f64) =
  let zs = map (map read) xs
  in fft.f64.([fft2 zs, ifft2 zs, fft_rows zs, ifft_rows zs]) |> map (map (map write))

entry three (xs: [][][][2]f64) =
  let zs = map (map (map read)) xs
  in [fft.f64.fft3 zs, fft.f64.ifft3 zs] |> map (map (map (map write)))

entry real_one xs = map write (fft.f64.rfft xs)
entry real_two xs = map (map write) (fft.f64.rfft2 xs)
entry real_three xs = map (map (map write)) (fft.f64.rfft3 xs)
entry back_one n xs = fft.f64.irfft n (map read xs)
entry back_two n xs = fft.f64.irfft2 n (map (map read) xs)
entry back_three n xs = fft.f64.irfft3 n (map (map (map read)) xs)
