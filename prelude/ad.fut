-- | Automatic differentiation. With J the Jacobian of `f` at `x`, forward mode (`jvp`) multiplies J
-- by a tangent of the input, and reverse mode (`vjp`) multiplies a cotangent of the output by J.
-- Neither builds J. The functions whose names end in 2 return `f x` as well, first.

-- | `f x`, and its `jvp`.
def jvp2 'a 'b (f: a -> b) (x: a) (x': a) : (b, b) = intrinsics.jvp2 f x x'

-- | `f x`, and its `vjp`.
def vjp2 'a 'b (f: a -> b) (x: a) (y': b) : (b, a) = intrinsics.vjp2 f x y'

-- | The change in the output for the change `x'` in the input.
def jvp 'a 'b (f: a -> b) (x: a) (x': a) : b = (jvp2 f x x').1

-- | How much each part of the input matters, if the parts of the output matter as `y'` says.
def vjp 'a 'b (f: a -> b) (x: a) (y': b) : a = (vjp2 f x y').1

-- | `jvp` for each of many tangents.
def jmp 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : [n]b = intrinsics.map (jvp f x) x'

-- | `vjp` for each of many cotangents.
def mjp 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : [n]a = intrinsics.map (vjp f x) y'

-- | `f x`, and its `jmp`.
def jmp2 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : (b, [n]b) = (f x, jmp f x x')

-- | `f x`, and its `mjp`.
def mjp2 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : (b, [n]a) = (f x, mjp f x y')

-- | `f x`, whose reverse derivative is `f'`, given the result and then its cotangent. Whatever `f`
-- captures counts as constant.
def with_vjp 'a 'b (f: a -> b) (f': (res: b) -> (b_adj: b) -> a) (x: a) : b =
  intrinsics.with_vjp f f' x

-- | As `with_vjp`, where `f` returns first what `f'` needs to remember, and then its result.
def with_vjp_tape 'a 'b 'c (f: a -> (c, b)) (f': (c, b) -> a) (x: a) : b =
  (with_vjp f (\(tape, _) (_, y') -> f' (tape, y')) x).1
