-- Programs make noise from the last bits of a sine, so those must seldom depend on whether vector
-- code or the C library computed it. At most one in fifty may differ from the nearest single. A GPU
-- has sines of its own.
-- ==
-- tags { no_opencl no_cuda no_hip no_vulkan }
-- input { 20000i64 } output { true }

def main (n: i64) =
  let xs = opaque (tabulate n (\i -> f32.i64 i * 1.271))
  let singles = opaque (map (\x -> (f32.sin x, f32.cos x)) xs)
  let nearest = map (\x -> (f32.f64 (f64.sin (f64.f32 x)), f32.f64 (f64.cos (f64.f32 x)))) xs
  in i64.sum (map2 (\a b -> i64.bool (a != b)) singles nearest) < 2 * n / 50
