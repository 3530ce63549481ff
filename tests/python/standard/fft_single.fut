import "/raido/fft"

def spectrum [n] (xs: [n]f32) = map (\z -> [z.re, z.im]) (fft.f32.fft (map fft.f32.complex.real xs))

entry main = spectrum
entry slopes xs change weights = (jvp spectrum xs change, vjp spectrum xs weights)
