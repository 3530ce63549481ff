"""Values that Python has no type for. Those that are arrays can be indexed as NumPy's are."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _export, _native
from ._types import UNIT, Kind, Type

#: How many elements `repr` shows at each end of a long array.
_EDGE_ELEMENTS = 3


class Opaque:
    """A value that Python has no type for: an array of records or sums, or an abstract type.

    An array has a length and a shape, and is indexed as NumPy's are, or by the name of a field.
    It never changes, so whatever is taken from it is a copy.
    """

    __module__ = str(__package__)

    def __init__(self, its_type: Type, leaves: list[Any]) -> None:
        self._type = its_type
        self._leaves = leaves
        self._host_copy: list[NDArray[Any]] | None = None

    @property
    def type_name(self) -> str:
        return self._type.name

    @property
    def ndim(self) -> int:
        """The rank of an array. An abstract type has none, whatever it is made of."""
        return self._type.rank if self._type.kind == Kind.ARRAY else 0

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._leaves[0].shape[: self.ndim]) if self.ndim else ()

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the fields, if this is an array of records or tuples."""
        if self._type.unzipped() is None:
            return ()
        return tuple(member.label for member in self._element_type().members)

    def unzip(self) -> Any:
        """For an array of records or tuples, a dict or tuple of arrays, which are copies."""
        record = self._type.unzipped()
        if record is None:
            raise TypeError(f"{self.type_name} is not an array of records or tuples")
        return _decoder(record)(leaf.share() for leaf in self._leaves)

    def to_pandas(self) -> Any:
        """A `DataFrame` with a column for each field. A nested field is named as in `p.x`."""
        return _export.data_frame(self._row_type(), map(_to_host, self._leaves))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a column for each field."""
        return _export.arrow_table(self._row_type(), self.shape, map(_to_host, self._leaves))

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __arrow_c_array__(self, requested_schema: object = None) -> Any:
        array = _export.arrow_array(self._element_type(), self.shape, map(_to_host, self._leaves))
        return array.__arrow_c_array__(requested_schema)

    @property
    def __array_struct__(self) -> Any:
        """Makes NumPy hold this as one object, where it would take a sequence apart.

        `__array__` could say the same, but `pandas.DataFrame` would then not iterate over this.
        """
        holder = np.empty((), object)
        holder[()] = self
        return holder.__array_struct__

    def __bool__(self) -> bool:
        """Even an empty array is true, so that `if result:` tells any value from `None`."""
        return True

    def __len__(self) -> int:
        self._element_type()  # This refuses an abstract type.
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        element = self._element_type()
        if isinstance(key, str):
            return self._field(key)
        indices = key if isinstance(key, tuple) else (key,)
        # This also checks the indices, so that a message speaks of this array and not of a leaf.
        rank = np.ndim(_units(self.shape)[indices])
        return _decoder(_array_of(element, rank))(self._select(self._on_host(), indices))

    def __iter__(self) -> Iterator[Any]:
        decode = _decoder(_array_of(self._element_type(), self.ndim - 1))
        positions, arrays = range(len(self)), self._on_host()
        return (decode(self._select(arrays, (position,))) for position in positions)

    def __repr__(self) -> str:
        if self.ndim == 0:
            return f"<raido.Opaque {self.type_name}>"
        try:
            shape = self.shape
        except ValueError:
            return f"<raido.Opaque {self.type_name}, given up>"
        return f"<raido.Opaque {self.type_name} of shape {shape}: {self._summary()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_opaque, (self._type, [_store_leaf(leaf) for leaf in self._leaves])

    def _element_type(self) -> Type:
        if self.ndim == 0:
            raise TypeError(f"{self.type_name} is an abstract type, not an array")
        return self._type.members[0]

    def _row_type(self) -> Type:
        if self.ndim != 1 or not self.fields:
            wanted = "a one-dimensional array of records or tuples"
            raise TypeError(f"a table is made from {wanted}, not from {self.type_name}")
        return self._element_type()

    def _field(self, name: str) -> Any:
        if name not in self.fields:
            names = ", ".join(self.fields) or "none"
            raise KeyError(f"{self.type_name} has no field `{name}`; it has: {names}")
        members, position = self._element_type().members, self.fields.index(name)
        first = sum(len(member.leaves) for member in members[:position])
        decode = _decoder(_array_of(members[position], self.ndim))
        return decode(leaf.share() for leaf in self._leaves[first:])

    def _on_host(self) -> list[NDArray[Any]]:
        """The leaves are copied once, so that each index costs only as much as it selects."""
        if self._host_copy is None:
            self._host_copy = [_to_host(leaf) for leaf in self._leaves]
        return self._host_copy

    def _select(self, arrays: Iterable[NDArray[Any]], indices: tuple[Any, ...]) -> Iterator[Any]:
        """The leaves of `self[indices]`."""
        for array, (element, rank) in zip(arrays, self._type.leaves, strict=True):
            # An ellipsis must not reach the axes of arrays inside the elements.
            inner_axes = (slice(None),) * (rank - self.ndim)
            yield _to_leaf(array[indices + inner_axes], element)

    def _summary(self) -> str:
        """The first and last elements, in row-major order."""
        count = math.prod(self.shape)
        if count == 0:
            return "[]"
        is_long = count > 2 * _EDGE_ELEMENTS
        positions = range(count)
        edges = [*positions[:_EDGE_ELEMENTS], *positions[-_EDGE_ELEMENTS:]]
        indices = np.unravel_index(edges if is_long else list(positions), self.shape)
        # Merely showing a large array should not leave a copy of it behind.
        leaves = self._select(self._host_copy or map(_to_host, self._leaves), indices)
        texts = [_show(each) for each in Opaque(_array_of(self._element_type(), 1), list(leaves))]
        if is_long:
            texts.insert(_EDGE_ELEMENTS, "...")
        return f"[{', '.join(texts)}]"


def _show(value: Any) -> str:
    """As `repr` does, but without the name of a type at each number."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!r}: {_show(each)}" for name, each in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_show, value)) + (",)" if len(value) == 1 else ")")
    if isinstance(value, np.ndarray):
        text = np.array2string(value, separator=", ", threshold=2 * _EDGE_ELEMENTS)
        return " ".join(text.split())
    return str(value) if isinstance(value, np.generic) else repr(value)


def _decoder(its_type: Type) -> Callable[[Iterator[Any]], Any]:
    from ._values import codec_for  # That module imports this one.

    codec = codec_for(its_type, "")
    return lambda leaves: codec.decode(leaves, _native.Buffer.take_numpy)


def _array_of(element: Type, rank: int) -> Type:
    """Unlike `Type.in_array`, this leaves an array of records as one array."""
    if rank == 0:
        return element
    array = element.in_array(rank)
    if array.kind == Kind.RECORD:
        return array._replace(kind=Kind.ARRAY, members=(element,))
    return array


def _units(shape: Iterable[int]) -> NDArray[Any]:
    """An array that has only a shape, and takes no memory."""
    return np.broadcast_to(False, tuple(shape))


def _to_host(leaf: _native.Buffer) -> NDArray[Any]:
    return _units(leaf.shape) if leaf.element == UNIT else leaf.share().take_numpy()


def _to_leaf(selected: Any, element: int) -> Any:
    if element == UNIT:
        return _native.blank(UNIT, selected.shape) if selected.ndim else None
    return _native.adopt(selected.copy(order="C")) if selected.ndim else selected.item()


def _store_leaf(leaf: Any) -> Any:
    """An array of units has only its shape."""
    if not isinstance(leaf, _native.Buffer):
        return leaf
    return leaf.shape if leaf.element == UNIT else leaf.share().take_numpy()


def _restore_leaf(stored: Any) -> Any:
    if isinstance(stored, np.ndarray):
        return _native.adopt(stored.copy())
    return _native.blank(UNIT, stored) if isinstance(stored, list) else stored


def restore_opaque(its_type: Type, stored: list[Any]) -> Opaque:
    """Pickles name this function, so it must stay here."""
    return Opaque(its_type, [_restore_leaf(leaf) for leaf in stored])
