"""The GPU back ends' options and failures, and whether the real NVRTC accepts their kernels."""

import ctypes
import shutil
import unittest
from pathlib import Path

from .support import RAIDO, CommandTest

PROGRAMS = Path(__file__).parents[1] / "programs" / "gpu"
NVRTC = Path("/usr/local/cuda/lib64/libnvrtc.so")
SUM = "def main (xs: []i32) = i32.sum xs"
FACTORIALS = """
def factorial (n: i32) : i32 = if n == 0 then 1 else n * factorial (n - 1)
def main = map factorial
"""


def nvrtc_errors(source: bytes, architecture: str) -> str:
    nvrtc = ctypes.CDLL(str(NVRTC))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, None, None)
    options = [b"-w", b"-DRD_BLOCK_SIZE=256", f"-arch={architecture}".encode()]
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * 3)(*options))
    size = ctypes.c_size_t()
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    return f"error {status}: {log.value.decode()}" if status else ""


class GpuTest(CommandTest):
    def build(self, backend: str, source: str) -> str:
        self.write("prog.fut", source)
        return self.program(RAIDO, backend, "prog.fut")

    @unittest.skipUnless(NVRTC.exists(), "needs the CUDA toolkit")
    def test_nvrtc_accepts_the_kernels(self) -> None:
        for number, program in enumerate(sorted(PROGRAMS.glob("*.fut"))):
            self.build("cuda", program.read_text())
            self.program("./prog", "--dump-cuda", "kernels.cu")
            source = (self.folder / "kernels.cu").read_bytes()
            self.assertEqual(nvrtc_errors(source, ["sm_80", "sm_90"][number % 2]), "")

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

    @unittest.skipUnless(shutil.which("oclgrind"), "needs Oclgrind")
    def test_kernels_have_no_data_races(self) -> None:
        for name, entries, arguments in [
            ("folds", ["sum", "ordered", "ordered_running", "kept"], "70i64"),
            ("histograms", ["added"], "7i64 70i64"),
        ]:
            self.build("opencl", (PROGRAMS / f"{name}.fut").read_text())
            for entry in entries:
                command = ["oclgrind", "--data-races", "./prog", "--default-group-size=32"]
                self.assertEqual(self.program(*command, "-e", entry, stdin=arguments), "true\n")
