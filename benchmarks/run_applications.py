"""Times the applications with and without vector code and, if it is given, with Futhark.

Prints a Markdown table, and another for those that JAX has too. Every result must agree with that
of Raido's vector code.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

import measure
from baselines import with_jax

FOLDER = Path(__file__).parent / "applications"


def speed_ups(options: argparse.Namespace, program: Path) -> tuple[float, list[float]]:
    """Raido's time, and each rival's as a multiple of that."""
    data = measure.dataset(options.raido, program)
    ours = measure.time_program(options.raido, program, data)
    rivals = [measure.time_program(options.raido, program, data, options=["--no-vectorise"])]
    if options.futhark:
        flags = measure.FUTHARK_FLAGS
        rivals.append(measure.time_program(options.futhark, program, data, flags=flags))
    for rival in rivals:
        measure.check_agreement(program.stem, ours, rival)
    return ours.milliseconds, [rival.milliseconds / ours.milliseconds for rival in rivals]


def compare_with_jax(raido: str) -> None:
    measure.print_header("Program", "Raido, ms", "JAX, ms")
    for program in sorted(FOLDER.glob("*.fut")):
        if program.stem in with_jax.PROGRAMS:
            data = measure.dataset(raido, program)
            ours = measure.time_program(raido, program, data)
            theirs = measure.time_function(with_jax.prepare(program.stem, measure.arrays_in(data)))
            measure.check_agreement(program.stem, ours, theirs)
            times = (f"{each.milliseconds:.2f}" for each in (ours, theirs))
            measure.print_row(program.stem, *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("--futhark", metavar="COMMAND")
    options = parser.parse_args()
    rivals = ["Over scalar code"] + ["Over Futhark"] * bool(options.futhark)
    measure.print_header("Program", "Raido, ms", *rivals)
    rows = []
    for program in sorted(FOLDER.glob("*.fut")):
        milliseconds, ratios = speed_ups(options, program)
        measure.print_row(program.stem, f"{milliseconds:.2f}", *(f"{x:.2f}x" for x in ratios))
        rows.append(ratios)
    means = map(geometric_mean, zip(*rows, strict=True))
    measure.print_row("Geometric mean", "", *(f"{mean:.2f}x" for mean in means))
    compare_with_jax(options.raido)


if __name__ == "__main__":
    main()
