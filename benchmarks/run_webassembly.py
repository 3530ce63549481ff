"""Times the kernels as WebAssembly under Node, beside Raido's native code for one thread.

If Futhark is given, the C of its `c` back end is built by the same Emscripten and timed too. Prints
a Markdown table. Every result must agree with that of Raido's native code.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

import measure

FUTHARK_EMCC = (
    "emcc -O3 -msimd128 -mnontrapping-fptoint -msign-ext -w -sALLOW_MEMORY_GROWTH -sNODERAWFS "
    "-sEXIT_RUNTIME -sSINGLE_FILE -sWASM_BIGINT"
)


def build_with_futhark(futhark: str, program: Path, executable: Path) -> None:
    """Node gets the same flag that Raido's executables set."""
    environment = {**os.environ, "CC": "true", "NODE_PATH": "/usr/share/nodejs"}
    subprocess.run([futhark, "c", "-w", program, "-o", executable], check=True, env=environment)
    script = executable.with_suffix(".js")
    command = [*FUTHARK_EMCC.split(), f"{executable}.c", "-o", str(script)]
    subprocess.run(command, check=True, env=environment)
    executable.write_text('#!/bin/sh\nexec node --no-liftoff "$0.js" "$@"\n')
    executable.chmod(0o755)


def milliseconds(options: argparse.Namespace, program: Path, folder: Path) -> list[float]:
    executables = [folder / back_end for back_end in ("c", "wasm", "wasm-multicore")]
    for each in executables:
        subprocess.run([options.raido, each.name, program, "-o", each], check=True)
    if options.futhark:
        executables.append(folder / "futhark")
        build_with_futhark(options.futhark, program, executables[-1])
    data = measure.dataset(options.raido, program)
    timings = [measure.time_executable(each, data, runs=options.runs) for each in executables]
    for timing in timings[1:]:
        measure.check_agreement(program.stem, timings[0], timing)
    return [timing.milliseconds for timing in timings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    parser.add_argument("--futhark", metavar="COMMAND")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    against = ["Futhark, ms", "`wasm` over Futhark"] * bool(options.futhark)
    measure.print_header("Program", "`c`, ms", "`wasm`, ms", "`wasm-multicore`, ms", *against)
    ratios = []
    for program in options.programs or sorted(Path(__file__).parent.glob("*.fut")):
        with tempfile.TemporaryDirectory() as folder:
            times = milliseconds(options, program, Path(folder))
        cells = [f"{each:.1f}" for each in times]
        if options.futhark:
            ratios.append(times[3] / times[1])
            cells.append(f"{ratios[-1]:.2f}x")
        measure.print_row(program.stem, *cells)
    if ratios:
        measure.print_row("Geometric mean", "", "", "", "", f"{geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
