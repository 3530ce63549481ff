"""The GPU back ends' options and failures, and whether the real NVRTC accepts their kernels."""

import ctypes
import re
import shutil
import unittest
from pathlib import Path

from .support import RAIDO, CommandTest

PROGRAMS = Path(__file__).parents[1] / "programs" / "gpu"
NVRTC = Path("/usr/local/cuda/lib64/libnvrtc.so")
BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
BOUNDARIES = (0, 1, 31, 32, 33, 63, 64, 65)
SUM = "def main (xs: []i32) = i32.sum xs"
FACTORIALS = """
def factorial (n: i32) : i32 = if n == 0 then 1 else n * factorial (n - 1)
def main = map factorial
"""
STAMPS = """
def stamp (n: i64) (m: i64) (trips: i64) =
  loop page = replicate n (replicate m 0) for i < trips do
    let line = map (+ i) page[(i + 1) % n] in page with [i % n] = line
def main (trips: []i64) (n: i64) (m: i64) = map (stamp n m) trips
"""


def nvrtc_compile(source: bytes, architecture: str) -> tuple[int, str]:
    """The status, and the log with what ptxas says of each kernel."""
    nvrtc = ctypes.CDLL(str(NVRTC))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, None, None)
    options = [
        b"-w",
        b"-DRD_BLOCK_SIZE=256",
        f"-arch={architecture}".encode(),
        b"--ptxas-options=-v",
    ]
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * 4)(*options))
    size = ctypes.c_size_t()
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    return status, log.value.decode()


class GpuTest(CommandTest):
    def build(self, backend: str, source: str) -> str:
        self.write("prog.fut", source)
        return self.program(RAIDO, backend, "prog.fut")

    def compile_for_real(self, program: Path, architecture: str) -> str:
        self.build("cuda", program.read_text())
        self.program("./prog", "--dump-cuda", "kernels.cu")
        status, log = nvrtc_compile((self.folder / "kernels.cu").read_bytes(), architecture)
        self.assertEqual(status, 0, log)
        return log

    def test_a_loop_that_changes_little_of_a_large_array_is_not_lifted(self) -> None:
        self.build("opencl", STAMPS)
        for rows, verdict in (2, "<= 4: false"), (2000, "<= 4000: true"):
            printed = self.program("./prog", "-Ln", stdin=f"[1i64, 2i64] {rows} 128")
            self.assertIn(f"Compared suff_lifted_par_0 {verdict}", printed)

    @unittest.skipUnless(NVRTC.exists(), "needs the CUDA toolkit")
    def test_nvrtc_accepts_the_kernels(self) -> None:
        for number, program in enumerate(sorted(PROGRAMS.glob("*.fut"))):
            with self.subTest(program.name):
                self.compile_for_real(program, ["sm_80", "sm_90"][number % 2])

    @unittest.skipUnless(NVRTC.exists(), "needs the CUDA toolkit")
    def test_the_benchmarks_spill_no_registers(self) -> None:
        for program in sorted(BENCHMARKS.glob("*.fut")):
            for architecture in ("sm_80", "sm_90"):
                with self.subTest(f"{program.name} {architecture}"):
                    log = self.compile_for_real(program, architecture)
                    self.assertEqual(set(re.findall(r"(\d+) bytes spill", log)), {"0"})

    def test_dumped_kernels_load_again(self) -> None:
        self.build("opencl", SUM)
        self.program("./prog", "--dump-opencl", "kernels.cl")
        command = ["./prog", "--load-opencl", "kernels.cl"]
        self.assertEqual(self.program(*command, stdin="[1, 2]"), "3i32\n")
        self.write("kernels.cl", "not a kernel")
        self.assertIn("cannot compile", self.program(*command, stdin="[1, 2]", status=1))

    def test_a_missing_device_is_named(self) -> None:
        self.build("opencl", SUM)
        printed = self.program("./prog", "--device", "no such device", stdin="[1]", status=1)
        self.assertIn("No OpenCL device matches", printed)

    def test_recursion_in_a_map_runs_on_the_host_with_a_warning(self) -> None:
        self.assertIn("[host-loop]", self.build("opencl", FACTORIALS))
        self.assertEqual(self.program("./prog", stdin="[0, 4]"), "[1i32, 24i32]\n")

    def test_a_function_that_no_kernel_could_hold_runs_on_the_host(self) -> None:
        mapped = PROGRAMS.parents[1] / "python" / "standard" / "fft_mapped.fut"
        self.assertIn("[host-loop]", self.raido("cuda", "--library", str(mapped), "-o", "mapped"))

    def test_a_damaged_kernel_cache_is_rebuilt(self) -> None:
        self.use_gpu_simulator()
        self.build("cuda", SUM)
        command = ["./prog", "--cache-file", "kernels"]
        self.assertEqual(self.program(*command, stdin="[1, 2]"), "3i32\n")
        whole = (self.folder / "kernels").read_bytes()
        self.write("kernels", whole[: len(whole) // 2])
        self.assertEqual(self.program(*command, stdin="[1, 2]"), "3i32\n")
        self.assertEqual(len((self.folder / "kernels").read_bytes()), len(whole))


@unittest.skipUnless(shutil.which("oclgrind"), "needs Oclgrind")
class RaceTest(CommandTest):
    """Blocks have two warps here, and Oclgrind's device is filled by eight blocks."""

    def complaints(self, name: str, entries: str, inputs: list[str], *options: str) -> str:
        """Runs entry points that give true, and gives what Oclgrind found."""
        code = re.sub(r"(?m)^--.*\n", "", (PROGRAMS / f"{name}.fut").read_text())
        cases = "".join(f"-- input {{ {given} }} output {{ true }}\n" for given in inputs)
        self.write("prog.fut", f"-- ==\n-- entry: {entries}\n{cases}\n{code}")
        log = self.folder / "log"
        self.environment.update(OCLGRIND_DATA_RACES="1", OCLGRIND_LOG=str(log))
        passed = [f"--pass-option={each}" for each in ("--default-group-size=64", *options)]
        self.raido("test", "--backend=opencl", "--runner=oclgrind", *passed, "prog.fut")
        return log.read_text()

    def test_reductions_scans_and_filters(self) -> None:
        inputs = [f"{size}i64" for size in (*BOUNDARIES, 511, 513, 1100)]
        entries = "sum ordered running ordered_running kept"
        self.assertEqual(self.complaints("folds", entries, inputs), "")

    def test_folds_that_pass_values_in_global_memory(self) -> None:
        self.assertEqual(self.complaints("wide_elements", "reduced scanned", ["300i64"]), "")

    def test_histograms(self) -> None:
        inputs = [f"7i64 {size}i64" for size in BOUNDARIES]
        self.assertEqual(self.complaints("histograms", "added multiplied", inputs), "")

    def test_tiles(self) -> None:
        shapes = [(0, 1, 16), (1, 1, 1), (16, 0, 16), (16, 16, 64), (17, 17, 65), (31, 15, 63)]
        inputs = [" ".join(f"{size}i64" for size in shape) for shape in shapes]
        self.assertEqual(self.complaints("tiles", "product", inputs), "")

    def test_transposes_and_rows_in_blocks(self) -> None:
        inputs = [f"17i64 {size}i64" for size in (1, 31, 32, 33)]
        self.assertEqual(self.complaints("layout", "transposed added", inputs), "")
        inputs = [f"2i64 {size}i64" for size in (32, 63, 65)]
        self.assertEqual(self.complaints("blocks", "folds rounds squares", inputs), "")

    def test_a_race_would_be_noticed(self) -> None:
        self.write("prog.fut", SUM)
        self.raido("opencl", "prog.fut")
        self.program("./prog", "--dump-opencl", "kernels.cl")
        self.write(
            "kernels.cl", (self.folder / "kernels.cl").read_text().replace("rd_barrier();", "")
        )
        command = ["oclgrind", "--data-races", "./prog", "--load-opencl", "kernels.cl"]
        self.assertIn("data race", self.program(*command, stdin="[1, 2]"))
