"""Entry points as JAX functions, which work under `jit`, `grad`, `jvp` and `vmap`.

>>> import jax, raido.jax
>>> program = raido.compile("entry energy (xs: []f32) = f32.sum (map (** 2) xs)")
>>> jax.grad(raido.jax.function(program.energy))(jax.numpy.ones(2))
Array([2., 2.], dtype=float32)

One primitive stands for every operator. Each of its rules binds it again, with an operator that the
compiler derives.
"""

import functools
import hashlib
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _native
from ._errors import RunError
from ._operators import Action, Operator, as_size, operator_for, spread
from ._programs import EntryPoint
from ._trees import Leaf

__all__ = ["function"]

Sizes = tuple[int, ...]

_primitive = Primitive("raido")
_primitive.multiple_results = True
jax.ffi.register_ffi_target("raido", _native.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target("raido", _native.xla_handler(True), platform="CUDA")


def function(entry: EntryPoint) -> Callable[..., Any]:
    """The entry point as a function of JAX's arrays, and of tuples and dicts of those.

    Raises a CompileError if the shape of a result depends on the data.
    """

    @functools.cache
    def operator_where(has_64_bits: bool) -> Operator:
        return operator_for(entry, are_narrow=not has_64_bits)

    def call(*values: Any, **named: Any) -> Any:
        operator = operator_where(_has_64_bits())
        interface = operator.interface
        for subject, leaf in interface.arguments + interface.results:
            if leaf.dtype == np.float64 and interface.are_narrow:
                raise TypeError(f"{subject} is of f64, for which JAX needs `jax_enable_x64`")
        sizes, arguments = interface.split(values, named)
        sizes = [as_size(size, *each) for size, each in zip(sizes, interface.sizes, strict=True)]
        pairs = zip(arguments, interface.arguments, strict=True)
        arrays = [_as_array(value, *each) for value, each in pairs]
        return interface.join(_bind(operator, tuple(sizes), arrays))

    operator_where(_has_64_bits())
    call.__name__, call.__qualname__, call.__doc__ = entry.__name__, entry.__name__, entry.__doc__
    call.__signature__ = entry.__signature__  # type: ignore[attr-defined]
    return call


def _has_64_bits() -> bool:
    return bool(jax.dtypes.canonicalize_dtype(np.int64) == np.int64)


def _as_array(value: Any, subject: str, leaf: Leaf) -> Any:
    """Python's numbers adapt to the type, as they do elsewhere in JAX, and integers may widen."""
    if isinstance(value, int | np.integer | np.ndarray):
        value = _converted_exactly(value, subject, leaf)
    array = jnp.asarray(value)
    kinds = array.dtype.kind + leaf.dtype.kind
    adapts = array.weak_type and kinds in ("ff", "if", "ii", "iu")
    widens = "f" not in kinds and "b" not in kinds and np.can_cast(array.dtype, leaf.dtype)
    if array.ndim != leaf.rank or not (array.dtype == leaf.dtype or adapts or widens):
        raise TypeError(
            f"{subject} must have rank {leaf.rank} and dtype {leaf.dtype}, "
            f"not rank {array.ndim} and dtype {array.dtype}"
        )
    return jnp.asarray(array, leaf.dtype)


def _converted_exactly(value: Any, subject: str, leaf: Leaf) -> Any:
    """Without 64-bit types, JAX would cut the host's integers to 32 bits without a word."""
    if type(value) is int and leaf.dtype.kind == "f":
        return float(value)
    if leaf.dtype.kind not in "iu" or not (
        type(value) is int or np.asarray(value).dtype.kind in "iu"
    ):
        return value
    limits = np.iinfo(leaf.dtype)
    if np.any(value < limits.min) or np.any(value > limits.max):
        raise OverflowError(f"{subject} must fit in {leaf.dtype}, and does not")
    return np.asarray(value, leaf.dtype)


def _varying_axes(types: Iterable[Any]) -> frozenset[Any]:
    """The axes of a `shard_map` along which any of the arrays differs between devices."""
    return frozenset().union(*(each.manual_axis_type.varying for each in types))


def _bind(operator: Operator, sizes: Sizes, arrays: Sequence[Any]) -> list[Any]:
    return list(_primitive.bind(*_varying_alike(arrays), operator=operator, sizes=sizes))


def _varying_alike(arrays: Sequence[Any]) -> list[Any]:
    """JAX sums the adjoint of an array that devices share only where it sees such a cast."""
    axes = _varying_axes(map(jax.typeof, arrays))
    missing = [tuple(axes - _varying_axes([jax.typeof(each)])) for each in arrays]
    return [
        jax.lax.pcast(each, own, to="varying") if own else each
        for each, own in zip(arrays, missing, strict=True)
    ]


def _result_types(*types: Any, operator: Operator, sizes: Sizes) -> list[Any]:
    try:
        shapes = operator.result_shapes(sizes, [each.shape for each in types])
    except RunError as error:
        raise ValueError(str(error)) from None
    pairs = zip(shapes, operator.results, strict=True)
    results = [jax.core.ShapedArray(shape, leaf.dtype) for shape, leaf in pairs]
    if not _varying_axes(types):
        return results
    return [
        each.update(manual_axis_type=types[0].manual_axis_type, sharding=_on_mesh_of(types[0]))
        for each in results
    ]


def _on_mesh_of(its_type: Any) -> Any:
    return jax.NamedSharding(its_type.sharding.mesh, jax.P())


@functools.cache
def _key_of(operator: Operator) -> np.int64:
    key = int.from_bytes(hashlib.sha256(operator.name.encode()).digest()[:7], "little")
    operator.native.offer_to_xla(key)
    return np.int64(key)


def _call_handler(*arrays: Any, operator: Operator, sizes: Sizes) -> Any:
    pairs = zip(sizes, operator.interface.sizes, strict=True)
    constants = [leaf.dtype.type(size) for size, (_, leaf) in pairs]
    results = _result_types(*map(jax.typeof, arrays), operator=operator, sizes=sizes)
    handler = jax.ffi.ffi_call("raido", results)
    return handler(*_varying_alike([*constants, *arrays]), key=_key_of(operator))


def _is_given(derivative: Any) -> bool:
    return type(derivative) is not ad.Zero and derivative.dtype != jax.dtypes.float0


def _forward(
    arrays: Sequence[Any], tangents: Sequence[Any], *, operator: Operator, sizes: Sizes
) -> tuple[list[Any], list[Any]]:
    """The tangents have an operator of their own, which is linear, so that JAX can transpose it."""
    results = _bind(operator, sizes, arrays)
    varying, moved = tuple(map(_is_given, tangents)), operator.float_results
    changes: list[Any] = [None] * len(results)
    if any(varying) and any(moved):
        derived = operator.after(Action.FORWARD, varying, moved)
        changes = spread(_bind(derived, sizes, [*arrays, *compress(tangents, varying)]), moved)
    return results, [
        ad.Zero(jax.typeof(result).to_tangent_aval()) if change is None else change
        for result, change in zip(results, changes, strict=True)
    ]


def _transpose(
    adjoints: Sequence[Any], *arrays: Any, operator: Operator, sizes: Sizes
) -> list[Any]:
    linear, seeded = tuple(map(ad.is_undefined_primal, arrays)), tuple(map(_is_given, adjoints))
    if not any(seeded):
        return [None] * len(arrays)
    seeds = list(compress(adjoints, seeded))
    action, varying, moved = operator.steps[-1] if operator.steps else (None, (), ())
    if operator.parent is not None and action == Action.FORWARD and not any(linear[: len(varying)]):
        wanted = map(bool, spread(linear[len(varying) :], varying))
        derived = operator.parent.after(
            Action.REVERSE, wanted, tuple(map(bool, spread(seeded, moved)))
        )
        point = list(arrays[: len(varying)])
    else:  # The transpose of a linear function is its reverse derivative at any point.
        derived = operator.after(Action.REVERSE, linear, seeded)
        point = [
            jnp.zeros(each.aval.shape, each.aval.dtype) if is_linear else each
            for each, is_linear in zip(arrays, linear, strict=True)
        ]
    return spread(_bind(derived, sizes, point + seeds), linear)


def _batch(
    arrays: Sequence[Any], axes: Sequence[int | None], *, operator: Operator, sizes: Sizes
) -> tuple[list[Any], list[int]]:
    derived = operator.after(Action.BATCH, [axis is not None for axis in axes])
    pairs = zip(arrays, axes, strict=True)
    batches = [each if axis is None else jnp.moveaxis(each, axis, 0) for each, axis in pairs]
    return _bind(derived, sizes, batches), [0] * len(derived.results)


_primitive.def_impl(_call_handler)
_primitive.def_abstract_eval(_result_types)
mlir.register_lowering(_primitive, mlir.lower_fun(_call_handler, multiple_results=True))
ad.primitive_jvps[_primitive] = _forward
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
