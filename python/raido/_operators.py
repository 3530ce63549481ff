"""What JAX's and PyTorch's operators share.

An operator is an entry point that takes and gives flat lists of arrays. It also takes *sizes*: the
integers on which its results' shapes depend. The compiler derives more operators from it by
*steps*, which differentiate it or map it over a batch, and may follow each other in any order.
"""

import enum
import functools
import hashlib
import numbers
import operator
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._devices import open_device
from ._programs import EntryPoint
from ._trees import Leaf, flatten, tree_of, unflatten

Flags = tuple[bool, ...]
#: A dimension may be a framework's symbolic integer.
Shape = tuple[Any, ...]

#: In place of the index of a CUDA device.
ON_HOST = -1


class Action(enum.IntEnum):
    FORWARD = 0  # Also takes the chosen arguments' tangents, and gives the chosen results'.
    REVERSE = 1  # Also takes the chosen results' adjoints, and gives the chosen arguments'.
    BATCH = 2  # The chosen arguments, and all results, have one more outer dimension.


class Step(NamedTuple):
    action: Action
    arguments: Flags
    results: Flags

    def __str__(self) -> str:
        flags = ("".join(str(int(flag)) for flag in each) for each in self[1:])
        return ":".join([self.action.name.lower(), *flags])

    @staticmethod
    def parse(text: str) -> "Step":
        action, arguments, results = text.split(":")
        return Step(
            Action[action.upper()],
            tuple(digit == "1" for digit in arguments),
            tuple(digit == "1" for digit in results),
        )


def _narrowed(leaf: Leaf) -> Leaf:
    is_wide_integer = leaf.dtype.kind in "iu" and leaf.dtype.itemsize == 8
    return leaf._replace(dtype=np.dtype(f"{leaf.dtype.kind}4")) if is_wide_integer else leaf


class Interface:
    """An entry point as lists of leaves. If integers `are_narrow`, 64 bits become 32."""

    def __init__(self, entry: EntryPoint, are_narrow: bool) -> None:
        if not isinstance(entry, EntryPoint):
            raise TypeError(f"an operator is made of an entry point, not {type(entry).__name__}")
        self.entry = entry
        self.are_narrow = are_narrow
        name, _, parameters, result = entry._signature
        self.subjects = [
            f"parameter `{each}` of `{name}`" for each in entry.__signature__.parameters
        ]
        taken: list[tuple[str, Leaf]] = []
        given: list[tuple[str, Leaf]] = []
        self.trees = [
            tree_of(each.type, subject, taken)
            for each, subject in zip(parameters, self.subjects, strict=True)
        ]
        self.result_tree = tree_of(result.type, f"the result of `{name}`", given)
        if not given:
            raise TypeError(f"`{name}` gives no array or number, so it cannot be an operator")
        if are_narrow:
            taken, given = ([(s, _narrowed(leaf)) for s, leaf in each] for each in (taken, given))
        self.source = entry._load().source()
        self.rule = _native.ShapeRule(self.source, name)
        self.is_size = self.rule.is_size
        self.sizes = list(compress(taken, self.is_size))
        self.arguments = list(compress(taken, [not each for each in self.is_size]))
        self.results = given
        self.dimensions = functools.lru_cache(maxsize=256)(self.rule.dimensions)

    def split(self, values: Sequence[Any], named: dict[str, Any]) -> tuple[list[Any], list[Any]]:
        """The sizes and the other leaves of a call."""
        if named or len(values) != len(self.trees):
            try:
                values = self.entry.__signature__.bind(*values, **named).args
            except TypeError as error:
                raise TypeError(f"{self.entry.__name__}(): {error}") from None
        sizes: list[Any] = []
        arguments: list[Any] = []
        for tree, value, subject in zip(self.trees, values, self.subjects, strict=True):
            for leaf in flatten(tree, value, subject):
                (sizes if self.is_size[len(sizes) + len(arguments)] else arguments).append(leaf)
        return sizes, arguments

    def join(self, results: Iterable[Any]) -> Any:
        return unflatten(self.result_tree, iter(results))

    def result_shapes(self, sizes: Sequence[Any], shapes: Sequence[Shape]) -> list[Shape]:
        """Raises a RunError if the sizes and shapes fail one of the program's checks."""
        inputs = [*sizes, *(size for shape in shapes for size in shape)]
        known = list(zip(self.rule.equal_inputs, self.rule.constants, strict=True))
        if all(type(each) is int for each in inputs) or (-1, -1) in known:
            dimensions = iter(self.dimensions(tuple(map(operator.index, inputs))))
        else:  # Symbolic sizes stay so, and the checks wait until the operator runs.
            dimensions = (inputs[index] if index >= 0 else constant for index, constant in known)
        return [tuple(islice(dimensions, leaf.rank)) for _, leaf in self.results]


def as_size(value: Any, subject: str, leaf: Leaf) -> int:
    if not isinstance(value, numbers.Integral | np.bool_):
        raise TypeError(
            f"{subject} decides the shape of a result, so it must be a plain integer, which is "
            f"static where a function is compiled; it is a {type(value).__name__}"
        )
    if leaf.dtype.kind != "b" and int(value) not in _range_of(leaf.dtype):
        raise OverflowError(f"{subject} must fit in {leaf.dtype}, and {value} does not")
    return int(value)


def _range_of(dtype: np.dtype[Any]) -> range:
    return range(np.iinfo(dtype).min, min(np.iinfo(dtype).max + 1, 2**63))


class Operator:
    """Its `name` is the same in each process, since the frameworks' caches keep that."""

    def __init__(
        self, name: str, interface: Interface, parent: "Operator | None", steps: tuple[Step, ...]
    ) -> None:
        self.name = name
        self.interface = interface
        self.parent = parent
        self.steps = steps
        self.arguments = [leaf for _, leaf in interface.arguments]
        self.results = [leaf for _, leaf in interface.results]
        if parent is not None:
            self.arguments, self.results = _leaves_after(steps[-1], parent)

    def __repr__(self) -> str:
        return self.name

    @functools.cached_property
    def native(self) -> _native.Operator:
        recipe = self.interface.entry._recipe
        host = open_device("c" if recipe.backend == "c" else "multicore", 0, recipe.threads)
        interface = self.interface
        name = interface.entry.__name__
        return _native.Operator(host, interface.source, name, self.steps, interface.are_narrow)

    @property
    def float_results(self) -> Flags:
        return tuple(leaf.dtype.kind == "f" for leaf in self.results)

    def after(self, action: Action, arguments: Iterable[bool], results: Flags = ()) -> "Operator":
        return named(f"{self.name} {Step(action, tuple(arguments), results)}")

    def result_shapes(self, sizes: Sequence[Any], shapes: Sequence[Shape]) -> list[Shape]:
        if self.parent is None:
            return self.interface.result_shapes(sizes, shapes)
        action, arguments, results = self.steps[-1]
        if action == Action.REVERSE:
            return list(compress(shapes, arguments))
        if action == Action.FORWARD:
            return list(
                compress(self.parent.result_shapes(sizes, shapes[: len(arguments)]), results)
            )
        count = next(compress(shapes, arguments))[0]
        rows = [shape[is_batch:] for shape, is_batch in zip(shapes, arguments, strict=True)]
        return [(count, *shape) for shape in self.parent.result_shapes(sizes, rows)]


def _leaves_after(step: Step, parent: Operator) -> tuple[list[Leaf], list[Leaf]]:
    if step.action == Action.BATCH:
        pairs = zip(parent.arguments, step.arguments, strict=True)
        return (
            [Leaf(dtype, rank + is_batch) for (dtype, rank), is_batch in pairs],
            [Leaf(dtype, rank + 1) for dtype, rank in parent.results],
        )
    arguments = list(compress(parent.arguments, step.arguments))
    results = list(compress(parent.results, step.results))
    if step.action == Action.FORWARD:
        return parent.arguments + arguments, results
    return parent.arguments + results, arguments


#: Compiled graphs refer to operators only by name, so they last as long as the process.
_OPERATORS: dict[str, Operator] = {}


def operator_for(entry: EntryPoint, are_narrow: bool = False) -> Operator:
    recipe = getattr(entry, "_recipe", None)
    digest = hashlib.sha256(repr((recipe, are_narrow)).encode()).hexdigest()
    name = f"{getattr(entry, '__name__', '')}#{digest[:16]}"
    if name not in _OPERATORS:
        _OPERATORS.setdefault(name, Operator(name, Interface(entry, are_narrow), None, ()))
    return _OPERATORS[name]


def named(name: str) -> Operator:
    """Derives the operator if need be: a cached graph may have one that nothing has traced."""
    if name not in _OPERATORS:
        if " " not in name:
            raise LookupError(f"this process has made no Raido operator {name}")
        start, step = name.rsplit(" ", 1)
        parent = named(start)
        steps = (*parent.steps, Step.parse(step))
        _OPERATORS.setdefault(name, Operator(name, parent.interface, parent, steps))
    return _OPERATORS[name]


def spread(values: Iterable[Any], flags: Iterable[bool]) -> list[Any]:
    """The values in turn where the flags are set, and None elsewhere."""
    remaining = iter(values)
    return [next(remaining) if flag else None for flag in flags]
