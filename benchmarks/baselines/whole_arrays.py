"""The benchmarks as operations on whole arrays. `xp` is NumPy, or JAX's version of it."""

from collections.abc import Callable
from typing import Any

Array = Any


def black_scholes(xp: Any, spots: Array, strikes: Array, times: Array) -> Array:
    def normal_cdf(d: Array) -> Array:
        k = 1 / (1 + 0.2316419 * xp.abs(d))
        tail = 1.781477937 + k * (-1.821255978 + k * 1.330274429)
        upper = 0.39894228 * xp.exp(-0.5 * d * d) * k * (0.31938153 + k * (-0.356563782 + k * tail))
        return xp.where(d > 0, 1 - upper, upper)

    spot, strike, years = 20 + 20 * spots, 20 + 20 * strikes, 0.25 + 4 * times
    spread = 0.3 * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (0.02 + 0.5 * 0.3 * 0.3) * years) / spread
    return spot * normal_cdf(d1) - strike * xp.exp(-0.02 * years) * normal_cdf(d1 - spread)


def dot(xp: Any, xs: Array, ys: Array) -> Array:
    return xp.dot(xs, ys)


def matmul(xp: Any, a: Array, b: Array) -> Array:
    return xp.matmul(a, b)


def nbody(xp: Any, xs: Array, ys: Array, zs: Array, masses: Array) -> Array:
    offsets = [axis[None, :] - axis[:, None] for axis in (xs, ys, zs)]
    inverse = 1 / xp.sqrt(sum(each * each for each in offsets) + 0.01)
    strength = masses * inverse * inverse * inverse
    return xp.sqrt(sum((strength * each).sum(axis=1) ** 2 for each in offsets))


def prefix_sum(xp: Any, xs: Array) -> Array:
    return xp.cumsum(xs, dtype=xs.dtype)


def row_sums(xp: Any, rows: Array) -> Array:
    return xp.sum(rows, axis=1)


def saxpy(xp: Any, a: Array, xs: Array, ys: Array) -> Array:
    return xp.add(a * xs, ys)


def kmeans_round(xp: Any, centres: Array, points: Array) -> Array:
    members = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2).argmin(axis=1)
    belongs = (members[None, :] == xp.arange(len(centres))[:, None]).astype(points.dtype)
    return belongs @ points / xp.maximum(1, belongs.sum(axis=1))[:, None]


def heated_interior(plate: Array) -> Array:
    around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    return plate[1:-1, 1:-1] + 0.2 * (around - 4 * plate[1:-1, 1:-1])


SHARED: list[Callable[..., Array]] = [
    black_scholes,
    dot,
    matmul,
    nbody,
    prefix_sum,
    row_sums,
    saxpy,
]
