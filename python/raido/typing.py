"""The types that the stubs from `raido.stubs` are written in.

An argument's type leaves out `__dlpack__` and `__array__`, since a NumPy array of the wrong dtype
has those too. Other libraries' arrays are known by some method that NumPy's lack.
"""

import array
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from ._programs import EntryPoint
from ._values import Given

_Value = TypeVar("_Value")
_Shape = TypeVar("_Shape", bound=tuple[int, ...])
_Element = TypeVar("_Element", bound=np.generic)
_Row = TypeVar("_Row")
_Self = TypeVar("_Self")


class TypedEntryPoint(EntryPoint):
    """An entry point that keeps its own signature when it is the attribute of a class."""

    def __get__(self: _Self, instance: object, owner: type | None = None) -> _Self:
        return self


class _TorchTensor(Protocol):
    def detach(self) -> Any: ...


class _JaxArray(Protocol):
    def block_until_ready(self) -> Any: ...


class _CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class _PandasData(Protocol):
    def to_numpy(self) -> Any: ...


class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


_Tensor: TypeAlias = _TorchTensor | _JaxArray | _CudaArray
_Integer: TypeAlias = np.integer[Any]
_Real: TypeAlias = np.floating[Any] | np.integer[Any]

#: Scalar arguments.
Bool: TypeAlias = bool | np.bool_ | np.ndarray[tuple[()], np.dtype[np.bool_]] | _Tensor
Integer: TypeAlias = int | _Integer | np.ndarray[tuple[()], np.dtype[_Integer]] | _Tensor
Float: TypeAlias = float | _Real | np.ndarray[tuple[()], np.dtype[_Real]] | _Tensor

#: A result: `Array[tuple[int, int], np.float32]` is `[][]f32`.
Array: TypeAlias = np.ndarray[_Shape, np.dtype[_Element]]

#: An array of a sum without payloads, as an argument.
Column: TypeAlias = _PandasData

#: An array of records, or a record of arrays, as an argument.
Table: TypeAlias = np.ndarray[Any, np.dtype[np.void]] | _PandasData | _ArrowArray | _ArrowStream

#: An argument that is an array of scalars. The last parameter is what a list may hold.
ArrayLike: TypeAlias = (
    "Array[_Shape, _Element] | Sequence[_Row] | array.array[Any] | memoryview"
    " | _Tensor | _PandasData"
)

#: An argument that the entry point consumes.
Consumed: TypeAlias = _Value | Given[_Value]
