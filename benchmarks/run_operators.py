"""Times a recurrent layer, forward and backward, as an operator and in a framework's own terms.

Both are compiled by the framework. It also times a call on a tiny array, with and without Raido.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

LAYER = Path(__file__).parents[1] / "examples" / "recurrent" / "layer.fut"
TINY = "entry main (xs: []f32) = map (+ 1) xs"

#: A function of no arguments, whose results are ready when it returns.
Run = Callable[[], Any]


def race(ours: Run, theirs: Run, repeats: int) -> tuple[float, float]:
    """The least seconds for one run of each, over twenty turns."""
    for mine, other in zip(ours(), theirs(), strict=True):
        scale = float(abs(other).max())
        numpy.testing.assert_allclose(numpy.asarray(mine), numpy.asarray(other), atol=1e-3 * scale)
    best = [float("inf")] * 2
    for _ in range(20):
        for side, run in enumerate((ours, theirs)):
            start = time.perf_counter()
            for _ in range(repeats):
                run()
            best[side] = min(best[side], (time.perf_counter() - start) / repeats)
    return best[0], best[1]


def with_jax(arrays: list[Any]) -> tuple[list[Run], list[Run]]:
    import jax
    import jax.numpy as jnp

    import raido.jax

    def own(memory: Any, inputs: Any) -> Any:
        def step(state: Any, row: Any) -> tuple[Any, Any]:
            state = jnp.tanh(memory * state + row)
            return state, state

        _, states = jax.lax.scan(step, jnp.zeros_like(inputs[:, 0]), inputs.swapaxes(0, 1))
        return states.swapaxes(0, 1)

    def both_ways(layer: Any) -> Run:
        def run(memory: Any, inputs: Any, adjoint: Any) -> Any:
            states, backward = jax.vjp(layer, memory, inputs)
            return states, *backward(adjoint)

        compiled, given = jax.jit(run), [jnp.asarray(each) for each in arrays]
        return lambda: jax.block_until_ready(compiled(*given))

    def once(function: Any) -> Run:
        compiled, given = jax.jit(function), jnp.ones(4)
        return lambda: [compiled(given).block_until_ready()]

    layers = raido.jax.function(raido.load(LAYER).recur), own
    tiny = raido.jax.function(raido.compile(TINY).main), lambda xs: xs + 1
    return list(map(both_ways, layers)), list(map(once, tiny))


def with_torch(arrays: list[Any]) -> tuple[list[Run], list[Run]]:
    import torch

    import raido.torch

    def own(memory: Any, inputs: Any) -> Any:
        states = [torch.zeros_like(inputs[:, 0])]
        for row in inputs.unbind(1):
            states.append(torch.tanh(memory * states[-1] + row))
        return torch.stack(states[1:], 1)

    def both_ways(layer: Any) -> Run:
        compiled = torch.compile(layer, fullgraph=True)
        *given, adjoint = (torch.tensor(each, requires_grad=True) for each in arrays)

        def run() -> Any:
            states = compiled(*given)
            return states.detach(), *torch.autograd.grad(states, given, adjoint)

        return run

    def once(function: Any) -> Run:
        compiled, given = torch.compile(function, fullgraph=True), torch.ones(4)
        return lambda: [compiled(given)]

    layers = raido.torch.function(raido.load(LAYER).recur), own
    tiny = raido.torch.function(raido.compile(TINY).main), lambda xs: xs + 1
    return list(map(both_ways, layers)), list(map(once, tiny))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=["jax", "torch"])
    parser.add_argument(
        "--shape", type=int, nargs=3, default=[32, 100, 16], help="batch, time, channels"
    )
    options = parser.parse_args()
    random = numpy.random.default_rng(0)
    arrays = [random.random(options.shape[-1], numpy.float32)]
    arrays += list(random.standard_normal((2, *options.shape), numpy.float32))
    layers, tiny = (with_jax if options.framework == "jax" else with_torch)(arrays)
    ours, theirs = race(layers[0], layers[1], 10)
    print(f"The layer: Raido {ours * 1e3:.3f} ms, own {theirs * 1e3:.3f} ms, {theirs / ours:.1f}x")
    ours, theirs = race(tiny[0], tiny[1], 1000)
    print(f"A tiny call: Raido {ours * 1e6:.1f} µs, own {theirs * 1e6:.1f} µs")


if __name__ == "__main__":
    main()
