"""CUDA installations and devices of every kind, as the simulator describes them."""

import shutil
from pathlib import Path

from .support import BUILD, CommandTest

SIMULATOR = BUILD / "tests" / "gpu_simulator"
NVRTC_FOLDERS = {12: SIMULATOR, 13: SIMULATOR / "newer"}
TESTS = Path(__file__).parents[1]
DOUBLED = "def main (xs: []i32) = map (* 2) xs"


class CudaTest(CommandTest):
    def build(self, source: str, *options: str) -> None:
        self.write("p.fut", source)
        self.environment.update(CFLAGS="-O0")
        self.raido("cuda", *options, "p.fut")
        self.use_gpu_simulator()

    def doubles(self, *options: str, status: int = 0) -> str:
        """Runs DOUBLED, and compiles its kernels afresh."""
        (self.folder / "kernels").unlink(missing_ok=True)
        printed = self.program("./p", "--cache-file=kernels", *options, stdin="[4]", status=status)
        if status == 0:
            self.assertEqual(printed, "[8i32]\n")
        return printed


class Installations(CudaTest):
    def setUp(self) -> None:
        super().setUp()
        self.build(DOUBLED)
        # The loader stops at a damaged library, so these hide any NVRTC that the machine has.
        for version in ("", ".13", ".12", ".11.2"):
            self.write(f"driver/libnvrtc.so{version}", "")
        shutil.copy(SIMULATOR / "libcuda.so.1", self.folder / "driver")
        self.environment.update(LD_LIBRARY_PATH=str(self.folder / "driver"))
        for variable in ("CUDA_HOME", "CUDA_ROOT", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"):
            self.environment.pop(variable, None)

    def install(self, major: int, root: str, place: str) -> str:
        folder = self.folder / root / place
        folder.mkdir(parents=True)
        for name in (f"libnvrtc.so.{major}", f"libnvrtc-builtins.so.{major}.0"):
            shutil.copy(NVRTC_FOLDERS[major] / name, folder)
        return str(self.folder / root)

    def test_toolkits_outside_the_loaders_path(self) -> None:
        for variable, place in [
            ("CUDA_HOME", "lib64"),
            ("CUDA_PATH", "targets/x86_64-linux/lib"),
            ("CONDA_PREFIX", "lib"),
            ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
        ]:
            with self.subTest(variable):
                self.environment[variable] = self.install(12, f"{variable} [1] {{a,b}}", place)
                try:
                    self.doubles()
                finally:
                    del self.environment[variable]

    def test_an_environment_on_the_path(self) -> None:
        root = self.install(12, "python", "lib/python3.11/site-packages/nvidia/cu12/lib")
        self.environment["PATH"] = f"{root}/bin:{self.environment['PATH']}"
        self.doubles()

    def test_a_toolkit_that_is_newer_than_the_driver_is_passed_over(self) -> None:
        self.environment["CUDA_HOME"] = self.install(13, "new", "lib64")
        self.environment["CONDA_PREFIX"] = self.install(12, "old", "lib")
        self.doubles()
        self.environment["SIMULATED_DRIVER"] = "10020"
        self.assertIn("from CUDA 13.0, but the driver knows only CUDA 10", self.doubles(status=1))

    def test_a_toolkit_that_has_dropped_the_device_is_passed_over(self) -> None:
        self.environment.update(SIMULATED_DRIVER="13000", SIMULATED_ARCHITECTURE="61")
        self.environment["CUDA_HOME"] = self.install(13, "new", "lib64")
        self.environment["CONDA_PREFIX"] = self.install(12, "old", "lib")
        self.doubles()
        self.environment["SIMULATED_ARCHITECTURE"] = "30"
        self.assertIn("no longer supports sm_30", self.doubles(status=1))


class Devices(CudaTest):
    def test_a_device_that_is_newer_than_nvrtc_gets_ptx(self) -> None:
        self.build(DOUBLED)
        self.environment.update(SIMULATED_DRIVER="13000", SIMULATED_ARCHITECTURE="120")
        self.doubles()
        self.assertEqual(self.program("./p", "--cache-file=kernels", stdin="[1]"), "[2i32]\n")

    def test_ptx_can_be_dumped_for_a_driver_that_is_too_old_to_run_it(self) -> None:
        self.build(DOUBLED)
        self.environment["SIMULATED_NVRTC_MINOR"] = "4"
        self.doubles()
        self.program("./p", "--dump-ptx=ptx")
        self.assertIn("Cannot load kernels", self.doubles("--load-ptx=ptx", status=1))
        self.environment["SIMULATED_DRIVER"] = "12040"
        self.doubles("--load-ptx=ptx")

    def test_ptx_for_another_block_size_is_refused(self) -> None:
        self.build(DOUBLED)
        self.program("./p", "--dump-ptx=ptx", "--default-group-size=64")
        self.doubles("--load-ptx=ptx", "--default-group-size=64")
        refusal = self.doubles("--load-ptx=ptx", "--default-group-size=32", status=1)
        self.assertIn("not for blocks of 32 threads", refusal)

    def test_a_device_without_atomic_addition_of_f64(self) -> None:
        self.build("def main (xs: []f64) = hist (+) 0 1 (map (const 0) xs) xs")
        self.environment["SIMULATED_ARCHITECTURE"] = "52"
        self.assertEqual(self.program("./p", stdin="[1.0, 2.0]"), "[3.0f64]\n")

    def test_the_smallest_and_largest_blocks(self) -> None:
        self.use_gpu_simulator()
        self.environment.update(CFLAGS="-O0")
        programs = [
            str(TESTS / "programs" / "gpu" / name) for name in ("folds.fut", "wide_elements.fut")
        ]
        for size in (32, 1024):
            with self.subTest(size):
                option = f"--pass-option=--default-thread-block-size={size}"
                self.raido("test", "--backend=cuda", option, *programs)

    def test_the_callers_context_stays_current(self) -> None:
        self.build("entry pick (xs: []i32) (i: i64) = map (+ xs[i]) xs", "--library")
        client = str(TESTS / "commands" / "clients" / "contexts.c")
        self.program("cc", "-I.", "p.c", client, "-lm", str(SIMULATOR / "libcuda.so.1"))
        self.assertEqual(self.program("./a.out"), "done\n")
