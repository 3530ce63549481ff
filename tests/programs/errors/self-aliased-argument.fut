-- Updating one buffer would change the other.
-- ==
-- error: \[self-aliased-argument\]

def swap (buffers: *([4]f32, [4]f32)) = (buffers.1, buffers.0)

def main (front: *[4]f32) = swap (front, front)
