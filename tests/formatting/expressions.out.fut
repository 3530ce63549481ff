def literals = [0x1_F, 1e-3f32, '\n', "a\955", ???, true]
def sections = ((+), (+ 1), (1 -), (`max` 0), (f32.*), (.x.0), (.[0, 1:].y))
def ranges n = (0..<n, 1..3...n, n..>-1)
def reads xs r = xs[0, 1:, ::2] + xs[1] + (f r).x + f32.(1 + 2)

def sum a b c =
  a * b
  + c
    * a
  - b

def pipeline xs =
  xs |> map f
  |> filter p
  |> sum

def call xs =
  scatter (copy xs)
          (indices xs)
          (map (\x ->
                  x + 1)
               xs)

def joined xs =
  map f xs

def last xs =
  for_each xs \x : i32 ->
    x + 1

def record =
  { name = 1
  , inner =
      { a
      , b = 2
      }
  }

def matrix =
  [ [1, 2]
  , [3, 4]
  ]

def tagged =
  #box 1
       2

def updates xs =
  xs with [0] = 1
     with [1].x = 2

def coerced xs =
  f xs
  :> [3]i32

def unchecked xs =
  #[unsafe]
  xs[0]
  + xs[1]

def checked n =
  assert (n > 0)
  assert (n < 9) n
