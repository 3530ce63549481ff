"""Times the benchmarks against NumPy, Numba, JAX and, if it is given, Futhark.

Prints Markdown tables, and draws a chart. Every baseline's results must agree with Raido's.
"""

import argparse
from pathlib import Path

import measure
from baselines import with_jax, with_numba, with_numpy
from matplotlib import pyplot
from measure import print_header, print_row

FOLDER = Path(__file__).parent
LIBRARIES = {"NumPy": with_numpy, "Numba": with_numba, "JAX": with_jax}
STREAMING = ("dot", "filter", "prefix_sum", "row_sums", "saxpy")

Times = dict[str, float]  # In milliseconds, by contender.


def race(options: argparse.Namespace, program: Path) -> tuple[Times, int]:
    """Also gives the bytes of the program's arguments and results."""
    data = measure.dataset(options.raido, program)
    arguments = measure.arrays_in(data)
    timings = {"Raido": measure.time_program(options.raido, program, data)}
    if options.futhark:
        flags = measure.FUTHARK_FLAGS
        timings["Futhark"] = measure.time_program(options.futhark, program, data, flags=flags)
    for name, library in LIBRARIES.items():
        if program.stem in library.PROGRAMS:
            timings[name] = measure.time_function(library.prepare(program.stem, arguments))
    for name, timing in timings.items():
        measure.check_agreement(f"{name}'s {program.stem}", timings["Raido"], timing)
    moved = sum(array.nbytes for array in arguments + timings["Raido"].results)
    return {name: timing.milliseconds for name, timing in timings.items()}, moved


def time_everyday_programs(options: argparse.Namespace, contenders: list[str]) -> dict[str, Times]:
    print_header("Program", *(f"{name}, ms" for name in contenders), "Of a copy's bandwidth")
    table = {}
    for program in sorted(FOLDER.glob("*.fut")):
        bandwidth = measure.copy_bandwidth() if program.stem in STREAMING else None
        times, moved = race(options, program)
        share = f"{moved / times['Raido'] / bandwidth:.0%}" if bandwidth else ""
        cells = (f"{times[name]:.2f}" if name in times else "" for name in contenders)
        print_row(program.stem, *cells, share)
        table[program.stem] = times
    return table


def time_gradients(raido: str) -> None:
    print_header("Program", "Function, ms", "Gradient, ms", "Ratio")
    for program in sorted(FOLDER.glob("gradients/*.fut")):
        data = measure.dataset(raido, program)
        function, gradient = (
            measure.time_program(raido, program, data, entry).milliseconds
            for entry in ("objective", "gradient")
        )
        print_row(program.stem, f"{function:.2f}", f"{gradient:.2f}", f"{gradient / function:.1f}")


def draw(table: dict[str, Times], rivals: list[str], path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "raido"})
    figure, axes = pyplot.subplots(figsize=(8, 4.5), layout="constrained")
    for rival, marker in zip(rivals, "osD^", strict=False):
        ratios = [times.get(rival, float("nan")) / times["Raido"] for times in table.values()]
        axes.plot(ratios, list(table), marker, label=rival)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Time, as a multiple of Raido's (right of the line, Raido is faster)")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("--futhark", metavar="COMMAND")
    parser.add_argument("--chart", type=Path, metavar="FILE")
    options = parser.parse_args()
    rivals = ["Futhark"] * bool(options.futhark) + list(LIBRARIES)
    table = time_everyday_programs(options, ["Raido", *rivals])
    time_gradients(options.raido)
    if options.chart:
        draw(table, rivals, options.chart)


if __name__ == "__main__":
    main()
