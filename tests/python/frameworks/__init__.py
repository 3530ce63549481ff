"""What the tests of the JAX and PyTorch operators share."""

import functools
from pathlib import Path

import numpy as np

import raido


@functools.cache
def layers():
    return raido.load(Path(__file__).with_name("layers.fut"))


def cases(function, as_array):
    """For each kind of layer: a function of float arrays, the same without the framework, and
    arguments for those."""
    random = np.random.default_rng(3)
    sources, targets = np.array([4, 0, 0, 2, 3, 4]), np.array([1, 1, 0, 2, 7, 2])

    def binned(entry, convert, table):
        return entry(3, table, convert(sources), convert(targets))

    def centre(entry, _, mass, x, y):
        return entry({"mass": mass, "position": (x, y)}, {"least": 1.5})["position"]

    def plain(entry, _, *arguments):
        return entry(*arguments)

    shapes = {
        "stencil": (plain, [(), (6,)]),
        "recurrence": (plain, [(5,), (5,)]),
        "binned": (binned, [(5,)]),
        "centre": (centre, [(4,), (4,), (4,)]),
    }
    for name, (call, sizes) in shapes.items():
        entry = layers()[name]
        yield (
            name,
            functools.partial(call, function(entry), as_array),
            functools.partial(call, entry, np.asarray),
            [np.asarray(random.uniform(1, 2, size)) for size in sizes],
        )


def batch_of(array):
    return np.stack([array, array * 1.5, array + 0.25])
