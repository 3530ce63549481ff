"""Runs entry points over the blocks of Dask arrays, on one machine or on a cluster.

Each helper takes the entry point's arguments in order. Those that are Dask arrays are split into
blocks, and every call gets the others whole.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed

from ._programs import EntryPoint
from ._types import DTYPES, Kind

__all__ = ["map_blocks", "stencil", "tree_reduce"]


class _OnBlocks:
    """The entry point as a function of its blocks. Dask does not look into the other arguments."""

    def __init__(self, entry: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.__name__ = getattr(entry, "__name__", "blocks")
        self.entry = entry
        self.places = [place for place, each in enumerate(arguments) if isinstance(each, da.Array)]
        self.others = [None if isinstance(each, da.Array) else each for each in arguments]
        if not self.places:
            raise TypeError(f"no argument for `{self.__name__}` is a Dask array")

    def __call__(self, *blocks: Any) -> Any:
        arguments = list(self.others)
        for place, block in zip(self.places, blocks, strict=True):
            arguments[place] = block
        return self.entry(*arguments)


def _empty_result(entry: EntryPoint) -> Any:
    """Tells Dask the result's type, so that it need not try a call."""
    result = entry._signature.result
    if result.type.kind != Kind.PRIMITIVE or result.type.rank == 0:
        raise TypeError(f"`{entry.__name__}` must give one array of scalars, not {result.written}")
    element, rank = result.type.leaves[0]
    return np.empty((0,) * rank, DTYPES[element])


def map_blocks(entry: EntryPoint, /, *arguments: Any, **options: Any) -> da.Array:
    """The array of the entry point's results for each block.

    If it changes a block's shape, say how with `chunks`, `drop_axis` or `new_axis`, which mean what
    they do for `dask.array.map_blocks`.
    """
    function = _OnBlocks(entry, arguments)
    arrays = [arguments[place] for place in function.places]
    arrays = [
        each.rechunk(arrays[0].chunks) if each.shape == arrays[0].shape else each for each in arrays
    ]
    meta = _empty_result(entry)
    result: da.Array = da.map_blocks(function, *arrays, dtype=meta.dtype, meta=meta, **options)
    if result.ndim != meta.ndim:
        raise ValueError(
            f"`{entry.__name__}` gives an array of rank {meta.ndim}, not {result.ndim}; "
            "pass drop_axis or new_axis"
        )
    return result


def stencil(
    entry: EntryPoint, /, *arguments: Any, depth: int | tuple[int, ...], boundary: Any = "none"
) -> da.Array:
    """Calls the entry point on each block with a halo of its neighbours, and trims the halo off.

    The entry point must keep the shape, and read at most `depth` elements away along each axis.
    With `boundary="none"`, blocks at the edge have no halo there, so the entry point's own rule
    applies. Otherwise it is as for `dask.array.map_overlap`, such as `"periodic"`.
    """
    function = _OnBlocks(entry, arguments)
    arrays = [arguments[place] for place in function.places]
    meta = _empty_result(entry)
    if any(each.shape != arrays[0].shape or each.ndim != meta.ndim for each in arrays):
        raise ValueError(f"the Dask arrays and the result of `{entry.__name__}` differ in shape")
    result: da.Array = da.map_overlap(
        function, *arrays, depth=depth, boundary=boundary, dtype=meta.dtype, meta=meta
    )
    return result


def tree_reduce(
    entry: EntryPoint, combine: Callable[[Any, Any], Any], /, *arguments: Any, fan_in: int = 8
) -> Delayed:
    """Calls the entry point on blocks of whole rows, and combines the results in a tree.

    `combine`, usually another entry point, takes two results of any type and must be associative.
    Their order is kept. Each task combines up to `fan_in` of them.
    """
    if fan_in < 2:
        raise ValueError(f"fan_in must be at least 2, not {fan_in}")
    function = _OnBlocks(entry, arguments)
    arrays = [arguments[place] for place in function.places]
    if any(each.ndim == 0 or each.shape[0] != arrays[0].shape[0] for each in arrays):
        raise ValueError("the Dask arrays must have the same number of rows")
    blocks = [
        each.rechunk((arrays[0].chunks[0], *each.shape[1:])).to_delayed().ravel() for each in arrays
    ]
    on_blocks, merge = delayed(function), delayed(_Merge(combine))
    level: list[Delayed] = [on_blocks(*row) for row in zip(*blocks, strict=True)]
    while len(level) > 1:
        level = [merge(*level[start : start + fan_in]) for start in range(0, len(level), fan_in)]
    return level[0]


class _Merge:
    def __init__(self, combine: Callable[[Any, Any], Any]) -> None:
        self.__name__ = getattr(combine, "__name__", "combine")
        self.combine = combine

    def __call__(self, *results: Any) -> Any:
        return reduce(self.combine, results)
