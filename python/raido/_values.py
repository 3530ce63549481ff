"""Turns Python's values into the leaves of arguments, and the leaves of results into values."""

from collections.abc import Iterator, Mapping
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from . import _native, _tables
from ._opaque import Opaque, restore_opaque
from ._primitives import ArrayCodec, Deliver, ScalarCodec, refusal
from ._types import DTYPES, UNIT, Kind, Type

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

#: Stored pickles ask for the function by this name.
_restore_opaque = restore_opaque


class Given(Generic[T_co]):
    def __init__(self, value: T_co) -> None:
        self.value = value


def give(value: T) -> Given[T]:
    """Marks an argument that the entry point may overwrite, if it consumes that parameter.

    Without this, such an argument is copied. Afterwards a `DeviceArray` or an `Opaque` is empty,
    and another array has unspecified contents and may share its memory with the result.
    """
    return Given(value)


class Codec(Protocol):
    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        """Appends the value's leaves. Says whether the value has an array that is on a device."""

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        """Takes the leaves of one value."""


def _columns_of(value: Any, record: Type, subject: str) -> dict[str, Any] | None:
    """The fields of a table or of an array of records, for a record of arrays."""
    if isinstance(value, Opaque) and value.fields:
        labels = tuple(member.label for member in record.members)
        if value.fields != labels:
            raise refusal(subject, f"of type {record.name}", value)
        return {label: value[label] for label in labels}
    return _tables.columns_of(value, record, subject)


class TupleCodec:
    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        self.type = its_type
        self.may_be_table = _tables.is_all_arrays(its_type)
        self.parts = [
            codec_for(member, f"field {position} of {subject}")
            for position, member in enumerate(its_type.members)
        ]

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        if not isinstance(value, tuple | list):
            columns = _columns_of(value, self.type, self.subject) if self.may_be_table else None
            if columns is None:
                raise refusal(self.subject, f"a tuple of {len(self.parts)} values", value)
            value = list(columns.values())
        if len(value) != len(self.parts):
            raise TypeError(f"{self.subject} must have {len(self.parts)} values, not {len(value)}")
        pairs = zip(self.parts, value, strict=True)
        return any([part.encode(field, leaves, is_given) for part, field in pairs])

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        return tuple([part.decode(leaves, deliver) for part in self.parts])


class UnitCodec(TupleCodec):
    """The empty tuple has a leaf of its own."""

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        leaves.append(None)
        return super().encode(value, leaves, is_given)

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        next(leaves)
        return ()


class RecordCodec:
    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        self.type = its_type
        self.may_be_table = _tables.is_all_arrays(its_type)
        self.fields = {
            member.label: codec_for(member, f"field `{member.label}` of {subject}")
            for member in its_type.members
        }

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        if isinstance(value, np.ndarray | np.void) and value.dtype.names:
            value = {name: value[name] for name in value.dtype.names}
        elif not isinstance(value, Mapping):
            columns = _columns_of(value, self.type, self.subject) if self.may_be_table else None
            value = columns or self.attributes(value)
        if value.keys() != self.fields.keys():
            wanted, found = ", ".join(self.fields), ", ".join(map(str, value)) or "none"
            raise TypeError(f"{self.subject} must have the fields {wanted}, not {found}")
        return any(
            [part.encode(value[name], leaves, is_given) for name, part in self.fields.items()]
        )

    def attributes(self, value: Any) -> dict[str, Any]:
        if not all(hasattr(value, name) for name in self.fields):
            wanted = f"a dict or an object with the fields {', '.join(self.fields)}"
            raise refusal(self.subject, wanted, value)
        return {name: getattr(value, name) for name in self.fields}

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        return {name: part.decode(leaves, deliver) for name, part in self.fields.items()}


class Constructor(NamedTuple):
    payload: TupleCodec
    leaves: tuple[tuple[int, int], ...]


def _blank(element: int, rank: int) -> Any:
    if rank > 0:
        return _native.blank(element, [0] * rank)
    return None if element == UNIT else DTYPES[element].type(0).item()


class SumCodec:
    """A sum is a tuple of its constructor's name and then its payload."""

    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        self.names = [member.label for member in its_type.members]
        self.constructors = [
            Constructor(TupleCodec(each, f"the payload of #{each.label} in {subject}"), each.leaves)
            for each in its_type.members
        ]

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        parts = (value,) if isinstance(value, str) else value
        if not (isinstance(parts, tuple) and parts and isinstance(parts[0], str)):
            raise refusal(self.subject, "a tuple that starts with a constructor's name", value)
        if parts[0] not in self.names:
            names = ", ".join(map(repr, self.names))
            raise TypeError(f"{self.subject} must start with one of {names}, not {parts[0]!r}")
        tag = self.names.index(parts[0])
        leaves.append(tag)
        is_on_device = False
        for position, constructor in enumerate(self.constructors):
            if position == tag:
                is_on_device = constructor.payload.encode(parts[1:], leaves, is_given)
            else:
                leaves.extend(_blank(*leaf) for leaf in constructor.leaves)
        return is_on_device

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        tag = next(leaves)
        payloads = [[next(leaves) for _ in each.leaves] for each in self.constructors]
        return (
            self.names[tag],
            *self.constructors[tag].payload.decode(iter(payloads[tag]), deliver),
        )


class OpaqueCodec:
    def __init__(self, its_type: Type, subject: str) -> None:
        self.subject = subject
        self.type = its_type
        record = its_type.unzipped()
        self.unzipped = record and codec_for(record, subject)
        self.names = _tables.names_in(its_type)

    def encode(self, value: Any, leaves: list[Any], is_given: bool) -> bool:
        if self.unzipped and isinstance(value, list):  # It would be taken for columns, not rows.
            wanted = f"an opaque {self.type.name}, or a dict or tuple with an array for each field"
            raise refusal(self.subject, wanted, value)
        if self.unzipped and not isinstance(value, Opaque):
            return self.unzipped.encode(value, leaves, is_given)
        if self.names and _tables.is_column(value):
            leaves.append(self.tags(value))
            return False
        if not (isinstance(value, Opaque) and _is_same_type(value._type, self.type)):
            raise refusal(self.subject, f"an opaque {self.type.name}", value)
        if is_given:
            value._host_copy = None
        for leaf in value._leaves:
            leaves.append((leaf,) if is_given and isinstance(leaf, _native.Buffer) else leaf)
        return False

    def tags(self, column: Any) -> Any:
        [(element, rank)] = self.type.leaves
        tags = _tables.tags_of(column, self.names, rank, self.subject)
        if tags.ndim != rank:
            raise TypeError(f"{self.subject} must have rank {rank}, not {tags.ndim}")
        return tags.astype(DTYPES[element], order="C")

    def decode(self, leaves: Iterator[Any], deliver: Deliver) -> Any:
        return Opaque(self.type, [next(leaves) for _ in self.type.leaves])


def _is_same_type(first: Type, second: Type) -> bool:
    """Only an abstract type goes by its name, since others may be abbreviated in different ways."""
    if first.kind != second.kind or first.leaves != second.leaves:
        return False
    if first.kind == Kind.ABSTRACT:
        return first.name == second.name
    return len(first.members) == len(second.members) and all(
        (first.kind == Kind.ARRAY or mine.label == theirs.label) and _is_same_type(mine, theirs)
        for mine, theirs in zip(first.members, second.members, strict=True)
    )


def is_tuple(record: Type) -> bool:
    labels = [member.label for member in record.members]
    return len(labels) > 1 and labels == list(map(str, range(len(labels))))


def codec_for(its_type: Type, subject: str) -> Codec:
    """`subject` names the value in messages."""
    match its_type.kind:
        case Kind.PRIMITIVE if its_type.rank == 0:
            return ScalarCodec(its_type, subject)
        case Kind.PRIMITIVE:
            return ArrayCodec(its_type, subject)
        case Kind.SUM:
            return SumCodec(its_type, subject)
        case Kind.RECORD if not its_type.members:
            return UnitCodec(its_type, subject)
        case Kind.RECORD if is_tuple(its_type):
            return TupleCodec(its_type, subject)
        case Kind.RECORD:
            return RecordCodec(its_type, subject)
    return OpaqueCodec(its_type, subject)
