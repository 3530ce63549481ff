"""OpenCL devices that do no more than the specification promises."""

import re
import shutil
import unittest
from pathlib import Path

from .support import BUILD, CommandTest

FAULTS = BUILD / "tests" / "gpu_simulator" / "libopencl_faults.so"
ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests" / "programs" / "gpu"
# PoCL brings one of these.
CLANG = next(filter(None, map(shutil.which, ("clang-19", "clang-15", "clang"))), "")

LARGEST = """
def main (keys: []i64) (xs: []i32) (ys: []i32) (most: i32) =
  let larger (a: i32, i: i32) (b, j) = %s (if a > b then (a, i) else (b, j))
  in unzip (hist larger (0, 0) 2 keys (zip xs ys))
"""


def loop_depths(assembly: str, instruction: str) -> list[int]:
    """How many loops are around each such instruction, by LLVM's comments on the blocks."""
    depths = []
    for block in re.split(r"(?m)^(?:\.LBB\w+:|; %bb)", assembly):
        loop = re.search(r"(?:in Loop|Loop Header):.* Depth=(\d+)", block)
        depths += [int(loop[1]) if loop else 0] * block.count(instruction)
    return depths


class OpenCLTest(CommandTest):
    def build(self, source: str) -> None:
        self.write("p.fut", source)
        self.environment.update(CFLAGS="-O0")
        self.raido("opencl", "p.fut")

    def on_device(self, traits: str, *command: str, stdin: str = "", status: int = 0) -> str:
        """The traits are those of tests/gpu_simulator/opencl_faults.cpp."""
        # PoCL takes three times as long to compile kernels if it optimises them.
        self.environment.update(POCL_EXTRA_BUILD_FLAGS="-cl-opt-disable")
        settings = [f"SIMULATED_{trait}" for trait in traits.split()]
        return self.program(
            "env", f"LD_PRELOAD={FAULTS}", *settings, *command, stdin=stdin, status=status
        )


class Features(OpenCLTest):
    def test_a_program_needs_only_what_its_kernels_use(self) -> None:
        self.build(
            "def main (x_f64: f64) (keys: []i64) =\n"
            "  let scale = f16.f64 x_f64\n"
            "  let half key = f16.fma scale (f16.i64 key) (f16.ldexp (f16.sqrt (f16.i64 key)) 1)\n"
            "  in (hist (+) 0 2 keys (map (half >-> f32.f16) keys), i64.sum keys)"
        )
        printed = self.on_device("LAPTOP=1", "./p", stdin="0.5 [1, 0, 1]")
        self.assertEqual(printed, "[0.0f32, 5.0f32]\n2i64\n")

    def test_a_device_without_f64_is_passed_over_or_refused(self) -> None:
        self.build("def main (xs: []f32) = map (\\x -> f32.f64 (f64.f32 x + 0.25)) xs")
        self.assertEqual(self.on_device("SECOND_DEVICE=1", "./p", stdin="[1]"), "[1.25f32]\n")
        printed = self.on_device("LAPTOP=1", "./p", stdin="[1]", status=1)
        self.assertIn("has no double precision", printed)

    def test_a_device_without_wide_atomics_is_passed_over_or_refused(self) -> None:
        self.build("def main (keys: []i64) = hist (+) 0 2 keys keys")
        self.assertEqual(self.on_device("SECOND_DEVICE=1", "./p", stdin="[1, 1]"), "[0i64, 2i64]\n")
        printed = self.on_device("LAPTOP=1", "./p", stdin="[1]", status=1)
        self.assertIn("has no 64-bit atomics", printed)

    def test_the_best_device_can_run_any_program(self) -> None:
        self.write(
            "best.cpp",
            "#include <cstdio>\n#include <raido/device.hpp>\n"
            'int main() { std::puts(raido::best_device().info().has_f64 ? "has" : "lacks"); }',
        )
        library = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lraido"]
        self.program("c++", "-std=c++20", f"-I{ROOT}/include", "best.cpp", *library)
        self.assertEqual(self.on_device("SECOND_DEVICE=1", "./a.out"), "has\n")


class Resources(OpenCLTest):
    def test_a_kernels_own_limit_on_threads(self) -> None:
        self.build("def main n = last (opaque (scan (+) 0 (iota n)))")
        self.assertEqual(self.on_device("KERNEL_THREADS=24", "./p", stdin="1000"), "499500i64\n")

    def test_the_log_gives_the_block_size_to_load_a_binary_with(self) -> None:
        self.build("def main n = last (opaque (scan (+) 0 (iota n)))")
        limited = ["KERNEL_THREADS=24", "./p"]
        log = self.on_device(*limited, "-L", "--dump-opencl-binary=binary")
        self.assertIn("blocks of 16 threads", log)
        options = ["--load-opencl-binary=binary", "--default-group-size=16"]
        self.assertEqual(self.on_device(*limited, *options, stdin="1000"), "499500i64\n")

    def test_cached_buffers_make_room_when_memory_is_found_lazily(self) -> None:
        # The first array is cached when the second is made, and is too small to be reused.
        self.build(
            "def main n = let m = last (opaque (iota n)) in last (opaque (iota (m + m / 4)))"
        )
        self.assertEqual(self.on_device("MEMORY=4", "./p", stdin="262145"), "327679i64\n")
        printed = self.on_device("MEMORY=1", "./p", stdin="262145", status=1)
        self.assertIn("the device has no room", printed)

    def test_a_gpu_body_takes_heap_for_one_thread(self) -> None:
        self.build(
            "def main n steps =\n"
            "  let (xs, _) = loop (xs, ys) = (opaque (iota n), opaque (replicate n 0))\n"
            "                for _step < steps do (ys, xs with [0] = xs[0] + 1)\n"
            "  in i64.sum xs"
        )
        self.assertEqual(self.on_device("MEMORY=16", "./p", stdin="20000 3"), "1i64\n")

    def test_tables_fit_the_least_constant_memory(self) -> None:
        tables = [list(range(first, first + 5000)) for first in (0, 10_000)]
        self.build(
            f"#[noinline] def low (i: i64) : i64 = {tables[0]}[i]\n"
            f"#[noinline] def high (i: i64) : i64 = {tables[1]}[i]\n"
            "def main = map (\\i -> low i + high i)"
        )
        self.assertEqual(self.on_device("", "./p", stdin="[0, 4999]"), "[10000i64, 19998i64]\n")
        self.program("./p", "--dump-opencl", "kernels.cl")
        self.assertEqual((self.folder / "kernels.cl").read_text().count("\nRD_CONSTANT "), 1)

    def test_a_binary_for_another_block_size_is_refused(self) -> None:
        self.build("def main (n: i64) = map (* 2) (iota n)")
        self.program("./p", "--dump-opencl-binary=binary", "--default-group-size=16")
        load = ["./p", "--load-opencl-binary=binary"]
        self.assertEqual(
            self.program(*load, "--default-group-size=16", stdin="2"), "[0i64, 2i64]\n"
        )
        refusal = self.program(*load, "--default-group-size=8", stdin="2", status=1)
        self.assertIn("not for blocks of 8 threads", refusal)

    def test_folds_fit_the_least_local_memory(self) -> None:
        self.build((PROGRAMS / "wide_elements.fut").read_text())
        command = ["./p", "-e", "reduced", "--default-group-size=1024"]
        self.assertEqual(self.on_device("LOCAL_MEMORY=32768", *command, stdin="2500"), "true\n")


class Locks(OpenCLTest):
    def test_the_fence_covers_the_device(self) -> None:
        self.build(LARGEST % "")
        printed = self.on_device("WEAK_FENCE=1", "./p", stdin="[1, 1] [3, 4] [5, 6] 9")
        self.assertEqual(printed, "[0i32, 4i32]\n[0i32, 6i32]\n")

    def compile_for_amd(self, *options: str) -> str:
        self.program("./p", "--dump-opencl", "kernels.cl")
        return self.program(
            *(CLANG, "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-cl-std=CL1.2"),
            *("-D__OPENCL_VERSION__=120", "-DRD_BLOCK_SIZE=256", "-O3", "-w", "-S", "-o", "-"),
            *("-Datomic_cmpxchg=__sync_val_compare_and_swap", *options, "kernels.cl"),
        )

    @unittest.skipUnless(CLANG, "needs clang")
    def test_a_lock_is_released_inside_the_loop_that_takes_it(self) -> None:
        """Lanes that run in step leave a loop together, so the holder must not leave first."""
        for check, atomics in ("", 2), ("assert (b < most)", 3):
            with self.subTest(check):
                self.build(LARGEST % check)
                depths = loop_depths(self.compile_for_amd(), "atomic_cmpswap")
                self.assertGreaterEqual(len(depths), atomics)
                # The other loop is the one that strides over the grid.
                self.assertEqual(set(depths), {2})

    @unittest.skipUnless(CLANG, "needs clang")
    def test_what_a_lock_guards_is_volatile(self) -> None:
        self.build(LARGEST % "")
        self.assertEqual(self.compile_for_amd("-emit-llvm").count("store volatile i32"), 2)
