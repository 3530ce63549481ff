def short x = let a=x in let b=a in b
def bindings xs =
    let [n] ys:[n]i32 = filter p xs in
    let total =
          sum ys

    let half x:i32 =
      x/2
    let scale k = map (*k)
      ys ys |>
      sum
    let ys[0].weight=total in
    (ys,
     half total)
def grade n = if n>8 then 'a' else if n>5 then 'b' else
  let rest = n%2
  in if rest==0 then 'c' else 'd'
def area shape = match shape case #circle r -> r*r case #box w h ->
  w*h
def count n = loop total=0 for i<n do
  total+i
def drain state = loop state while busy state do
  step state
def visit xs = loop (low,high)=(0,
  0) for (x,y) in xs do (low+x,high+y)
