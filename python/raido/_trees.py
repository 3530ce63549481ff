"""The values of an operator, as nested tuples and dicts whose leaves are a framework's arrays."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._types import DTYPES, Kind, Type


class Leaf(NamedTuple):
    dtype: np.dtype[Any]
    rank: int


#: Where a value has its leaves: None for one, or else a tuple or a dict of trees.
Tree: TypeAlias = "None | tuple[Tree, ...] | dict[str, Tree]"


def tree_of(its_type: Type, subject: str, leaves: list[tuple[str, Leaf]]) -> Tree:
    """Appends each leaf to `leaves`, with a name for messages."""
    if its_type.kind == Kind.PRIMITIVE:
        element, rank = its_type.leaves[0]
        leaves.append((subject, Leaf(DTYPES[element], rank)))
        return None
    record = its_type.unzipped()
    if record is None:
        raise TypeError(
            f"{subject} has the type {its_type.name}, but an operator takes and gives only "
            "numbers, and arrays, tuples and records of those"
        )
    fields = {
        member.label: tree_of(member, f"field `{member.label}` of {subject}", leaves)
        for member in record.members
    }
    is_tuple = len(fields) != 1 and list(fields) == [str(index) for index in range(len(fields))]
    return tuple(fields.values()) if is_tuple else fields


def flatten(tree: Tree, value: Any, subject: str) -> list[Any]:
    """A record may be a dict, or any object with its fields, such as a named tuple."""
    if tree is None:
        return [value]
    if isinstance(tree, tuple):
        if not isinstance(value, tuple | list) or len(value) != len(tree):
            raise TypeError(f"{subject} must be a tuple of {len(tree)} values")
        parts = [(part, value[index], str(index)) for index, part in enumerate(tree)]
    elif isinstance(value, Mapping) and set(value) == set(tree):
        parts = [(part, value[name], name) for name, part in tree.items()]
    elif not isinstance(value, Mapping) and all([hasattr(value, name) for name in tree]):
        parts = [(part, getattr(value, name), name) for name, part in tree.items()]
    else:
        raise TypeError(f"{subject} must be a dict or an object with the fields {', '.join(tree)}")
    return [
        leaf
        for part, field, name in parts
        for leaf in flatten(part, field, f"field `{name}` of {subject}")
    ]


def unflatten(tree: Tree, leaves: Iterator[Any]) -> Any:
    if tree is None:
        return next(leaves)
    if isinstance(tree, tuple):
        return tuple([unflatten(part, leaves) for part in tree])
    return {name: unflatten(part, leaves) for name, part in tree.items()}
