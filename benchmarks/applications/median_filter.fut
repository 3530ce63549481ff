-- Remove speckles from an image by taking the median of the window around each pixel.
-- ==
-- random input { [512][512]u8 } auto output

def radius : i64 = 2

def insertion_sort [n] (xs: *[n]u8) : *[n]u8 =
  loop xs for i in 1..<n do
    let x = xs[i]
    let (xs, hole) =
      loop (xs, hole) = (xs, i) while hole > 0 && xs[hole - 1] > x do
        (xs with [hole] = xs[hole - 1], hole - 1)
    in xs with [hole] = x

def median [n] (xs: [n]u8) : u8 = (insertion_sort (copy xs))[n / 2]

-- Pixels beyond the border repeat the nearest one inside.
def window [h] [w] (image: [h][w]u8) (row: i64) (column: i64) : []u8 =
  let clamp size i = i64.max 0 (i64.min (size - 1) i)
  let side = 2 * radius + 1
  in flatten (tabulate_2d side side (\i j ->
       image[clamp h (row + i - radius), clamp w (column + j - radius)]))

def main [h] [w] (image: [h][w]u8) : [h][w]u8 =
  tabulate_2d h w (\row column -> median (window image row column))
