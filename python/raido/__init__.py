"""Compile Futhark programs at run time, and call them on NumPy arrays.

>>> import numpy, raido
>>> program = raido.compile("entry total (xs: []f64) = f64.sum xs")
>>> float(program.total(numpy.ones(3)))
3.0
"""

from ._arrays import DeviceArray, to_device
from ._devices import Backend, DeviceInfo, devices
from ._errors import CompileError, CompileWarning, Error, RunError
from ._opaque import Opaque
from ._programs import EntryPoint, Module, compile, load
from ._stubs import stubs
from ._values import give

__all__ = [
    "Backend",
    "CompileError",
    "CompileWarning",
    "DeviceArray",
    "DeviceInfo",
    "EntryPoint",
    "Error",
    "Module",
    "Opaque",
    "RunError",
    "compile",
    "devices",
    "give",
    "load",
    "stubs",
    "to_device",
]


def load_ipython_extension(shell: object) -> None:
    """`%load_ext raido` calls this, to add the `%%futhark` cell magic."""
    from ._magic import register

    register(shell)
