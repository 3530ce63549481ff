import "/raido/sort"

entry i8s xs = (sort.i8.sort xs, sort.i8.argsort xs)
entry u16s xs = (sort.u16.sort xs, sort.u16.argsort xs)
entry i32s xs = (sort.i32.sort xs, sort.i32.argsort xs)
entry u32s xs = (sort.u32.sort xs, sort.u32.argsort xs)
entry i64s xs = (sort.i64.sort xs, sort.i64.argsort xs)
entry u64s xs = (sort.u64.sort xs, sort.u64.argsort xs)
entry f16s xs = (sort.f16.sort xs, sort.f16.argsort xs)
entry f32s xs = (sort.f32.sort xs, sort.f32.argsort xs)
entry f64s xs = (sort.f64.sort xs, sort.f64.argsort xs)

entry columns (xss: [][]f32) = map sort.f32.sort (transpose xss)
entry compared (xs: []f64) = sort.argsort (<=) xs
entry rows_by_head (xss: [][]i32) = sort.by (\a b -> a[0] <= b[0]) xss
entry selected k (xs: []f64) = sort.f64.select k xs
entry top k (xs: []f64) = sort.f64.top_k_indices k xs
entry merged (xs: []i32) (ys: []i32) = sort.merge (\a b -> a / 10 <= b / 10) xs ys
entry bounds sorted xs = (map (sort.f64.lower_bound sorted) xs, map (sort.f64.upper_bound sorted) xs)
entry unique xs = sort.f64.unique xs
entry slopes xs change = (jvp sort.f64.sort xs change, vjp sort.f64.sort xs change)
