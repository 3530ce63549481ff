"""Counts what the benchmarks' CUDA kernels would spend their time on. It needs no GPU.

The simulator counts accesses, launches and waits on small inputs; tests/gpu_simulator/counts.h
describes its model. Registers and spills come from the real NVRTC. Prints Markdown tables.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import vendors

FOLDER = Path(__file__).parent

# Each input is several times as large as the simulated cache.
KERNELS = {
    "saxpy": "f32 [262144]f32 [262144]f32",
    "black_scholes": "[262144]f32 [262144]f32 [262144]f32",
    "dot": "[262144]f64 [262144]f64",
    "row_sums": "[512][1024]f32",
    "prefix_sum": "[262144]i32",
    "gpu/short_scans": "[8192][48]f32",
    "filter": "[262144]i32",
    "histogram": "[262144]u32",
    "gpu/transpose": "[512][512]f32",
    "heat": "32i32 [256][512]f32",
}

# The other applications' inputs shrink by the rule in `shrunk`.
SMALL_INPUTS = {
    "cholesky": "[96][96]f64",
    "convolution": "[2][4][10][10]f32 [4][4][3][3]f32",
    "convolution_gradient": "[2][4][10][10]f32 [4][4][3][3]f32",
    "convolution_slices": "[2][4][10][10]f32 [4][4][3][3]f32",
    "edit_distance": "[40][50]u8 [40][50]u8",
    "floyd_warshall": "[40][40]u16",
    "jacobi": "16i32 [24][24][24]f32",
    "median_filter": "[64][64]u8",
    "tridiagonal_solves": "6i32 [96][96]f32 [96][96]f32",
    "viterbi": "[32][32]u8 [32][256]u8 [4][50]u8",
}


class Resources(NamedTuple):
    registers: int
    spilt_bytes: int
    shared_bytes: int

    def occupancy(self, threads: int, dynamic_shared: int) -> float:
        """The share of its 64 warps that a multiprocessor of an A100 can keep resident."""
        warps = -(-threads // 32)
        registers_per_warp = -(-self.registers * 32 // 256) * 256
        by_registers = 4 * (16384 // registers_per_warp) // warps
        by_memory = (164 << 10) // (self.shared_bytes + dynamic_shared + 1024)
        return min(32, 64 // warps, by_registers, by_memory) * warps / 64


def resources_of(options: argparse.Namespace, program: Path) -> dict[str, Resources]:
    source = vendors.kernel_source(options.raido, "cuda", program)
    log = vendors.compile_kernels(options.nvrtc, source, ["-arch=sm_80", "--ptxas-options=-v"])

    def number(pattern: str, text: str) -> int:
        return sum(map(int, re.findall(pattern, text)))

    return {
        part.split("'")[0]: Resources(
            number(r"Used (\d+) registers", part),
            number(r"(\d+) bytes spill", part),
            number(r"(\d+) bytes smem", part),
        )
        for part in log.split("Compiling entry function '")[1:]
    }


def simulate(
    options: argparse.Namespace, program: Path, values: str
) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """The counts of the host, and of each kernel, for one run."""
    generate = [word for value in values.split() for word in ("-g", value)]
    data = subprocess.run(
        [options.raido, "dataset", "-b", *generate], check=True, stdout=subprocess.PIPE
    ).stdout
    with tempfile.TemporaryDirectory() as folder:
        executable, counts = Path(folder, "program"), Path(folder, "counts")
        environment = {
            **os.environ,
            "CFLAGS": "-O0",
            "LD_LIBRARY_PATH": str(Path(options.raido).parent / "tests" / "gpu_simulator"),
            "SIMULATED_COUNTS": str(counts),
        }
        build = [options.raido, "cuda", "-w", program, "-o", executable]
        subprocess.run(build, check=True, env=environment)
        # Kernels that count are compiled differently, so they must stay out of the usual cache.
        run = [str(executable), "-n", f"--cache-file={folder}/kernels"]
        subprocess.run(run, input=data, check=True, env=environment)
        report = json.loads(counts.read_text())
    return Counter(report["host"]), {key: Counter(x) for key, x in report["kernels"].items()}


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print()
    table: list[list[object]] = [[*header], ["---", *["--:"] * (len(header) - 1)], *rows]
    for row in table:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def count_kernels(options: argparse.Namespace) -> None:
    rows: list[list[object]] = []
    for name, values in KERNELS.items():
        program = FOLDER / f"{name}.fut"
        resources = resources_of(options, program)
        for kernel, counts in simulate(options, program, values)[1].items():
            used = resources[kernel]
            occupancy = used.occupancy(counts["most_threads"], counts["most_dynamic_shared"])
            rows.append(
                [
                    f"{program.stem}: {kernel}",
                    counts["least_traffic"] // counts["launches"],
                    f"{counts['traffic'] / counts['least_traffic']:.2f}",
                    f"{counts['transactions'] / counts['least_transactions']:.2f}",
                    counts["bank_conflicts"],
                    f"{counts['shared_atomics']} / {counts['global_atomics']}",
                    used.registers,
                    used.spilt_bytes,
                    f"{occupancy:.0%}",
                ]
            )
    ratios = ["Least sectors", "Traffic", "Transactions", "Bank conflicts"]
    limits = ["Atomics, shared / global", "Registers", "Bytes spilt", "Occupancy"]
    print_table(["Kernel", *ratios, *limits], rows)


def shrunk(program: Path) -> str:
    """The application's input, with its large sizes divided by 8, or the largest by 128."""
    found = re.search(r"random input \{(.*?)\}", program.read_text())
    assert found is not None

    def shrink(size: re.Match[str]) -> str:
        return str(int(size[0]) // (128 if int(size[0]) >= 20000 else 8))

    return SMALL_INPUTS.get(program.stem) or re.sub(r"\d{4,}", shrink, found[1])


def count_applications(options: argparse.Namespace) -> None:
    rows: list[list[object]] = []
    for program in sorted((FOLDER / "applications").glob("*.fut")):
        host, kernels = simulate(options, program, shrunk(program))
        launches = sum(counts["launches"] for counts in kernels.values())
        spilt = sum(each.spilt_bytes for each in resources_of(options, program).values())
        submitted = host["single_launches"] + host["graphs"]
        rows.append([program.stem, launches, submitted, host["waits"], spilt])
    print_table(["Program", "Launches", "Submissions", "Waits", "Bytes spilt"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default=str(FOLDER.parent / "build" / "raido"), metavar="PATH")
    parser.add_argument("--nvrtc", type=Path, default=Path("/usr/local/cuda/lib64/libnvrtc.so"))
    parser.add_argument("--only", choices=["kernels", "applications"])
    options = parser.parse_args()
    if options.only != "applications":
        count_kernels(options)
    if options.only != "kernels":
        count_applications(options)


if __name__ == "__main__":
    main()
