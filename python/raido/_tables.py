"""Reads tables as records of arrays, and their columns as arrays.

pandas and pyarrow are optional. A value can be of their classes only if they are imported already,
so they are looked for in `sys.modules`.
"""

import dataclasses
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._export import constructor_names
from ._opaque import Opaque
from ._types import Kind, Type


@dataclasses.dataclass
class ArrowField:
    """A field of Arrow structs. It is not read until it is used, as a table may have others."""

    values: Any
    outer: tuple[int, ...]


@dataclasses.dataclass
class _Nested:
    """The columns of a nested record: `p.x` and `p.y` of a table are `x` and `y` here."""

    columns: list[tuple[str, Any]]


def missing_values(subject: str, count: int) -> ValueError:
    return ValueError(f"{subject} has missing values ({count}); fill or drop them first")


def unknown_constructor(subject: str, names: list[str], found: object) -> ValueError:
    return ValueError(f"{subject} may hold only {', '.join(map(repr, names))}, not {found!r}")


def _is_of_class(value: Any, module: str, *names: str) -> bool:
    """A module lacks its classes while another thread is still importing it."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(
        isinstance(value, getattr(loaded, each, ())) for each in names
    )


def _is_pandas_column(value: Any) -> bool:
    is_array = _is_of_class(value, "pandas.api.extensions", "ExtensionArray")
    return is_array or _is_of_class(value, "pandas", "Series", "Index")


def is_pyarrow_column(value: Any) -> bool:
    return _is_of_class(value, "pyarrow", "Array", "ChunkedArray")


def _is_arrow(value: Any) -> bool:
    if isinstance(value, Opaque):
        return False
    its_class = type(value)
    has_interface = any(hasattr(its_class, f"__arrow_c_{each}__") for each in ("array", "stream"))
    return has_interface or its_class is ArrowField


def is_column(value: Any) -> bool:
    if _is_of_class(value, "pandas", "DataFrame"):  # As an array, it is a matrix.
        return False
    if hasattr(value, "__dlpack__"):
        return is_pyarrow_column(value)
    return _is_arrow(value) or _is_pandas_column(value)


def is_all_arrays(record: Type) -> bool:
    return bool(record.leaves) and all(rank > 0 for _, rank in record.leaves)


def names_in(array: Type) -> list[str]:
    """The constructors' names, if this is an array of a sum without payloads."""
    return constructor_names(array.members[0]) if array.kind == Kind.ARRAY else []


def _read_arrow(value: Any, subject: str) -> Any:
    try:
        from . import _arrow
    except ModuleNotFoundError as error:
        raise ImportError(f"{subject} is Arrow data, and reading it needs pyarrow") from error
    return _arrow.read(value, subject)


def elements_of(
    column: Any, dtype: np.dtype[Any], rank: int, subject: str
) -> NDArray[Any] | list[Any]:
    """An array, whose dtype and rank the caller checks, or a list if the elements are Python's.

    A missing float becomes NaN, as in each library's own conversion to NumPy.
    """
    if _is_pandas_column(column):
        return _elements_of_pandas(column, dtype, rank, subject)
    if hasattr(column, "__array__") and not is_pyarrow_column(column):
        # Polars needs no pyarrow for this. Only nulls and lists give objects or an unwanted NaN.
        array = np.asarray(column)
        has_nan = dtype.kind != "f" and array.dtype.kind == "f" and np.isnan(array).any()
        if array.dtype != object and not has_nan:
            return array
    elements: NDArray[Any] = _read_arrow(column, subject).to_numpy(dtype, subject)
    return elements


def _elements_of_pandas(
    column: Any, dtype: np.dtype[Any], rank: int, subject: str
) -> NDArray[Any] | list[Any]:
    import pandas

    if isinstance(column.dtype, pandas.ArrowDtype):
        return elements_of(pandas.array(column, copy=False).__arrow_array__(), dtype, rank, subject)
    array = np.asarray(column)
    if array.dtype == dtype:
        if column.dtype.kind in "iu" and dtype.kind == "f":
            _check_exact(column, subject)
        return array
    is_missing = pandas.isna(array)
    if is_missing.any() and (dtype.kind != "f" or rank > 1):
        raise missing_values(subject, is_missing.sum())
    if array.dtype != object:
        return array
    if len(array) == 0:
        return np.empty((0,) * rank, dtype)
    return list(np.where(is_missing, np.nan, array))


def _check_exact(integers: Any, subject: str) -> None:
    """pandas makes floats of integers if one is missing, and that rounds the largest."""
    present = np.asarray(integers.dropna())
    if ((present > 2**53) | (present < -(2**53))).any():
        raise OverflowError(f"{subject} has integers too large for float64 to hold exactly")


def tags_of(column: Any, names: list[str], rank: int, subject: str) -> NDArray[Any]:
    """The position of each of a column's strings among the names of a sum's constructors."""
    if not _is_pandas_column(column):
        tags: NDArray[Any] = _read_arrow(column, subject).to_tags(names, subject)
        return tags
    import pandas

    if count := pandas.isna(column).sum():
        raise missing_values(subject, count)
    cells = np.asarray(column, object)
    if rank > 1:
        cells = np.array(cells.tolist(), object) if len(cells) else np.empty((0,) * rank, object)
    if not all(isinstance(cell, str) for cell in cells.flat):
        wanted = "strings" if rank == 1 else "equally long lists of strings"
        raise TypeError(f"{subject} must hold {wanted}")
    tags = pandas.Index(names).get_indexer(cells.reshape(-1)).reshape(cells.shape)
    if (tags < 0).any():
        raise unknown_constructor(subject, names, cells[tags < 0][0])
    return tags


def columns_of(table: Any, record: Type, subject: str) -> dict[str, Any] | None:
    """A column for each field of a record of arrays, or nothing if the value is not a table."""
    if isinstance(table, _Nested):
        return _choose(table.columns, record, subject)
    if _is_of_class(table, "pandas", "DataFrame"):
        return _choose(_columns_of_frame(table, record), record, subject)
    if _is_of_class(table, "pandas", "Series"):
        return _columns_of_series(table, record, subject)
    if not _is_arrow(table):
        return None
    if all(hasattr(getattr(table, each.label, None), "__array__") for each in record.members):
        return None  # Such as the `values` and `offsets` of an Arrow list, which are attributes.
    column = _read_arrow(table, subject)
    if not column.is_struct():
        raise TypeError(f"{subject} must be a table or structs, not Arrow's {column.values.type}")
    return _choose(column.fields(subject), record, subject)


def _columns_of_frame(frame: Any, record: Type) -> list[tuple[str, Any]]:
    """A frame is also an object with attributes, so a field may be named after its `index`."""
    if frame.columns.nlevels > 1:
        columns = [(str(name), frame[name]) for name in frame.columns.unique(0)]
    else:
        columns = [(str(name), column) for name, column in frame.items()]
    names = {name.partition(".")[0] for name, _ in columns}
    for member in record.members:
        attribute: Any = None if member.label in names else getattr(frame, member.label, None)
        if member.kind == Kind.PRIMITIVE and np.ndim(attribute) == member.rank:
            columns.append((member.label, attribute))
    return columns


def _columns_of_series(series: Any, record: Type, subject: str) -> dict[str, Any] | None:
    """pandas keeps structs in Arrow's memory, or as dicts. Any other `Series` may be one row."""
    import pandas

    if all(member.label in series.index for member in record.members):
        return None
    if isinstance(series.dtype, pandas.ArrowDtype):
        return columns_of(series.array.__arrow_array__(), record, subject)
    if series.dtype != object:
        return None
    if series.hasnans:
        raise missing_values(subject, series.isna().sum())
    return {
        member.label: pandas.Series(_field_in(series.tolist(), member.label, subject), dtype=object)
        for member in record.members
    }


def _field_in(cells: Any, label: str, subject: str) -> Any:
    """Takes a field from each dict, in lists of any depth."""
    if isinstance(cells, list) or (isinstance(cells, np.ndarray) and cells.ndim > 0):
        return [_field_in(cell, label, subject) for cell in cells]
    if not isinstance(cells, Mapping) or label not in cells:
        raise TypeError(f"{subject} must hold dicts with the key `{label}`, not {cells!r:.80}")
    return cells[label]


def _choose(columns: list[tuple[str, Any]], record: Type, subject: str) -> dict[str, Any]:
    """Finds each field by its name. Other columns are left alone."""
    chosen = {}
    for member in record.members:
        label = member.label
        found = [column for name, column in columns if name == label]
        nested = [
            (name.removeprefix(f"{label}."), column)
            for name, column in columns
            if name.startswith(f"{label}.")
        ]
        if nested and member.unzipped():
            found.append(_Nested(nested))
        if len(found) > 1:
            raise TypeError(f"{subject} has more than one column `{label}`")
        if not found:
            names = ", ".join(name for name, _ in columns) or "none"
            raise TypeError(f"{subject} has no column `{label}`; it has: {names}")
        if member.kind != Kind.PRIMITIVE and not (member.unzipped() or names_in(member)):
            problem = f"has the type {member.name}, which a column cannot hold"
            raise TypeError(f"field `{label}` of {subject} {problem}")
        chosen[label] = found[0]
    return chosen
