-- Stands in for the prelude, which would otherwise take nearly all of the checker's time.

def (|>) '^a '^b (x: a) (f: a -> b) : b = f x
def id '^a (x: a) : a = x
def length [n] 't (_: [n]t) : i64 = n
def copy 't (_: t) : *t = ???
def iota (n: i64) : *[n]i64 = ???
def replicate 't (n: i64) (_: t) : *[n]t = ???
def (++) [n] [m] 't (_: [n]t) (_: [m]t) : *[n + m]t = ???
def transpose [n] [m] 't (_: [n][m]t) : [m][n]t = ???
def flatten [n] [m] 't (_: [n][m]t) : [n * m]t = ???
def zip [n] 'a 'b (_: [n]a) (_: [n]b) : *[n](a, b) = ???
def map 'a [n] 'b (_: a -> b) (_: [n]a) : *[n]b = ???
def map2 'a 'b [n] 'c (_: a -> b -> c) (_: [n]a) (_: [n]b) : *[n]c = ???
def tabulate 'a (n: i64) (_: i64 -> a) : *[n]a = ???
def reduce [n] 'a (_: a -> a -> a) (x: a) (_: [n]a) : a = x
def filter [n] 'a (_: a -> bool) (_: [n]a) : *[]a = ??? : [n]a
def scatter 't [m] [n] (into: *[m]t) (_: [n]i64) (_: [n]t) : *[m]t = into

module type numeric = {
  type t
  val i64 : i64 -> t
  val sum [n] : [n]t -> t
}

module f32 : numeric with t = f32 = {
  type t = f32
  def i64 (_: i64) = 0f32
  def sum [n] (_: [n]f32) = 0f32
}
