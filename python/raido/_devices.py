import contextlib
import ctypes
import functools
import sys
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from . import _native

Backend = Literal["interpreter", "c", "multicore", "opencl", "cuda", "hip", "vulkan"]


class DeviceInfo(NamedTuple):
    """A device and its capabilities. `backend` and `device` choose it in `load`."""

    backend: Backend
    device: int
    name: str
    platform: str
    version: str
    is_gpu: bool
    has_f64: bool
    compute_units: int
    max_block_size: int
    memory_bytes: int
    local_memory_bytes: int


def devices() -> list[DeviceInfo]:
    """The devices of every back end whose driver is installed, GPUs first."""
    return [DeviceInfo(*device.describe()) for device in _native.devices()]


@functools.cache
def _load_nvrtc_from_pip() -> None:
    """A program asks for NVRTC by name, so it finds one that is already loaded from any folder."""
    for folder in sys.path:
        for library in Path(folder).glob("nvidia/*/lib/libnvrtc*.so.*"):
            if library.name.startswith(("libnvrtc.so", "libnvrtc-builtins.so")):
                with contextlib.suppress(OSError):
                    ctypes.CDLL(str(library))


def open_device(backend: Backend, device: int, threads: int = 0) -> _native.Device:
    names = get_args(Backend)
    if backend not in names:
        raise ValueError(f"there is no back end {backend!r}; choose from {', '.join(names)}")
    if backend == "cuda":
        _load_nvrtc_from_pip()
    return _native.Device(names.index(backend), device, threads)
