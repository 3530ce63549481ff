"""Entry points as PyTorch functions, which work with autograd, `vmap` and `torch.compile`.

>>> import torch, raido.torch
>>> program = raido.compile("entry energy (xs: []f32) = f32.sum (map (** 2) xs)")
>>> torch.func.grad(raido.torch.function(program.energy))(torch.ones(2))
tensor([2., 2.])

The one operator `torch.ops.raido.call` runs any of Raido's, by its name. Each of its rules calls it
again, with an operator that the compiler derives.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad

from ._errors import RunError
from ._operators import ON_HOST, Action, as_size, named, operator_for, spread
from ._programs import EntryPoint
from ._types import DTYPES

__all__ = ["Function", "function"]

_TORCH_DTYPES = {dtype: getattr(torch, dtype.name) for dtype in DTYPES}


class FailedCheck(RunError, RuntimeError):
    """PyTorch's operators raise a RuntimeError."""


class Function:
    """An entry point as a function of tensors, and of tuples and dicts of those."""

    def __init__(self, entry: EntryPoint) -> None:
        operator = operator_for(entry)
        self._name = operator.name
        self._interface = operator.interface
        self._parameters = [
            (subject, _TORCH_DTYPES[leaf.dtype], leaf.rank)
            for subject, leaf in operator.interface.arguments
        ]
        self.__name__, self.__doc__ = entry.__name__, entry.__doc__
        self.__signature__ = entry.__signature__

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return self._interface.join(_run(*self.operands(*values, **named)))

    def operands(self, /, *values: Any, **named: Any) -> tuple[list[torch.Tensor], list[int], str]:
        """The arguments that a call passes to `torch.ops.raido.call`."""
        sizes, arguments = self._interface.split(values, named)
        if not torch.compiler.is_compiling():
            sizes = [
                size if isinstance(size, torch.SymInt) else as_size(size, *each)
                for size, each in zip(sizes, self._interface.sizes, strict=True)
            ]
        pairs = zip(arguments, self._parameters, strict=True)
        return [_as_tensor(value, *each) for value, each in pairs], sizes, self._name

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._interface.entry,)

    def __repr__(self) -> str:
        return f"<raido.torch.Function {self.__name__}{self.__signature__}>"


def function(entry: EntryPoint) -> Function:
    """Raises a CompileError if the shape of a result depends on the data."""
    return Function(entry)


def _as_tensor(value: Any, subject: str, dtype: torch.dtype, rank: int) -> torch.Tensor:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, torch.Tensor):
        if value.dtype == dtype and value.dim() == rank:
            return value
        found = f"rank {value.dim()} and dtype {value.dtype}"
    elif rank == 0 and _is_number_for(value, dtype):
        return torch.tensor(value, dtype=dtype, device="cpu")
    else:
        found = type(value).__name__
    raise TypeError(f"{subject} must be a tensor of rank {rank} and dtype {dtype}, not {found}")


def _is_number_for(value: Any, dtype: torch.dtype) -> bool:
    if dtype == torch.bool or isinstance(value, bool):
        return dtype == torch.bool and isinstance(value, bool)
    if dtype.is_floating_point:
        return isinstance(value, int | float)
    return isinstance(value, int) and torch.iinfo(dtype).min <= value <= torch.iinfo(dtype).max


def _device_of(tensors: Sequence[torch.Tensor]) -> torch.device:
    """As elsewhere in PyTorch, a scalar on the host may go with tensors on any device."""
    devices = {each.device for each in tensors if each.dim() > 0 or not each.is_cpu}
    if len(devices) > 1:
        raise RuntimeError(f"the tensors must be on one device, not {sorted(map(str, devices))}")
    return devices.pop() if devices else torch.device("cpu")


def _empty_results(tensors: list[torch.Tensor], sizes: list[int], name: str) -> list[torch.Tensor]:
    operator, device = named(name), _device_of(tensors)
    taken = [(each.dtype, each.dim()) for each in tensors]
    if taken != [(_TORCH_DTYPES[dtype], rank) for dtype, rank in operator.arguments]:
        raise TypeError(f"the operator {name} cannot take tensors of the dtypes and ranks {taken}")
    try:
        shapes = operator.result_shapes(sizes, [tuple(each.shape) for each in tensors])
    except RunError as error:
        raise FailedCheck(str(error)) from None
    return [
        torch.empty(shape, dtype=_TORCH_DTYPES[leaf.dtype], device=device)
        for shape, leaf in zip(shapes, operator.results, strict=True)
    ]


def _places(tensors: Sequence[torch.Tensor]) -> list[tuple[int, Sequence[int], bool]]:
    return [(each.data_ptr(), each.shape, each.is_cuda) for each in tensors]


def _compute(tensors: list[torch.Tensor], sizes: list[int], name: str) -> list[torch.Tensor]:
    operator = named(name)
    results = _empty_results(tensors, sizes, name)
    dense = [each.contiguous() for each in tensors]
    pairs = zip(sizes, operator.interface.sizes, strict=True)
    numbers = [np.array(size, leaf.dtype) for size, (_, leaf) in pairs]
    arguments = [(each.ctypes.data, (), False) for each in numbers] + _places(dense)
    gpu, stream = ON_HOST, 0
    if not (results[0].is_cpu or results[0].is_cuda):
        raise RuntimeError(f"Raido takes tensors on the CPU or on CUDA, not on {results[0].device}")
    if results[0].is_cuda:
        gpu = results[0].device.index
        stream = torch.cuda.current_stream(gpu).cuda_stream
    try:
        operator.native.fill(arguments, _places(results), gpu, stream)
    except RunError as error:
        raise FailedCheck(str(error)) from None
    return results


def _batched(
    _: Any, axes: Sequence[Any], tensors: Sequence[Any], sizes: Sequence[int], name: str
) -> tuple[list[torch.Tensor], list[int]]:
    derived = named(name).after(Action.BATCH, [axis is not None for axis in axes[0]])
    pairs = zip(tensors, axes[0], strict=True)
    batches = [each if axis is None else each.movedim(axis, 0) for each, axis in pairs]
    return _run(batches, sizes, derived.name), [0] * len(derived.results)


class _Derivatives(torch.autograd.Function):
    """Both modes. `torch.library.register_autograd` has only one, and would drop tangents."""

    @staticmethod
    def forward(sizes: tuple[int, ...], name: str, *tensors: torch.Tensor) -> tuple[Any, ...]:
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(torch.ops.raido.call(tensors, sizes, name))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Any) -> None:
        context.sizes, context.operator_name, *tensors = inputs
        context.save_for_backward(*tensors)
        context.save_for_forward(*tensors)
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, *seeds: Any) -> tuple[Any, ...]:
        operator, wanted = named(context.operator_name), context.needs_input_grad[2:]
        pairs = zip(seeds, operator.float_results, strict=True)
        seeded = tuple(is_float and seed is not None for seed, is_float in pairs)
        if not any(seeded):
            return (None,) * (2 + len(wanted))
        tensors = context.saved_tensors
        derived = operator.after(Action.REVERSE, wanted, seeded)
        adjoints = _run([*tensors, *compress(seeds, seeded)], context.sizes, derived.name)
        # A scalar on the host gets its adjoint there too.
        devices = [each.device for each in compress(tensors, wanted)]
        return None, None, *spread(map(torch.Tensor.to, adjoints, devices), wanted)

    @staticmethod
    def jvp(context: Any, _sizes: Any, _name: Any, *tangents: Any) -> tuple[Any, ...]:
        operator = named(context.operator_name)
        pairs = zip(tangents, operator.arguments, strict=True)
        varying = [each is not None and leaf.dtype.kind == "f" for each, leaf in pairs]
        moved = operator.float_results
        if not (any(varying) and any(moved)):
            return (None,) * len(moved)
        derived = operator.after(Action.FORWARD, varying, moved)
        tensors = [*context.saved_tensors, *compress(tangents, varying)]
        return tuple(spread(_run(tensors, context.sizes, derived.name), moved))

    @staticmethod
    def vmap(
        batch: Any, axes: Any, sizes: tuple[int, ...], name: str, *tensors: Any
    ) -> tuple[Any, ...]:
        return tuple(map(tuple, _batched(batch, [axes[2:]], tensors, sizes, name)))


def _may_be_differentiated(tensors: Sequence[torch.Tensor]) -> bool:
    return (
        torch._C._are_functorch_transforms_active()
        or (torch.is_grad_enabled() and any(each.requires_grad for each in tensors))
        or any(forward_ad.unpack_dual(each).tangent is not None for each in tensors)
    )


@torch.compiler.allow_in_graph
def _run(tensors: list[torch.Tensor], sizes: Sequence[int], name: str) -> list[torch.Tensor]:
    """The first stage of `torch.compile` cannot follow a `jvp`, so this is left to the second."""
    if _may_be_differentiated(tensors):
        return list(_Derivatives.apply(tuple(sizes), name, *tensors))
    # Going through autograd costs several times as much as a small call.
    return list(_Derivatives.forward(tuple(sizes), name, *tensors))


torch.library.define(
    "raido::call",
    "(Tensor[] tensors, SymInt[] sizes, str name) -> Tensor[]",
    tags=[torch.Tag.pt2_compliant_tag],
)
torch.library.impl("raido::call", "default", _compute)
torch.library.impl("raido::call", "Autograd", _run)
torch.library.register_fake("raido::call", _empty_results)
torch.library.register_vmap("raido::call", _batched)
