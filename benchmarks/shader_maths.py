"""Measures the errors of a GPU back end's maths functions against mpmath. Prints a Markdown table.

An error is in units in the last place of the exact result. Each function gets random arguments
from a usual range, and from all magnitudes. At special arguments it must agree with the C library.
"""

import argparse
import io
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import mpmath
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.floating]

# The usual range of each function's arguments.
UNARY = {
    "exp": (-80, 80),
    **dict.fromkeys(["log", "log2", "log10", "cbrt"], (0, 4)),
    "log1p": (-1, 3),
    **dict.fromkeys(["sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh"], (-10, 10)),
    **dict.fromkeys(["asin", "acos", "atanh"], (-1, 1)),
    "acosh": (1, 10),
    **dict.fromkeys(["erf", "erfc"], (-5, 9)),
    **dict.fromkeys(["gamma", "lgamma"], (-10, 30)),
}
BINARY = {"**": (0, 20), "atan2": (-5, 5), "hypot": (-5, 5)}
EXACT = {
    "log2": lambda x: mpmath.log(x, 2),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "lgamma": lambda x: mpmath.re(mpmath.loggamma(x)),
    "erfc": lambda x: mpmath.erfc(max(min(x, 50), -50)),
    "erf": lambda x: mpmath.erf(max(min(x, 50), -50)),
    "**": mpmath.power,
}
SPECIAL = [0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, np.inf, -np.inf, np.nan]


def program_for(name: str) -> str:
    lines = [f"entry f{n} xs (_: []{name}) = map {name}.{f} xs" for n, f in enumerate(UNARY)]
    return "\n".join(
        lines
        + [f"entry f{n} xs ys = map2 ({name}.{f}) xs ys" for n, f in enumerate(BINARY, len(UNARY))]
    )


def call(command: list[str], arguments: Numbers) -> Numbers:
    given = io.BytesIO()
    for row in arguments:
        np.save(given, row)
    printed = subprocess.run(
        [*command, "--npy-output"], input=given.getvalue(), stdout=subprocess.PIPE, check=True
    )
    return np.asarray(np.load(io.BytesIO(printed.stdout)))


def greatest_error(function: str, arguments: Numbers, results: Numbers) -> float:
    limits = np.finfo(results.dtype)
    exact_of = EXACT.get(function) or getattr(mpmath, function)
    greatest = 0.0
    for pair, result in zip(arguments.T.tolist(), results.tolist(), strict=True):
        try:
            exact = exact_of(*map(mpmath.mpf, pair[: 2 if function in BINARY else 1]))
        except (ValueError, OverflowError, MemoryError):
            continue
        # A device may take subnormal numbers as zero.
        are_normal = all(
            float(limits.tiny) < abs(each) < float(limits.max) for each in (*pair, exact)
        )
        if mpmath.im(exact) == 0 and are_normal:
            # The logarithm of gamma has zeros, near which only its absolute error is small.
            scale = max(abs(float(exact)), 1.0) if function == "lgamma" else abs(float(exact))
            error = float(abs(result - exact) / float(np.spacing(results.dtype.type(scale))))
            greatest = max(greatest, np.inf if np.isnan(error) else error)
    return greatest


def measure(options: argparse.Namespace, name: str, folder: Path) -> dict[str, float]:
    kind = np.dtype(f"float{name[1:]}")
    (folder / "p.fut").write_text(program_for(name))
    for backend in (options.backend, "c"):
        subprocess.run(
            [options.raido, backend, "--no-vectorise", folder / "p.fut", "-o", folder / backend],
            check=True,
        )
    random = np.random.default_rng(1)
    shape, widest = (2, options.count), np.finfo(kind).maxexp - 2
    special = np.array(list(itertools.product(SPECIAL, SPECIAL)), kind).T
    errors = {}
    for number, (function, usual) in enumerate({**UNARY, **BINARY}.items()):
        wide = random.uniform(-2, 2, shape) * 2.0 ** np.round(
            widest * random.uniform(-1, 1, shape) ** 3
        )
        arguments = np.hstack([random.uniform(*usual, shape), wide]).astype(kind)
        ours, host = ([str(folder / backend), f"-ef{number}"] for backend in (options.backend, "c"))
        errors[function] = greatest_error(function, arguments, call(ours, arguments))
        found, expected = call(ours, special), call(host, special)
        agree = np.isclose(found, expected, rtol=1e-5, atol=0, equal_nan=True) & (
            np.isnan(found) | (np.signbit(found) == np.signbit(expected))
        )
        if not agree.all():
            print(
                f"{name}.{function} gives {found[~agree][0]} for {special.T[~agree][0]}",
                file=sys.stderr,
            )
            errors[function] = np.inf
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default=str(Path(__file__).parents[1] / "build" / "raido"))
    parser.add_argument("--backend", default="vulkan")
    parser.add_argument("--count", type=int, default=2000, help="arguments of each kind")
    parser.add_argument("--at-most", type=float, default=np.inf, help="fail beyond this error")
    options = parser.parse_args()
    mpmath.mp.prec = 100
    with tempfile.TemporaryDirectory() as folder:
        single, double = (measure(options, name, Path(folder)) for name in ("f32", "f64"))
    print("| Function | `f32` | `f64` |\n| --- | --: | --: |")
    for function in single:
        print(f"| `{function}` | {single[function]:.1f} | {double[function]:.1f} |")
    return int(max(*single.values(), *double.values()) > options.at_most)


if __name__ == "__main__":
    sys.exit(main())
