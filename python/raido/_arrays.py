"""Arrays that stay on a device, and other libraries' arrays on GPUs."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._devices import Backend, open_device
from ._types import DTYPES, ELEMENT_NAMES

# DLPack's numbers for kinds of device.
DLPACK_CPU = 1
DLPACK_KINDS = {"cuda": 2, "hip": 10}
DLPACK_BACKENDS: dict[int, Backend] = {2: "cuda", 13: "cuda", 10: "hip"}
# Its numbers for the default stream, on which Raido queues its work.
DLPACK_STREAMS = {"cuda": 1, "hip": 0}


class DeviceArray:
    """An array that stays where it was computed. Raido never changes it, unless it is given up.

    Pass it to any entry point, bring it to the host with `numpy.asarray`, or on CUDA and HIP,
    share it with another library through that library's `from_dlpack`.
    """

    __module__ = str(__package__)

    def __init__(self, buffer: _native.Buffer, backend: Backend, device: int) -> None:
        self._buffer = buffer
        self._backend = backend
        self._device = device

    @property
    def dtype(self) -> np.dtype[Any]:
        return DTYPES[self._buffer.element]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._buffer.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<raido.DeviceArray of {self.dtype} on {self._backend} device {self._device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (np.asarray(self), self._backend, self._device)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self._buffer.share().take_numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind = DLPACK_KINDS.get(self._backend)
        return (DLPACK_CPU, 0) if kind is None else (kind, self._device)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares a GPU's memory. The elements have been written, so any stream may use it."""
        wanted = dl_device or self.__dlpack_device__()
        if wanted == (DLPACK_CPU, 0) and copy is not False:
            return np.asarray(self).__dlpack__(max_version=max_version)
        if self._backend not in DLPACK_KINDS or wanted != self.__dlpack_device__() or copy:
            raise BufferError("a DeviceArray is shared on its GPU, or copied to the host")
        shared = self._buffer.share_on_gpu(open_device(self._backend, self._device))
        return shared.__dlpack__(max_version=max_version)


def to_device(array: ArrayLike, backend: Backend, device: int = 0) -> DeviceArray:
    """Copies an array to a device, where it stays for any number of calls."""
    copy = np.array(array, order="C")
    if copy.dtype not in DTYPES or copy.ndim == 0:
        raise TypeError(f"a device cannot hold an array of rank {copy.ndim} and dtype {copy.dtype}")
    buffer = _native.adopt(copy)
    buffer.place_on(open_device(backend, device))
    return DeviceArray(buffer, backend, device)


def import_from_gpu(array: Any, backend: Backend) -> "_native.GpuTensor":
    """The array's library makes Raido's stream wait until the elements are written."""
    try:
        capsule = array.__dlpack__(stream=DLPACK_STREAMS[backend], max_version=(1, 0))
    except TypeError:  # Before DLPack 1.0.
        capsule = array.__dlpack__(stream=DLPACK_STREAMS[backend])
    return _native.GpuTensor(capsule)


def dense_on_gpu(
    tensor: "_native.GpuTensor", backend: Backend, device: int, is_given: bool
) -> _native.Buffer:
    """The tensor's own memory if it is row-major, and otherwise a copy made on its device."""
    shape, strides = tensor.shape, tensor.strides
    dense = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    axes = list(zip(shape, strides, dense, strict=True))
    if 0 in shape or all(size == 1 or stride == wanted for size, stride, wanted in axes):
        return tensor.view(0, shape, is_given)
    reaches = [(size - 1) * stride for size, stride, _ in axes]
    lowest = sum(reach for reach in reaches if reach < 0)
    spanned = tensor.view(lowest, [sum(map(abs, reaches)) + 1], False)
    leaves = [spanned, -lowest, math.prod(shape), *(number for axis in axes for number in axis)]
    copy: _native.Buffer = _gatherer(tensor.element, len(shape), backend, device).call(0, leaves)[0]
    copy.reshape(shape)
    return copy


@functools.cache
def _gatherer(element: int, rank: int, backend: Backend, device: int) -> _native.Program:
    axes = " ".join(f"(size{k}: i64) (stride{k}: i64) (dense{k}: i64)" for k in range(rank))
    offset = " + ".join(f"i / dense{k} % size{k} * stride{k}" for k in range(rank))
    text = (
        f"entry gather (xs: []{ELEMENT_NAMES[element]}) (first: i64) (count: i64) {axes} =\n"
        f"  tabulate count (\\i -> xs[first + {offset}])"
    )
    return _native.Program(open_device(backend, device), b"gather.fut", text.encode(), [], [])
