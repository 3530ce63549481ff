"""Times the kernels through Vulkan and through OpenCL, on the devices that each chooses.

Prints a Markdown table. The results must agree.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

import measure


def milliseconds(options: argparse.Namespace, program: Path, folder: Path) -> list[float]:
    executables = [folder / back_end for back_end in ("opencl", "vulkan")]
    for each in executables:
        subprocess.run([options.raido, each.name, program, "-o", each], check=True)
    data = measure.dataset(options.raido, program)
    timings = [measure.time_executable(each, data, runs=options.runs) for each in executables]
    measure.check_agreement(program.stem, *timings)
    return [timing.milliseconds for timing in timings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure.print_header("Program", "`opencl`, ms", "`vulkan`, ms", "Ratio")
    ratios = []
    for program in options.programs or sorted(Path(__file__).parent.glob("*.fut")):
        with tempfile.TemporaryDirectory() as folder:
            opencl, vulkan = milliseconds(options, program, Path(folder))
        ratios.append(vulkan / opencl)
        measure.print_row(program.stem, f"{opencl:.0f}", f"{vulkan:.0f}", f"{ratios[-1]:.2f}x")
    measure.print_row("Geometric mean", "", "", f"{geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
