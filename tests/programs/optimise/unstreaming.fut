-- A scan that feeds a reduction is fused into a stream, which the back end takes as it is. The map
-- that no schedule has claimed is marked as sequential last of all.
-- ==
-- input { [1, 2, 3] [1f32] } output { 10 [2f32] }
-- structure fuse { Stream 1 Soac 2 }
-- structure schedule { Parallel 1 Sequential 0 }
-- structure unstream { Parallel 1 Sequential 1 }
def main (xs: []i32) (ys: []f32) = (i32.sum (scan (+) 0 xs), #[sequential] map (+ 1) ys)
