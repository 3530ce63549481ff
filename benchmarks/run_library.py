"""Times the standard library beside NumPy and SciPy, which may use every core."""

import argparse
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import futhark_data
import numpy
import scipy
from measure import check_agreement, print_header, print_row, time_function, time_program

RANDOM = numpy.random.default_rng(1)
COUNT = 10**7


@dataclass
class Case:
    name: str
    entry: str
    arguments: list[Any]
    baseline: Callable[[], Any]
    # Gives the baseline's results in the form of Raido's. Without it, they are not compared.
    adapt: Callable[..., list[Any]] | None = lambda *results: list(results)


def sort() -> Iterator[Case]:
    for numbers in (
        RANDOM.random(COUNT, numpy.float32),
        RANDOM.random(COUNT),
        RANDOM.integers(-(2**31), 2**31, COUNT, numpy.int32),
    ):
        kind = numbers.dtype
        yield Case(f"Sort 10^7 {kind}", f"sort_{kind}", [numbers], partial(numpy.sort, numbers))
        # NumPy's quickest order is not stable, so ties would differ.
        baseline = partial(numpy.argsort, numbers)
        yield Case(f"Argsort 10^7 {kind}", f"argsort_{kind}", [numbers], baseline, None)


def random() -> Iterator[Case]:
    for kind in ("float32", "float64"):
        baseline = partial(RANDOM.standard_normal, COUNT, numpy.dtype(kind))
        yield Case(f"10^7 normal {kind}", f"normal_{kind}", [numpy.int64(COUNT)], baseline, None)


def fft() -> Iterator[Case]:
    for name, shape in (("2^20", [2**20]), ("10^6", [10**6]), ("1024 x 1024", [1024, 1024])):
        re, im = RANDOM.standard_normal((2, *shape))
        baseline = partial(scipy.fft.fftn, re + 1j * im, workers=-1)
        entry = "line" if len(shape) == 1 else "plane"
        yield Case(f"FFT of {name}", entry, [re, im], baseline, lambda z: [z.real, z.imag])


def linalg() -> Iterator[Case]:
    a = RANDOM.standard_normal((1000, 1000))
    baseline = partial(scipy.linalg.lu_factor, a, check_finite=False)
    yield Case("LU, n = 1,000", "lu", [a], baseline, lambda factors, _: [factors])
    definite = a @ a.T + numpy.eye(1000)
    baseline = partial(scipy.linalg.cholesky, definite, lower=True, check_finite=False)
    yield Case("Cholesky, n = 1,000", "cholesky", [definite], baseline)
    # The last row of R may have either sign, which is well within the share that may differ.
    yield Case("QR, n = 1,000", "qr", [a], partial(scipy.linalg.qr, a, check_finite=False))
    # NumPy's loop over a batch is quicker than SciPy's.
    many, sides = RANDOM.standard_normal((100_000, 8, 8)), RANDOM.standard_normal((100_000, 8))
    baseline = partial(numpy.linalg.solve, many, sides[..., None])
    yield Case("100,000 solves of 8 x 8", "solves", [many, sides], baseline, lambda x: [x[..., 0]])


def sparse() -> Iterator[Case]:
    n = 200_000
    for each in (5, 50):
        a = scipy.sparse.random_array((n, n), density=each / n, format="csr", rng=RANDOM)
        fields = [a.indptr.astype(numpy.int64), a.indices.astype(numpy.int32), a.data]
        for entry, other in (("matvec", RANDOM.random(n)), ("matmul", RANDOM.random((n, 16)))):
            name = f"Sparse {entry}, {each} entries a row"
            yield Case(name, entry, [other, *fields], partial(a.dot, other))


def measure(raido: str, module: str, case: Case) -> None:
    data = io.BytesIO()
    for argument in case.arguments:
        futhark_data.dump(argument, data, binary=True)
    program = Path(__file__).parent / "library" / f"{module}.fut"
    ours = time_program(raido, program, data.getvalue(), case.entry)
    other = time_function(case.baseline)
    if case.adapt is not None:
        other.results = case.adapt(*other.results)
        check_agreement(case.name, ours, other)
    ratio = other.milliseconds / ours.milliseconds
    print_row(case.name, f"{ours.milliseconds:.1f}", f"{other.milliseconds:.1f}", f"{ratio:.1f}x")


def main() -> None:
    modules = {each.__name__: each for each in (sort, random, fft, linalg, sparse)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("--only", action="append", choices=modules, help="time only this module")
    options = parser.parse_args()
    print_header("Job", "Raido, ms", "NumPy or SciPy, ms", "Speed-up")
    for module in options.only or modules:
        for case in modules[module]():
            measure(options.raido, module, case)


if __name__ == "__main__":
    main()
