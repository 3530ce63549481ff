import "grid"

import "shapes"

def origin = 0
def unit : f32 = 1
def width = 8

def height = 6
entry area [n] [m] 't (grid: [n][m]t) : i64 = n * m

def blend 'a '~b '^c
          (first: a) (second: b) (third: c) =
  first

def stretch (factor: f32)
            (xs: []f32) : []f32 =
  map (* factor) xs

def split ( low: i32
          , high: i32
          ) =
  (low + high) / 2

def (<+>) (a: i32) (b: i32) = a + b
def plus a b = a + b

#[inline] #[tuned(4,wide())]
def twice x = x + x
local def hidden = 1

local
#[inline]
def secret = 1

#[inline]
local def private = 1

#[deprecated]
type old = i32
type~ rows [n] 't = [n][]t

type^ step [n]
           'state =
  state -> state
