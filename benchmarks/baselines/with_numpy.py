"""The benchmarks in NumPy, whose matrix product is OpenBLAS's."""

from collections.abc import Callable
from functools import partial

import numpy

from baselines import whole_arrays
from baselines.whole_arrays import Array


def heat(steps: int, plate: Array) -> Array:
    plate = plate.copy()
    for _ in range(steps):
        plate[1:-1, 1:-1] = whole_arrays.heated_interior(plate)
    return plate


def kmeans(k: int, rounds: int, points: Array) -> Array:
    centres = points[:k]
    for _ in range(rounds):
        centres = whole_arrays.kmeans_round(numpy, centres, points)
    return centres


PROGRAMS: dict[str, Callable[..., Array]] = {
    **{each.__name__: partial(each, numpy) for each in whole_arrays.SHARED},
    "filter": lambda xs: xs[xs > 0],
    "heat": heat,
    "histogram": lambda keys: numpy.bincount(keys % 1024, minlength=1024),
    "kmeans": kmeans,
}


def prepare(name: str, arguments: list[Array]) -> Callable[[], Array]:
    return partial(PROGRAMS[name], *arguments)
