"""Reads Arrow data of any library that has the Arrow PyCapsule interface.

This module needs pyarrow, so it is imported only once such an argument is seen.
"""

from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from numpy.typing import NDArray

from ._tables import ArrowField, missing_values, unknown_constructor

_LISTS = (
    pyarrow.ListType,
    pyarrow.LargeListType,
    pyarrow.ListViewType,
    pyarrow.LargeListViewType,
    pyarrow.FixedSizeListType,
)
_STRINGS = (pyarrow.string(), pyarrow.large_string(), pyarrow.string_view())


def _decoded(values: Any) -> Any:
    """Replaces a dictionary, a run-end encoding or an extension type by its plain values."""
    is_tensor = isinstance(values.type, pyarrow.FixedShapeTensorType)
    if isinstance(values.type, pyarrow.BaseExtensionType) and not is_tensor:
        return values.cast(values.type.storage_type)
    if pyarrow.types.is_dictionary(values.type):
        plain = values.type.value_type
        if plain == pyarrow.string_view():  # Polars has these, and Arrow cannot gather from them.
            plain = pyarrow.large_string()
            values = values.cast(pyarrow.dictionary(values.type.index_type, plain))
        return values.cast(plain)
    if pyarrow.types.is_run_end_encoded(values.type):
        return pyarrow.compute.run_end_decode(values)
    return values


def _length_of_each(lists: Any, subject: str) -> int:
    if pyarrow.types.is_fixed_size_list(lists.type):
        return int(lists.type.list_size)
    lengths = pyarrow.compute.min_max(pyarrow.compute.list_value_length(lists)).as_py()
    if lengths["min"] != lengths["max"]:
        found = f"from {lengths['min']} to {lengths['max']}"
        raise ValueError(f"{subject} must have lists of one length, not {found}")
    return lengths["max"] or 0


class Column:
    """A regular array of Arrow scalars or structs: a shape, and the elements in row-major order."""

    def __init__(self, source: Any, subject: str, outer: tuple[int, ...] | None = None) -> None:
        """`outer` is the shape of the array of structs that `source` is a field of."""
        values = _decoded(pyarrow.chunked_array(source))
        shape = outer or (len(values),)
        if isinstance(values.type, pyarrow.FixedShapeTensorType):
            values, shape = self._from_tensors(values, shape, subject)
        while isinstance(values.type, _LISTS):
            if values.null_count:
                raise missing_values(subject, values.null_count)
            shape += (_length_of_each(values, subject),)
            values = _decoded(pyarrow.compute.list_flatten(values))
        self.values, self.shape = values, shape

    @staticmethod
    def _from_tensors(tensors: Any, shape: tuple[int, ...], subject: str) -> tuple[Any, Any]:
        combined = tensors.combine_chunks()
        if nulls := combined.null_count or combined.storage.flatten().null_count:
            raise missing_values(subject, nulls)
        array = combined.to_numpy_ndarray()
        return pyarrow.chunked_array([array.reshape(-1)]), shape + array.shape[1:]

    def is_struct(self) -> bool:
        return bool(pyarrow.types.is_struct(self.values.type))

    def fields(self, subject: str) -> list[tuple[str, ArrowField]]:
        if self.values.null_count:
            raise missing_values(subject, self.values.null_count)
        pairs = zip(self.values.type, self.values.flatten(), strict=True)
        return [(field.name, ArrowField(values, self.shape)) for field, values in pairs]

    def to_numpy(self, dtype: np.dtype[Any], subject: str) -> NDArray[Any]:
        """The memory is shared if it is one chunk of numbers without nulls."""
        values, types = self.values, pyarrow.types
        if len(values) == 0 and types.is_null(values.type):
            return np.empty(self.shape, dtype)
        if values.null_count and dtype.kind != "f":
            raise missing_values(subject, values.null_count)
        if values.null_count and types.is_integer(values.type) and dtype == np.float64:
            try:
                values = values.cast(pyarrow.float64())
            except pyarrow.ArrowInvalid as error:
                raise OverflowError(f"{subject}: {error}") from None
        if values.type != pyarrow.from_numpy_dtype(dtype):
            raise TypeError(f"{subject} must have dtype {dtype}, not Arrow's {values.type}")
        return np.asarray(values).reshape(self.shape)

    def to_tags(self, names: list[str], subject: str) -> NDArray[Any]:
        """The position of each string among the names."""
        if self.values.null_count:
            raise missing_values(subject, self.values.null_count)
        if len(self.values) > 0 and self.values.type not in _STRINGS:
            raise TypeError(f"{subject} must hold strings, not Arrow's {self.values.type}")
        strings = self.values.cast(pyarrow.large_string())
        tags = pyarrow.compute.index_in(strings, pyarrow.array(names, strings.type))
        if tags.null_count:
            raise unknown_constructor(subject, names, strings.filter(tags.is_null())[0].as_py())
        return np.asarray(tags).reshape(self.shape)


def read(source: Any, subject: str) -> Column:
    if isinstance(source, ArrowField):
        return Column(source.values, subject, source.outer)
    return Column(source, subject)
