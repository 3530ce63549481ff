"""Compiles and times the benchmarks' executables, and Python functions beside them."""

import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import futhark_data
import numpy

RUNS = 15
# Futhark's best setting for this processor; Raido runs with its defaults.
FUTHARK_FLAGS = {"CFLAGS": "-O3 -march=native -std=c99 -pthread"}


@dataclass
class Timing:
    milliseconds: float  # Of the fastest run.
    results: list[Any]


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


def arrays_in(data: bytes) -> list[Any]:
    return [each[()] for each in map(numpy.asarray, futhark_data.load(io.BytesIO(data)))]


def dataset(raido: str, program: Path) -> bytes:
    """The input of the program's test block, in the binary format."""
    return subprocess.run(
        [raido, "dataget", program, ""], check=True, stdout=subprocess.PIPE
    ).stdout


def time_executable(
    executable: Path,
    data: bytes,
    environment: dict[str, str] | None = None,
    entry: str = "main",
    runs: int = RUNS,
) -> Timing:
    times = executable.with_suffix(".times")
    command: list[str | Path] = [executable, "-e", entry, "-b", "-r", str(runs), "-t", times]
    finished = subprocess.run(
        command, input=data, check=True, stdout=subprocess.PIPE, env=environment
    )
    return Timing(min(map(int, times.read_text().split())) / 1e3, arrays_in(finished.stdout))


def time_program(
    compiler: str,
    program: Path,
    data: bytes,
    entry: str = "main",
    flags: dict[str, str] | None = None,
    options: Sequence[str] = (),
) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, "program")
        command: list[str | Path] = [compiler, "multicore", *options, program, "-o", executable]
        subprocess.run(command, check=True, env={**os.environ, **(flags or {})})
        return time_executable(executable, data, entry=entry)


def time_function(function: Callable[[], Any]) -> Timing:
    """Slow functions get fewer runs. The first run, which may compile, is not timed."""
    results = function()
    seconds: list[float] = []
    while len(seconds) < RUNS and sum(seconds) < 1:
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return Timing(1e3 * min(seconds), list(results) if isinstance(results, tuple) else [results])


def check_agreement(name: str, ours: Timing, other: Timing) -> None:
    """Rounding may decide a few elements, such as points at the edge of the Mandelbrot set."""
    for mine, theirs in zip(ours.results, other.results, strict=True):
        if numpy.isclose(mine, numpy.asarray(theirs), rtol=2e-3, atol=2e-3).mean() < 0.98:
            raise SystemExit(f"{name} does not agree with Raido")


def copy_bandwidth() -> float:
    """Bytes read and written in a millisecond, by a `memcpy` in each thread."""
    threads = len(os.sched_getaffinity(0))
    source = numpy.ones((threads, (128 << 20) // threads), numpy.uint8)
    target = source.copy()
    with ThreadPoolExecutor(threads) as pool:
        timing = time_function(lambda: list(pool.map(numpy.copyto, target, source)))
    return 2 * source.nbytes / timing.milliseconds
