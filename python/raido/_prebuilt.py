"""Stands in for `_native` in a package that was built ahead of time, and so has no compiler.

It runs the one program in its own folder, through the interface of runtime/hosts/embedded.h. That
takes only `ctypes`, so the package suits any version of Python.
"""

import collections
import ctypes
import functools
import json
import math
import os
import signal
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, RunError
from ._types import DTYPES, UNIT, Signature

_FOLDER = Path(__file__).parent
_BORROW, _COPY = 0, 2
_OUT_OF_MEMORY, _CANCELLED = 3, 4
_Address = ctypes.c_void_p
_Sizes = ctypes.POINTER(ctypes.c_int64)


class _Exchange(ctypes.Structure):
    _fields_ = [
        ("scalar", ctypes.c_uint64),
        ("shape", _Sizes),
        ("data", _Address),
        ("buffer", ctypes.c_uint64),
        ("offset", ctypes.c_uint64),
        ("access", ctypes.c_int),
        ("block", _Address),
        ("lender", ctypes.c_int),
    ]


class _Options(ctypes.Structure):
    _fields_ = [
        ("threads", ctypes.c_int),
        ("device", ctypes.c_char_p),
        ("queue", _Address),
        ("shared_threads", _Address),
    ]


class _Embedding(ctypes.Structure):
    _fields_ = [
        ("open", ctypes.CFUNCTYPE(_Address, _Address, _Address)),
        ("close", _Address),
        ("call", _Address),
        ("release", ctypes.CFUNCTYPE(None, _Address, _Address)),
    ]


class Buffer:
    """An array of units has a shape, and no elements."""

    def __init__(self, element: int, shape: Sequence[int], array: Any, is_shared: bool) -> None:
        self.element, self.shape, self.array, self.is_shared = (
            element,
            list(shape),
            array,
            is_shared,
        )

    def share(self) -> "Buffer":
        return Buffer(self.element, self.shape, self.array, True)

    def take_numpy(self) -> Any:
        return self.array.copy() if self.is_shared else self.array


def adopt(array: NDArray[Any]) -> Buffer:
    return Buffer(DTYPES.index(array.dtype), array.shape, array, False)


def blank(element: int, shape: Sequence[int]) -> Buffer:
    array = np.empty(0) if element == UNIT else np.zeros(shape, DTYPES[element])
    return Buffer(element, shape, array, False)


class Device:
    def __init__(self, backend: int, index: int, threads: int) -> None:
        pass


class _Context:
    """The run-time system's state. It runs one call at a time, and lasts as long as the process."""

    def __init__(self) -> None:
        self.loader = ctypes.CDLL(str(_FOLDER / "loader.so"))
        code = ctypes.CDLL(str(_FOLDER / f"{self.loader.raido_best_level()}.so"))
        self.program = _Embedding.in_dll(code, "raido_embedding")
        self.lock = threading.Lock()
        os.register_at_fork(after_in_child=self.forget_lock)
        # The garbage collector may free a result at any time, so its block waits here for the lock.
        self.returned: collections.deque[int] = collections.deque()
        error = ctypes.c_char_p()
        self.address = _Address(
            self.program.open(ctypes.byref(_Options(0, b"")), ctypes.byref(error))
        )
        if not self.address:
            raise RunError(self.take_message(error))

    def forget_lock(self) -> None:
        self.lock = threading.Lock()

    def take_message(self, error: ctypes.c_char_p) -> str:
        message = (error.value or b"Out of memory.").decode(errors="replace")
        self.loader.raido_free(error)
        return message.strip()

    def call(self, entry: int, arguments: Any, results: Any) -> None:
        is_interruptible = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        error = ctypes.c_char_p()
        with self.lock:
            while self.returned:
                self.program.release(self.address, self.returned.pop())
            status = self.loader.raido_call(
                ctypes.byref(self.program),
                self.address,
                entry,
                arguments,
                results,
                ctypes.c_bool(is_interruptible),
                ctypes.byref(error),
            )
        if status != 0:
            kind = {_OUT_OF_MEMORY: MemoryError, _CANCELLED: KeyboardInterrupt}.get(
                status, RunError
            )
            raise kind(self.take_message(error))


class _Result:
    """Keeps a block of the program's for as long as NumPy uses it."""

    def __init__(self, context: _Context, given: _Exchange, dtype: str, shape: list[int]) -> None:
        self.returned, self.block = context.returned, given.block
        self.__array_interface__ = {
            "version": 3,
            "data": (given.data, False),
            "typestr": dtype,
            "shape": tuple(shape),
        }

    def __del__(self) -> None:
        self.returned.append(self.block)


@functools.cache
def description() -> Any:
    return json.loads((_FOLDER / "program.json").read_bytes())


@functools.cache
def _context() -> _Context:
    return _Context()


def _lend(exchange: _Exchange, value: Any, element: int, rank: int, is_consumed: bool) -> None:
    if rank > 0:
        value = value[0] if isinstance(value, tuple) else value
        exchange.shape = (ctypes.c_int64 * rank)(*value.shape)
        exchange.data = (value.array if isinstance(value, Buffer) else value).ctypes.data
        exchange.access = _COPY if is_consumed else _BORROW
    elif element != UNIT:
        exchange.scalar = int.from_bytes(DTYPES[element].type(value).tobytes(), "little")


def _receive(context: _Context, given: _Exchange, element: int, rank: int) -> Any:
    if rank == 0:
        scalar = given.scalar.to_bytes(8, "little")
        return None if element == UNIT else np.frombuffer(scalar, DTYPES[element], 1).item()
    shape = given.shape[:rank]
    if element == UNIT or math.prod(shape) == 0:
        context.returned.append(given.block)
        return blank(element, shape)
    return adopt(np.asarray(_Result(context, given, DTYPES[element].str, shape)))


class Program:
    def __init__(self, device: Device, path: bytes, fingerprint: bytes, *rest: Any) -> None:
        if fingerprint.decode() != description()["fingerprint"]:
            raise Error(f"this was pickled from another build of {os.fsdecode(path)}")
        self.signatures = [Signature.parse(each) for each in description()["entry_points"]]

    def call(self, entry: int, leaves: list[Any]) -> list[Any]:
        signature, context = self.signatures[entry], _context()
        taken = [
            (*leaf, each.is_consumed) for each in signature.parameters for leaf in each.type.leaves
        ]
        given = signature.result.type.leaves
        arguments, results = (_Exchange * len(taken))(), (_Exchange * len(given))()
        for exchange, value, leaf in zip(arguments, leaves, taken, strict=True):
            _lend(exchange, value, *leaf)
        for exchange, (_, rank) in zip(results, given, strict=True):
            exchange.shape = (ctypes.c_int64 * rank)()
        context.call(entry, arguments, results)
        return [_receive(context, each, *leaf) for each, leaf in zip(results, given, strict=True)]

    def explain(self, *entry: str) -> str:
        raise Error("a package that was built ahead of time has no compiler")

    kernel_source = source = explain
