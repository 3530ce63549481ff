"""Times the everyday benchmarks built with --portable against the same built for this processor.

Prints a Markdown table of the portable executable's time over the native one's: at the level that
it picks, and held to each lower one. Their results must agree.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

import measure

FOLDER = Path(__file__).parent
LEVELS = {"Portable": "", "Held to AVX2": "avx2", "Held to the baseline": "baseline"}
ROUNDS = 3


def compare(raido: str, program: Path, folder: Path) -> tuple[float, list[float]]:
    """Gives the native time, and each level's ratio to it. The contenders take turns."""
    data = measure.dataset(raido, program)
    native, portable = folder / "native", folder / "portable"
    subprocess.run([raido, "multicore", program, "-o", native], check=True)
    subprocess.run([raido, "multicore", "--portable", program, "-o", portable], check=True)
    contenders = [(native, "")] + [(portable, level) for level in LEVELS.values()]
    rounds = []
    for _ in range(ROUNDS):
        timings = [
            measure.time_executable(executable, data, os.environ | {"RAIDO_LEVEL": level})
            for executable, level in contenders
        ]
        for timing in timings[1:]:
            measure.check_agreement(f"The portable {program.stem}", timings[0], timing)
        rounds.append([timing.milliseconds for timing in timings])
    best = [min(times) for times in zip(*rounds, strict=True)]
    return best[0], [milliseconds / best[0] for milliseconds in best[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("programs", nargs="*", type=Path, default=sorted(FOLDER.glob("*.fut")))
    options = parser.parse_args()
    measure.print_header("Program", "Native, ms", *LEVELS)
    rows = []
    for program in options.programs:
        with tempfile.TemporaryDirectory() as folder:
            milliseconds, ratios = compare(options.raido, program, Path(folder))
        measure.print_row(program.stem, f"{milliseconds:.2f}", *(f"{x:.2f}" for x in ratios))
        rows.append(ratios)
    means = map(geometric_mean, zip(*rows, strict=True))
    measure.print_row("Geometric mean", "", *(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
