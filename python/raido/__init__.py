"""Compile Futhark programs at run time, and call them on NumPy arrays.

>>> import numpy, raido
>>> program = raido.compile("entry total (xs: []f64) = f64.sum xs")
>>> float(program.total(numpy.ones(3)))
3.0
"""

from ._arrays import DeviceArray, to_device
from ._devices import Backend, DeviceInfo, devices
from ._errors import CompileError, CompileWarning, Error, RunError
from ._programs import EntryPoint, Module, compile, load
from ._values import Opaque, give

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
    "to_device",
]
