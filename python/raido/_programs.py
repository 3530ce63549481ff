"""Programs and their entry points."""

import functools
import inspect
import keyword
import os
import types
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._arrays import DeviceArray
from ._devices import Backend, open_device
from ._errors import CompileWarning
from ._types import Signature
from ._values import Given, codec_for


class Recipe(NamedTuple):
    """All that a program is made from, and so all that a pickle of it holds."""

    path: bytes
    text: bytes
    imports: tuple[tuple[bytes, bytes], ...]
    entry_points: tuple[str, ...]
    backend: Backend
    device: int
    threads: int

    def check(self) -> _native.Program:
        device = open_device(self.backend, self.device, self.threads)
        return _native.Program(device, self.path, self.text, self.imports, self.entry_points)


#: Unpickled programs stay loaded, since a Dask worker unpickles one for each task.
_check_unpickled = functools.lru_cache(maxsize=64)(Recipe.check)


class Written(str):
    """A Futhark type in a signature, which shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _parameter_names(signature: Signature) -> list[str]:
    names: list[str] = []
    for position, parameter in enumerate(signature.parameters, 1):
        name = parameter.name.replace("'", "_")
        name = name if name.isidentifier() else f"argument{position}"
        while keyword.iskeyword(name) or name in names:
            name += "_"
        names.append(name)
    return names


class EntryPoint:
    """A function of a program. It pickles as the program's source and options."""

    def __init__(
        self,
        recipe: Recipe,
        index: int,
        signature: Signature,
        program: _native.Program | None = None,
    ) -> None:
        self._recipe = recipe
        self._index = index
        self._signature = signature
        self._program = program
        names = _parameter_names(signature)
        pairs = list(zip(names, signature.parameters, strict=True))
        self._parameters = [
            (codec_for(each.type, f"parameter `{name}` of `{signature.name}`"), each.is_consumed)
            for name, each in pairs
        ]
        self._result = codec_for(signature.result.type, "")
        self.__name__ = self.__qualname__ = signature.name
        self.__doc__ = (
            signature.documentation.strip() or f"An entry point of {os.fsdecode(recipe.path)}."
        )
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [
                inspect.Parameter(name, kind, annotation=Written(each.written))
                for name, each in pairs
            ],
            return_annotation=Written(signature.result.written),
        )

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Results are NumPy arrays, or `DeviceArray`s if an argument is on a device."""
        return self._run(arguments, named, False)

    def on_device(self, /, *arguments: Any, **named: Any) -> Any:
        """Calls the entry point, and leaves its arrays on the device."""
        return self._run(arguments, named, True)

    def kernel_source(self) -> str:
        """The program's generated code: that of its kernels, C, or for the interpreter, the IR."""
        return self._load().kernel_source()

    def explain(self) -> str:
        """The `--explain` report: what is fused, threaded, vectorised or tiled, or why not."""
        return self._load().explain(self._signature.name)

    def _run(self, arguments: tuple[Any, ...], named: dict[str, Any], stays: bool) -> Any:
        if named or len(arguments) != len(self._parameters):
            try:
                arguments = self.__signature__.bind(*arguments, **named).args
            except TypeError as error:
                raise TypeError(f"{self.__name__}(): {error}") from None
        leaves: list[Any] = []
        for (codec, is_consumed), value in zip(self._parameters, arguments):  # noqa: B905
            if type(value) is Given:
                stays |= codec.encode(value.value, leaves, is_consumed)
            else:
                stays |= codec.encode(value, leaves, False)
        results = (self._program or self._load()).call(self._index, leaves)
        return self._result.decode(
            iter(results), self._keep if stays else _native.Buffer.take_numpy
        )

    def _keep(self, buffer: _native.Buffer) -> DeviceArray:
        return DeviceArray(buffer, self._recipe.backend, self._recipe.device)

    def _load(self) -> _native.Program:
        """Unpickling leaves this until the first call, which a Dask scheduler never makes."""
        self._program = self._program or _check_unpickled(self._recipe)
        return self._program

    def __get__(self, instance: object, owner: type | None = None) -> "EntryPoint":
        """Makes `help` show it as a function."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return EntryPoint, (self._recipe, self._index, self._signature)

    def __repr__(self) -> str:
        return f"<raido.EntryPoint {self.__name__}{self.__signature__}>"


class Module(types.ModuleType):
    """A compiled program. Its entry points are its attributes, and also its items."""

    def __init__(self, name: str, entry_points: Iterable[EntryPoint]) -> None:
        super().__init__(name, "A Futhark program, compiled by Raido.")
        self.__entry_points = {entry.__name__: entry for entry in entry_points}
        self.__all__ = list(self.__entry_points)
        vars(self).update(self.__entry_points)

    def __getitem__(self, name: str) -> EntryPoint:
        return self.__entry_points[name]

    def __getattr__(self, name: str) -> EntryPoint:
        names = ", ".join(self.__all__) or "none"
        raise AttributeError(f"{self.__name__} has no entry point `{name}`; it has: {names}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self.__name__, list(self.__entry_points.values()))

    def __repr__(self) -> str:
        return f"<raido.Module {self.__name__}>"


def compile(
    source: str | bytes,
    backend: Backend = "multicore",
    *,
    path: str | os.PathLike[str] = "program.fut",
    device: int = 0,
    threads: int = 0,
    entry_points: Iterable[str] = (),
) -> Module:
    """Compiles the text of a Futhark program, or finds it in the cache.

    `path` names it in messages, and its imports are found from there. `device` is an index among
    the back end's `devices()`. `threads` limits `multicore`; 0 uses every processor.
    `entry_points` names more top-level functions to treat as entry points.
    """
    text = source.encode() if isinstance(source, str) else source
    extra = (entry_points,) if isinstance(entry_points, str) else tuple(entry_points)
    recipe = Recipe(os.fsencode(path), text, (), extra, backend, device, threads)
    program = recipe.check()
    signatures = [Signature.parse(each) for each in program.entry_points()]
    if missing := set(extra) - {signature.name for signature in signatures}:
        raise ValueError(f"{path} has no top-level function `{min(missing)}`")
    program.prepare()
    for file, line, message in program.warnings():
        warnings.warn_explicit(message, CompileWarning, os.fsdecode(file), line, module="raido")
    recipe = recipe._replace(imports=tuple(program.imports()))
    return Module(
        Path(path).stem,
        (EntryPoint(recipe, index, each, program) for index, each in enumerate(signatures)),
    )


def load(
    path: str | os.PathLike[str],
    backend: Backend = "multicore",
    *,
    device: int = 0,
    threads: int = 0,
    entry_points: Iterable[str] = (),
) -> Module:
    """Compiles a `.fut` file, or finds it in the cache. The options are those of `compile`."""
    source = Path(path).read_bytes()
    return compile(
        source, backend, path=path, device=device, threads=threads, entry_points=entry_points
    )
