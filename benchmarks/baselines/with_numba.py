"""The benchmarks as loops, which Numba compiles with threads and fast maths."""

import math
from collections.abc import Callable
from functools import partial

import numba
import numpy
from numba import prange
from numpy import float32

from baselines.whole_arrays import Array


def dot(xs: Array, ys: Array) -> float:
    total = 0.0
    for i in prange(len(xs)):
        total += xs[i] * ys[i]
    return total


def keep_positive(xs: Array) -> Array:
    kept = numpy.empty_like(xs)
    count = 0
    for x in xs:
        kept[count] = x
        count += x > 0
    return kept[:count]


def heat(steps: int, plate: Array) -> Array:
    old, new = plate.copy(), plate.copy()
    for _ in range(steps):
        for i in prange(1, old.shape[0] - 1):
            for j in range(1, old.shape[1] - 1):
                around = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
                new[i, j] = old[i, j] + float32(0.2) * (around - float32(4) * old[i, j])
        old, new = new, old
    return old


def histogram(keys: Array) -> Array:
    parts = 16
    counts = numpy.zeros((parts, 1024), numpy.int32)
    for part in prange(parts):
        for key in keys[part * len(keys) // parts : (part + 1) * len(keys) // parts]:
            counts[part, key % 1024] += 1
    return counts.sum(axis=0)


def mandelbrot(height: int, width: int, limit: int) -> Array:
    times = numpy.empty((height, width), numpy.int32)
    for row in prange(height):
        for column in range(width):
            cx, cy = float32(-2 + 3 * column / width), float32(-1.5 + 3 * row / height)
            x, y, i = float32(0), float32(0), 0
            while i < limit and x * x + y * y < 4:
                x, y, i = x * x - y * y + cx, (x + x) * y + cy, i + 1
            times[row, column] = i
    return times


def nbody(xs: Array, ys: Array, zs: Array, masses: Array) -> Array:
    sizes = numpy.empty_like(xs)
    for i in prange(len(xs)):
        ax = ay = az = float32(0)
        for j in range(len(xs)):
            x, y, z = xs[j] - xs[i], ys[j] - ys[i], zs[j] - zs[i]
            inverse = float32(1) / float32(math.sqrt(x * x + y * y + z * z + float32(0.01)))
            strength = masses[j] * inverse * inverse * inverse
            ax, ay, az = ax + strength * x, ay + strength * y, az + strength * z
        sizes[i] = math.sqrt(ax * ax + ay * ay + az * az)
    return sizes


def prefix_sum(xs: Array) -> Array:
    sums = numpy.empty_like(xs)
    total = 0
    for i in range(len(xs)):
        total += xs[i]
        sums[i] = total
    return sums


def row_sums(rows: Array) -> Array:
    sums = numpy.empty(len(rows), rows.dtype)
    for i in prange(len(rows)):
        total = float32(0)
        for j in range(rows.shape[1]):
            total += rows[i, j]
        sums[i] = total
    return sums


def saxpy(a: float, xs: Array, ys: Array) -> Array:
    sums = numpy.empty_like(xs)
    for i in prange(len(xs)):
        sums[i] = a * xs[i] + ys[i]
    return sums


PROGRAMS: dict[str, Callable[..., Array]] = {
    "dot": dot,
    "filter": keep_positive,
    "heat": heat,
    "histogram": histogram,
    "mandelbrot": mandelbrot,
    "nbody": nbody,
    "prefix_sum": prefix_sum,
    "row_sums": row_sums,
    "saxpy": saxpy,
}


def prepare(name: str, arguments: list[Array]) -> Callable[[], Array]:
    is_parallel = name not in ("filter", "prefix_sum")
    compiled = numba.njit(PROGRAMS[name], parallel=is_parallel, fastmath=True, error_model="numpy")
    return partial(compiled, *arguments)
