import "/raido/fft"

def parts (zs: []fft.f64.complex) = (map (.re) zs, map (.im) zs)

entry line re im = parts (fft.f64.fft (map2 fft.f64.complex.make re im))
entry plane re im = unzip (map parts (fft.f64.fft2 (map2 (map2 fft.f64.complex.make) re im)))
