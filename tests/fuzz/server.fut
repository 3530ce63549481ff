-- Has each kind of type that a server can take apart, and does little work whatever the shapes.

type shape [n] = #none | #path ([n]i32) | #box ([2]f32) bool
type point = {x: i32, near: [2]u8}

entry pick (xs: []i32) (i: i64) : i32 = xs[i]
entry rest (xs: [][]i32) : ([]i32, [][]i32) = (xs[0], xs[1:])
entry clear (xs: *[]i32) : *[]i32 = xs with [0] = 0
entry first [n] (shapes: [](shape [n])) : shape [n] = shapes[0]
entry steps [n] (s: shape [n]) : []i32 = match s case #path xs -> xs case _ -> []
entry corner (points: [][]point) (unit: ()) : (point, ()) = (points[0, 0], unit)
