type point={x:f32,y:f32,}
type body={position:point,
  velocity:(f32,
  f32),mass:f32}
type shape= #circle f32|#box point point|#polygon[3]point
type tree = #leaf i32
  | #fork (i32,i32) | #empty
type^ fold = (n:i64)-> *[n]f32->?[m][k].[m+k]f32
type^ solver = (n:i64)->
  (rhs:[n]f32)->(f32->f32)->
  [n]f32
type cell = grid[2][] ( f32 ) ()
