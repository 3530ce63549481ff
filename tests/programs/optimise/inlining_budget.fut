-- Inlining all of these would make 2^20 multiplications. Each step negates and adds one, so any
-- two cancel.

def f0 (x: u32) = x * 0xFFFFFFFF + 1
def f1 (x: u32) = f0 (f0 x)
def f2 (x: u32) = f1 (f1 x)
def f3 (x: u32) = f2 (f2 x)
def f4 (x: u32) = f3 (f3 x)
def f5 (x: u32) = f4 (f4 x)
def f6 (x: u32) = f5 (f5 x)
def f7 (x: u32) = f6 (f6 x)
def f8 (x: u32) = f7 (f7 x)
def f9 (x: u32) = f8 (f8 x)
def f10 (x: u32) = f9 (f9 x)
def f11 (x: u32) = f10 (f10 x)
def f12 (x: u32) = f11 (f11 x)
def f13 (x: u32) = f12 (f12 x)
def f14 (x: u32) = f13 (f13 x)
def f15 (x: u32) = f14 (f14 x)
def f16 (x: u32) = f15 (f15 x)
def f17 (x: u32) = f16 (f16 x)
def f18 (x: u32) = f17 (f17 x)
def f19 (x: u32) = f18 (f18 x)
def f20 (x: u32) = f19 (f19 x)

-- ==
-- input { 7u32 } output { 7u32 }
def main (x: u32) = f20 x
