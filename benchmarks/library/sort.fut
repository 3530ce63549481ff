import "/raido/sort"

entry sort_float32 = sort.f32.sort
entry sort_float64 = sort.f64.sort
entry sort_int32 = sort.i32.sort
entry argsort_float32 = sort.f32.argsort
entry argsort_float64 = sort.f64.argsort
entry argsort_int32 = sort.i32.argsort
