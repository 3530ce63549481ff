"""The types of entry points, as the compiler describes them.

A value is a list of leaves, each a scalar or an array of scalars. An array of records is a record
of arrays, and a sum is its tag and then the payloads of all its constructors.
"""

import enum
from typing import Any, NamedTuple

import numpy as np

#: By the library's number for the element type. The next number is UNIT, the empty tuple.
DTYPES = [np.dtype(code) for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 ?".split()]
ELEMENT_NAMES = "i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64 bool".split()
UNIT = len(DTYPES)


class Kind(enum.IntEnum):
    PRIMITIVE = 0
    RECORD = 1
    SUM = 2
    ARRAY = 3
    ABSTRACT = 4


class Type(NamedTuple):
    kind: Kind
    name: str
    label: str
    rank: int
    members: tuple["Type", ...]
    leaves: tuple[tuple[int, int], ...]  # The element type and the rank of each.

    @staticmethod
    def parse(described: Any) -> "Type":
        kind, name, label, rank, members, leaves = described
        pairs = tuple((element, own_rank) for element, own_rank in leaves)
        return Type(Kind(kind), name, label, rank, tuple(map(Type.parse, members)), pairs)

    def in_array(self, rank: int) -> "Type":
        """An array of this type, which for a record is a record of arrays."""
        leaves = tuple((element, own + rank) for element, own in self.leaves)
        array = self._replace(name="[]" * rank + self.name, rank=self.rank + rank, leaves=leaves)
        if self.kind == Kind.RECORD and self.members:
            return array._replace(members=tuple(each.in_array(rank) for each in self.members))
        if self.kind in (Kind.PRIMITIVE, Kind.ARRAY):
            return array
        return array._replace(kind=Kind.ARRAY, members=(self,))

    def unzipped(self) -> "Type | None":
        """The record of arrays, if this is an array of records."""
        record = self.members[0].in_array(self.rank) if self.kind == Kind.ARRAY else self
        return record if record.kind == Kind.RECORD else None


class Parameter(NamedTuple):
    name: str
    written: str
    type: Type
    is_consumed: bool

    @staticmethod
    def parse(described: Any) -> "Parameter":
        name, written, its_type, is_consumed = described
        return Parameter(name, " ".join(written.split()), Type.parse(its_type), is_consumed)


class Signature(NamedTuple):
    name: str
    documentation: str
    parameters: tuple[Parameter, ...]
    result: Parameter

    @staticmethod
    def parse(described: Any) -> "Signature":
        name, documentation, parameters, result = described
        return Signature(
            name, documentation, tuple(map(Parameter.parse, parameters)), Parameter.parse(result)
        )
