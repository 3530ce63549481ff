"""Compiles the kernels of every program in tests/ and benchmarks/ with AMD's hiprtc."""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import vendors

ROOT = Path(__file__).parents[1]


def check(options: argparse.Namespace, program: Path) -> list[str] | None:
    """Gives hiprtc's complaints, or nothing for a program that is meant to be refused."""
    if subprocess.run([options.raido, "check", program], capture_output=True).returncode != 0:
        return None
    source = vendors.kernel_source(options.raido, "hip", program)
    complaints = []
    for architecture in options.architectures:
        try:
            vendors.compile_kernels(options.hiprtc, source, [f"--offload-arch={architecture}"])
        except vendors.CompileError as error:
            complaints.append(f"{program} for {architecture}:\n{error}")
    return complaints


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raido")
    parser.add_argument("hiprtc", type=Path, help="the path of libhiprtc.so")
    parser.add_argument("--architectures", nargs="+", default=["gfx90a", "gfx942", "gfx1100"])
    options = parser.parse_args()
    programs = sorted([*ROOT.glob("tests/**/*.fut"), *ROOT.glob("benchmarks/**/*.fut")])
    with ProcessPoolExecutor() as pool:
        found = dict(zip(programs, pool.map(partial(check, options), programs), strict=True))
    refused = [program for program in programs if found[program] is None]
    complaints = [complaint for each in found.values() for complaint in each or []]
    print(
        *(f"Not a valid program: {each}" for each in refused if "errors" not in each.parts),
        sep="\n",
    )
    print(*complaints, sep="\n")
    print(f"{len(programs) - len(refused)} programs, {len(complaints)} failures")
    return 1 if complaints or len(refused) == len(programs) else 0


if __name__ == "__main__":
    sys.exit(main())
