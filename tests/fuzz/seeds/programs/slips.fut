def f (xs: []f32) = (xs * 2, len xs, f32.exp -1, xs [0], .5)
def g [n] (a: *[n][]i32) : [n]i32 = let r = a[0] let a[1] = r in r
