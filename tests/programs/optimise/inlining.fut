-- Small functions disappear, and one that asks to stay does.

def step (x: i32) = x * x + 1

#[noinline]
def kept (x: i32) = x - 3

-- ==
-- input { 2 } output { 23 }
-- structure inline { Call 1 }
def main (x: i32) = kept (step (step x))
