import "/raido/linalg"

entry lu a = (linalg.f64.lu a).factors
entry cholesky = linalg.f64.cholesky
entry qr = linalg.f64.qr
entry solves as bs = map2 linalg.f64.solve as bs
