"""Trains a model with a Raido layer to give the moving average of a noisy signal."""

from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

import raido
import raido.jax

CHANNELS = 16
recur = raido.jax.function(raido.load(Path(__file__).with_name("layer.fut")).recur)


def loss(weights: dict[str, Any], signal: Any, wanted: Any) -> Any:
    states = recur(weights["memory"], signal[..., None] * weights["into"])
    return jnp.mean((states @ weights["out"] - wanted) ** 2)


def step(weights: dict[str, Any], signal: Any, wanted: Any) -> tuple[Any, Any]:
    error, slopes = jax.value_and_grad(loss)(weights, signal, wanted)
    return jax.tree.map(lambda weight, slope: weight - 0.2 * slope, weights, slopes), error


def main() -> None:
    signal = jax.random.normal(jax.random.key(0), (32, 100))
    wanted = jax.vmap(lambda row: jnp.convolve(row, 0.3 * 0.7 ** jnp.arange(20))[:100])(signal)
    weights = {
        "memory": jnp.linspace(0, 0.9, CHANNELS),
        "into": jnp.full(CHANNELS, 0.2),
        "out": jnp.zeros(CHANNELS),
    }
    compiled = jax.jit(step)
    for number in range(201):
        weights, error = compiled(weights, signal, wanted)
        if number % 50 == 0:
            print(f"step {number}: loss {error:.6f}")


if __name__ == "__main__":
    main()
