-- The second iteration would overwrite `spare`.
-- ==
-- error: \[loop-state-aliased\]

def main (spare: [4]i32) =
  loop board = replicate 4 0i32
  for i < 4 do
    if i == 0 then spare else board with [i] = 1
