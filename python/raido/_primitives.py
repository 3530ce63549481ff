"""Converts scalars, and arrays of scalars, between Python and the leaves of a call."""

import math
import numbers
import operator
from collections.abc import Callable, Iterator, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _tables
from ._arrays import (
    DLPACK_BACKENDS,
    DLPACK_CPU,
    DeviceArray,
    dense_on_gpu,
    import_from_gpu,
)
from ._opaque import Opaque
from ._types import DTYPES, UNIT, Type

#: Makes the value that stands for an array among the results.
Deliver = Callable[[_native.Buffer], Any]

# These are built once, since building a union would slow down each call.
_NUMBERS = (int, np.generic)
_BOOLEANS = (bool, np.bool_)


def refusal(subject: str, wanted: str, value: Any) -> TypeError:
    found = f"an opaque {value.type_name}" if isinstance(value, Opaque) else type(value).__name__
    return TypeError(f"{subject} must be {wanted}, not {found}")


def _does_not_fit(subject: str, dtype: np.dtype[Any], number: object) -> OverflowError:
    return OverflowError(f"{subject} must fit in {dtype}, and {number} does not")


#: By the size of a float type, the least magnitude that it would round to infinity.
_OVERFLOWS_AT = {2: 2**16 - 2**4, 4: 2**128 - 2**103, 8: 2**1024 - 2**970}


def _overflows(number: Any, dtype: np.dtype[Any]) -> bool:
    """Python compares its own numbers exactly, whatever their size."""
    return bool(_OVERFLOWS_AT[dtype.itemsize] <= abs(number) < math.inf)


def _only_element(value: Any) -> Any:
    """The number in a zero-dimensional array of any library. Other values are left as they are."""
    if isinstance(value, np.ndarray):
        return value[()] if value.ndim == 0 else value
    if getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M"):
        return value  # NumPy's `item` would turn a time into a count of nanoseconds.
    has_no_axes = getattr(value, "shape", None) == ()
    # Only `item` reads types that NumPy lacks, such as bfloat16.
    if has_no_axes and hasattr(value, "item"):
        return value.item()
    if hasattr(value, "__dlpack__") and (has_no_axes or not isinstance(value, Sized)):
        is_on_host = value.__dlpack_device__()[0] == DLPACK_CPU
        array = np.from_dlpack(value, device=None if is_on_host else "cpu")
        return array[()] if array.ndim == 0 else value
    if has_no_axes and hasattr(value, "__array__"):
        return np.asarray(value)[()]
    return value


def _with_bytes_as_arrays(value: Any) -> Any:
    """NumPy would take `bytes` for one string, and drop the zeros at its end."""
    if isinstance(value, list | tuple):
        return [_with_bytes_as_arrays(each) for each in value]
    return np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value


class ScalarCodec:
    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        self.dtype = DTYPES[its_type.leaves[0][0]]
        self.plain: type = {"f": float, "b": bool}.get(self.dtype.kind, int)
        if self.plain is int:
            self.least, self.greatest = np.iinfo(self.dtype).min, np.iinfo(self.dtype).max

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        if type(value) is not self.plain:
            value = self.convert(value)
        if self.plain is int and not self.least <= value <= self.greatest:
            raise _does_not_fit(self.subject, self.dtype, value)
        if self.plain is float and _overflows(value, self.dtype):
            raise _does_not_fit(self.subject, self.dtype, value)
        leaves.append(value)
        return False

    def convert(self, value: Any) -> Any:
        scalar = value if isinstance(value, _NUMBERS) else self.from_array(value)
        if isinstance(scalar, _BOOLEANS):
            if self.plain is bool:
                return bool(scalar)
        elif self.plain is float and isinstance(scalar, numbers.Real):
            return self.as_float(scalar)
        elif self.plain is int and isinstance(scalar, numbers.Integral):
            return operator.index(scalar)
        wanted = f"a scalar of type {self.dtype}"
        if scalar is not value and hasattr(value, "dtype"):
            raise TypeError(f"{self.subject} must be {wanted}, not {value.dtype} {scalar}")
        raise refusal(self.subject, wanted, value)

    def from_array(self, value: Any) -> Any:
        if getattr(value, "requires_grad", False):
            raise TypeError(f"{self.subject} requires a gradient, which this call would lose")
        return _only_element(value)

    def as_float(self, number: Any) -> float:
        """An integer, a fraction or a long double may be too large even for Python's float."""
        try:
            rounded = float(number)
        except OverflowError:
            rounded = math.inf
        if math.isinf(rounded) and rounded != number:
            raise OverflowError(f"{self.subject} must fit in {self.dtype}, and is too large")
        return rounded

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        return self.dtype.type(next(leaves))


class ArrayCodec:
    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        element, self.rank = its_type.leaves[0]
        self.dtype = DTYPES[element]
        self.list_kinds = {"f": "fiu", "b": "b"}.get(self.dtype.kind, "iu")
        self.wanted = f"an array of rank {self.rank} and dtype {self.dtype}"

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        if type(value) is not np.ndarray:
            buffer = self.on_device(value, is_given)
            if buffer is not None:
                leaves.append((buffer,) if is_given else buffer)
                return True
            value = self.on_host(value)
        if value.dtype != self.dtype or value.ndim != self.rank:
            raise self.mismatch(value.dtype, value.ndim)
        flags = value.flags
        if not (flags.c_contiguous and flags.aligned):
            leaves.append((_native.adopt(value.copy(order="C")),))
        else:
            leaves.append((_native.adopt(value),) if is_given and flags.writeable else value)
        return False

    def mismatch(self, dtype: object, rank: int) -> TypeError:
        return TypeError(f"{self.subject} must be {self.wanted}, not rank {rank} and dtype {dtype}")

    def on_device(self, value: Any, is_given: bool) -> _native.Buffer | None:
        if isinstance(value, DeviceArray):
            if value.dtype != self.dtype or value.ndim != self.rank:
                raise self.mismatch(value.dtype, value.ndim)
            return value._buffer
        # Arrow's arrays have DLPack's methods too, but they fail on booleans and on nulls.
        if not hasattr(value, "__dlpack__") or _tables.is_pyarrow_column(value):
            return None
        kind, device = value.__dlpack_device__()
        backend = DLPACK_BACKENDS.get(kind)
        if backend is None:
            return None
        tensor = import_from_gpu(value, backend)
        dtype = DTYPES[tensor.element] if tensor.element != UNIT else None
        if dtype is None or dtype != self.dtype or len(tensor.shape) != self.rank:
            raise self.mismatch("unsupported" if dtype is None else dtype, len(tensor.shape))
        return dense_on_gpu(tensor, backend, device, is_given)

    def on_host(self, value: Any) -> NDArray[Any]:
        if isinstance(value, list | tuple):
            return self.from_lists(value)
        if isinstance(value, np.ndarray):
            if np.ma.is_masked(value):
                raise TypeError(f"{self.subject} has masked elements; fill them first")
            return np.asarray(value)
        if isinstance(value, bytes):
            return np.frombuffer(value, np.uint8)
        if isinstance(value, memoryview) and value.format.endswith("c"):
            return np.asarray(value).view(np.uint8)
        if _tables.is_column(value):
            elements = _tables.elements_of(value, self.dtype, self.rank, self.subject)
            return self.from_lists(elements) if isinstance(elements, list) else elements
        if hasattr(value, "__dlpack__"):
            return np.from_dlpack(value)
        array = np.asarray(value)
        if array.ndim == 0:
            raise refusal(self.subject, self.wanted, value)
        return array

    def from_lists(self, value: list[Any] | tuple[Any, ...]) -> NDArray[Any]:
        """Lists have no dtype, so they follow the rules for scalars."""
        try:
            found = np.asarray(value)
            if found.dtype.kind == "S" and self.dtype == np.uint8:
                found = np.asarray(_with_bytes_as_arrays(value))
            if found.size == 0 or found.dtype.kind in self.list_kinds:
                return self.without_overflow(found)
            # NumPy makes floats or objects of integers that no one type of its own holds.
            exact = np.array(value, object)
            are_ints = all(type(each) is int for each in exact.flat)
            return self.without_overflow(exact) if are_ints and self.dtype.kind != "b" else found
        except (ValueError, OverflowError) as error:
            raise type(error)(f"{self.subject}: {error}") from None

    def without_overflow(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """NumPy's own conversion would wrap integers around, and make floats infinite."""
        with np.errstate(over="ignore"):
            converted = numbers.astype(self.dtype, copy=False)
        if self.dtype.kind == "f":
            is_changed = np.isinf(converted) & (converted != numbers)
        else:
            is_changed = converted != numbers
        if is_changed.any():
            raise _does_not_fit("each element", self.dtype, numbers[is_changed][0])
        return converted

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        return deliver(next(leaves))
