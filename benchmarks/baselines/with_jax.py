"""The benchmarks in JAX, compiled by XLA for the processor. Integer arguments are constants."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as xp

from baselines import whole_arrays
from baselines.whole_arrays import Array

jax.config.update("jax_enable_x64", True)


def heat(steps: int, plate: Array) -> Array:
    def step(_: int, old: Array) -> Array:
        return old.at[1:-1, 1:-1].set(whole_arrays.heated_interior(old))

    return jax.lax.fori_loop(0, steps, step, plate)


def kmeans(k: int, rounds: int, points: Array) -> Array:
    def step(_: int, centres: Array) -> Array:
        return whole_arrays.kmeans_round(xp, centres, points)

    return jax.lax.fori_loop(0, rounds, step, points[:k])


def mlp_gradient(
    w1: Array, b1: Array, w2: Array, b2: Array, inputs: Array, targets: Array
) -> Array:
    def loss(w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
        hidden = xp.tanh(inputs @ w1.T / w1.shape[1] + b1)
        return ((hidden @ w2.T / w2.shape[1] + b2 - targets) ** 2).sum()

    return jax.grad(loss, (0, 1, 2, 3))(w1, b1, w2, b2)


def convolution(images: Array, filters: Array) -> Array:
    return jax.lax.conv(images, filters, (1, 1), "VALID")


def convolution_gradient(images: Array, filters: Array) -> Array:
    return jax.grad(lambda weights: (convolution(images, weights) ** 2).sum())(filters)


PROGRAMS: dict[str, Callable[..., Array]] = {
    **{each.__name__: partial(each, xp) for each in whole_arrays.SHARED},
    "convolution": convolution,
    "convolution_gradient": convolution_gradient,
    "convolution_slices": convolution,
    "heat": heat,
    "histogram": lambda keys: xp.bincount(keys % 1024, length=1024),
    "kmeans": kmeans,
    "mlp_gradient": mlp_gradient,
}


def prepare(name: str, arguments: list[Array]) -> Callable[[], Array]:
    constants = [int(each) for each in arguments if each.ndim == 0 and each.dtype.kind == "i"]
    arrays = [xp.asarray(each) for each in arguments[len(constants) :]]
    compiled = jax.jit(partial(PROGRAMS[name], *constants))
    return lambda: jax.block_until_ready(compiled(*arrays))
