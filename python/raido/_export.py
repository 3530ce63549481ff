"""Makes pandas and Arrow tables from arrays of records.

A table shares the memory of the leaves that it is made from, so those must be copies. pandas and
pyarrow are optional, so they are imported only when asked for.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import Kind, Type

Leaves = Iterator[NDArray[Any]]


def constructor_names(its_type: Type) -> list[str]:
    """The names of a sum's constructors if none has a payload. Its only leaf is then the tag."""
    if its_type.kind != Kind.SUM or any(case.members for case in its_type.members):
        return []
    return [case.label for case in its_type.members]


def _columns(its_type: Type, path: str = "") -> list[tuple[str, Type]]:
    """A name such as `p.x` and a type for each leaf. Refuses what no column can hold."""
    if its_type.kind == Kind.PRIMITIVE or constructor_names(its_type):
        return [(path, its_type)]
    if its_type.kind == Kind.ARRAY:
        return _columns(its_type.members[0], path)
    if its_type.kind != Kind.RECORD or not its_type.members:
        subject = f"field `{path}`" if path else "an element"
        raise TypeError(f"{subject} has the type {its_type.name}, which a column cannot hold")
    prefix = f"{path}." if path else ""
    return [pair for each in its_type.members for pair in _columns(each, prefix + each.label)]


def data_frame(record: Type, leaves: Leaves) -> Any:
    import pandas

    columns = {}
    for (name, its_type), leaf in zip(_columns(record), leaves, strict=True):
        names = constructor_names(its_type)
        if leaf.ndim > 1:
            cells = np.array(names)[leaf] if names else leaf
            columns[name] = pandas.Series(list(cells), dtype=object)
        else:
            columns[name] = pandas.Categorical.from_codes(leaf, names) if names else leaf
    return pandas.DataFrame(columns, copy=False)


def arrow_table(record: Type, shape: tuple[int, ...], leaves: Leaves) -> Any:
    import pyarrow

    return pyarrow.Table.from_struct_array(arrow_array(record, shape, leaves))


def arrow_array(element: Type, shape: tuple[int, ...], leaves: Leaves) -> Any:
    """Records become structs, and every axis but the first a list of fixed size."""
    _columns(element)  # This refuses what no column can hold.
    return _arrow_elements(element, len(shape), 1, list(leaves))


def _arrow_elements(its_type: Type, rank: int, outer: int, leaves: list[NDArray[Any]]) -> Any:
    """An Arrow array with an element for each index into the first `outer` axes of the leaves.

    `rank` counts the axes around the scalars or records of `its_type`, the outer ones included.
    """
    import pyarrow

    shape = leaves[0].shape
    if outer < rank:
        values = _arrow_elements(its_type, rank, outer + 1, leaves)
        lists = pyarrow.list_(values.type, shape[outer])
        return pyarrow.Array.from_buffers(
            lists, math.prod(shape[:outer]), [None], children=[values]
        )
    if its_type.kind == Kind.PRIMITIVE:
        return pyarrow.array(leaves[0].reshape(-1))
    element = its_type.members[0] if its_type.kind == Kind.ARRAY else its_type
    if names := constructor_names(element):
        return pyarrow.DictionaryArray.from_arrays(leaves[0].reshape(-1).astype(np.int32), names)
    fields, remaining = [], iter(leaves)
    for member in element.members:
        own_leaves = [next(remaining) for _ in member.leaves]
        fields.append(_arrow_elements(member, rank + member.rank, rank, own_leaves))
    return pyarrow.StructArray.from_arrays(fields, [member.label for member in element.members])
