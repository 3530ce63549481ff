-- Some OpenCL implementations define the maths functions' names as macros.
-- ==
-- input { [4f16, 9f16] } output { [4f16, 9f16] }

def main = map (\x -> f16.sqrt x ** 2 + f16.hypot 0 0)
