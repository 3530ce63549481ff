"""Times loading programs, and then calls on tiny arrays. The first run fills the cache."""

import statistics
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np

import raido


def report(name: str, *arguments: Any) -> None:
    start = time.perf_counter()
    entry = raido.load(Path(__file__).parents[1] / name).main
    entry(*arguments)
    first = time.perf_counter() - start
    calls = 2000
    each = statistics.median(timeit.repeat(lambda: entry(*arguments), number=calls, repeat=51))
    print(f"{name:<24} first call {first * 1e3:7.2f} ms   then {each / calls * 1e6:5.2f} us")


if __name__ == "__main__":
    report("dot.fut", np.ones(4), np.ones(4))
    report("black_scholes.fut", *[np.ones(4, np.float32)] * 3)
    report("kmeans.fut", 2, 1, np.ones((4, 2)))
