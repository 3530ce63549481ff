import "/raido/random"

entry normal_float32 n = random.f32.normal (random.key 1) n
entry normal_float64 n = random.f64.normal (random.key 1) n
