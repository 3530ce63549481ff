"""The Vulkan back end's options, tools and poorer devices. Run it through on_lavapipe.sh."""

import re
import shutil
import signal
import struct
from pathlib import Path

from commands.support import CommandTest

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[1]
SUM = "def main (xs: []i32) = i32.sum xs"
CLIENT = """
#include <stdio.h>
#include "p.h"

int main(void) {
  struct futhark_context_config* config = futhark_context_config_new();
  struct futhark_context* ctx = futhark_context_new(config);
  const int32_t given[] = {1, 2, 4};
  struct futhark_i32_1d* first = futhark_new_i32_1d(ctx, given, 3);
  const uint64_t address = futhark_values_raw_i32_1d(ctx, first);
  struct futhark_i32_1d* second = futhark_new_raw_i32_1d(ctx, address + 4, 2);
  int32_t sum = 0;
  const int status = futhark_entry_main(ctx, &sum, second) || futhark_context_sync(ctx);
  printf("%d %d\\n", sum, futhark_new_raw_i32_1d(ctx, 8, 2) == NULL);
  futhark_context_free(ctx);
  futhark_context_config_free(config);
  return status;
}
"""


class VulkanTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment.update(CFLAGS="-O0", XDG_CACHE_HOME=str(self.folder / "cache"))

    def build(self, source: str, *options: str) -> None:
        self.write("p.fut", source)
        self.raido("vulkan", *options, "p.fut")


class Tools(VulkanTest):
    def test_the_declarations_are_those_of_the_header(self) -> None:
        self.program("cc", "-fsyntax-only", f"-I{ROOT}", str(FOLDER / "types.c"))

    def test_the_compiler_is_needed_only_for_new_shaders(self) -> None:
        self.build(SUM)
        self.program("./p", "--dump-spirv", "binary")
        shutil.rmtree(self.folder / "cache")
        path, self.environment["PATH"] = self.environment["PATH"], ""
        self.assertIn("Install it (glslang-tools", self.program("./p", stdin="[1]", status=1))
        self.assertEqual(self.program("./p", "--load-spirv=binary", stdin="[1, 2]"), "3i32\n")
        self.environment["PATH"] = path
        self.program("./p", stdin="[1]")
        self.environment["PATH"] = ""
        self.assertEqual(self.program("./p", stdin="[1, 2]"), "3i32\n")

    def test_damaged_files_are_noticed(self) -> None:
        self.build(SUM)
        self.program("./p", "--dump-spirv", "binary")
        self.write("binary", (self.folder / "binary").read_bytes()[:-8])
        self.assertIn(
            "Cannot load", self.program("./p", "--load-spirv=binary", stdin="[1]", status=1)
        )
        self.program("./p", stdin="[1]")
        for cached in self.folder.glob("cache/raido/kernels-*"):
            cached.write_bytes(cached.read_bytes()[:-8])
        self.assertEqual(self.program("./p", stdin="[1, 2]"), "3i32\n")

    def test_shaders_for_another_block_size_are_refused(self) -> None:
        self.build(SUM)
        self.program("./p", "--dump-spirv=binary", "--default-group-size=64")
        load = ["./p", "--load-spirv=binary"]
        self.assertEqual(self.program(*load, "--default-group-size=64", stdin="[1, 2]"), "3i32\n")
        refusal = self.program(*load, "--default-group-size=32", stdin="[1]", status=1)
        self.assertIn("not for blocks of 32 threads", refusal)

    def test_dumped_source_loads_again(self) -> None:
        self.build(SUM)
        self.program("./p", "--dump-glsl", "source")
        self.assertEqual(self.program("./p", "--load-glsl=source", stdin="[1, 2]"), "3i32\n")
        self.write("source", "not a shader")
        self.assertIn(
            "cannot compile", self.program("./p", "--load-glsl=source", stdin="[1]", status=1)
        )

    def test_missing_devices_are_named(self) -> None:
        self.build(SUM)
        self.assertIn(
            "No Vulkan device matches", self.program("./p", "-d", "none", stdin="[1]", status=1)
        )
        self.environment["VK_ICD_FILENAMES"] = "none"
        self.assertIn("There is no Vulkan device", self.program("./p", stdin="[1]", status=1))

    def test_a_library_takes_addresses(self) -> None:
        self.build(SUM, "--library")
        self.write("client.c", CLIENT)
        self.program("cc", "-I.", "p.c", "client.c", "-lm")
        self.assertEqual(self.program("./a.out"), "6 1\n")

    def test_arrays_larger_than_a_batch_arrive_whole(self) -> None:
        self.build("def main (xs: []u8) = xs ++ xs[1:]")
        elements = bytes(range(251)) * 40000
        head = b"b\2\1  u8"
        printed = self.run_bytes(
            "./p", "-b", stdin=head + struct.pack("<q", len(elements)) + elements
        )
        self.assertTrue(printed[len(head) + 8 :] == elements + elements[1:])

    def test_spirv_cross_translates_the_single_precision_benchmarks_to_metal(self) -> None:
        programs = [
            each
            for each in ROOT.glob("benchmarks/*.fut")
            if re.search(r"\bf32\b", each.read_text())
        ]
        self.assertGreater(len(programs), 5)
        for program in programs:
            self.build(program.read_text())
            self.program("./p", "--dump-spirv", "binary")
            binary = (self.folder / "binary").read_bytes()
            while binary:
                name, _block_size, size = struct.unpack_from("<56sII", binary)
                self.write("shader.spv", binary[64 : 64 + size])
                binary = binary[64 + size :]
                with self.subTest(f"{program.name} {name.rstrip(bytes(1))}"):
                    self.assertIn(
                        "kernel void",
                        self.program(
                            "spirv-cross", "--msl", "--msl-version", "20400", "shader.spv"
                        ),
                    )


class Shaders(VulkanTest):
    def test_a_constant_index_may_be_out_of_range_in_code_that_never_runs(self) -> None:
        self.build(
            "def main [m] (xs: [][m]i64) (ys: [m]i64) ="
            " map (\\x -> scatter (map (+ 1) x) (replicate m (-1)) (map2 (+) x ys)) xs"
        )
        self.program("./p", "--dump-spirv", "binary")
        printed = self.program("./p", "--default-threshold=2", stdin="[[1, 2]] [3, 4]")
        self.assertEqual(printed, "[[2i64, 3i64]]\n")

    def test_a_threads_array_may_have_the_type_of_the_arguments(self) -> None:
        """Each thread of this tiled product has 16 sums, and 16 words are pushed."""
        self.build(
            "def main (n: i64) = let a = #[opaque] replicate n (replicate n 1u64) in"
            " u64.sum (flatten (#[opaque] map (\\r -> map (\\c -> u64.sum (map2 (*) r c)) a) a))"
        )
        self.assertEqual(self.program("./p", "--default-threshold=0", stdin="20"), "8000u64\n")

    def test_indices_are_divided_alike_on_lavapipe_and_elsewhere(self) -> None:
        """The grid is large enough for each thread to take several trips."""
        self.build(
            "def main n m = let grid = #[opaque] tabulate_2d n m (\\i j -> i * 7 + j * j) in"
            " i64.sum (map2 (*) (flatten grid) (iota (n * m)))"
        )
        for rows, columns in (1, 70001), (70001, 1), (301, 257):
            places = ((i, j) for i in range(rows) for j in range(columns))
            total = sum((i * 7 + j * j) * at for at, (i, j) in enumerate(places))
            for options in [], ["--build-option=-URD_ON_LAVAPIPE"]:
                command = ["./p", "--default-num-thread-blocks=2", *options]
                printed = self.program(*command, stdin=f"{rows} {columns}")
                self.assertEqual(printed, f"{total}i64\n")


class PoorerDevices(VulkanTest):
    def lack(self, what: str) -> None:
        real = self.program("cc", "-print-file-name=libvulkan.so.1").strip()
        # A copy under another name can be linked behind the library that stands in for it.
        loader = self.write(
            "libvulkan.so.0",
            Path(real).read_bytes().replace(b"libvulkan.so.1\0", b"libvulkan.so.0\0"),
        )
        options = [
            "-shared",
            "-fPIC",
            f'-DREAL_LOADER="{loader}"',
            "-Wl,--no-as-needed",
            str(loader),
        ]
        self.program("cc", str(FOLDER / "faults.c"), *options, "-o", "libvulkan.so.1")
        self.environment.update(LACKS=what, LD_LIBRARY_PATH=str(self.folder))

    def test_a_missing_feature_is_named_only_where_it_is_needed(self) -> None:
        for lacking, source, feature in [
            ("f64", "def main (xs: []i32) = i32.f64 (f64.sum (map f64.i32 xs))", "shaderFloat64"),
            (
                "wide_atomics",
                "def main xs = hist (+) 0 2 (map i64.i32 xs) (map i64.i32 xs)",
                "Int64Atomics",
            ),
        ]:
            self.lack(lacking)
            self.build(source)
            self.assertIn(feature, self.program("./p", stdin="[1]", status=1))
            self.build("def main (xs: []f32) = f32.sum (map (f32.sin >-> f32.exp) xs)")
            self.assertEqual(self.program("./p", stdin="[0f32]"), "1.0f32\n")
        for lacking, feature in [("i64", "shaderInt64"), ("addresses", "bufferDeviceAddress")]:
            self.lack(lacking)
            self.assertIn(feature, self.program("./p", stdin="[0f32]", status=1))

    def test_narrow_stores_and_large_grids_are_emulated(self) -> None:
        self.lack("narrow_stores large_grids")
        self.build("""
        def main n =
          let (bytes, shorts, flags) =
            #[opaque] unzip3 (tabulate n (\\i -> (i8.i64 i, i16.i64 (-77 * i), i % 3 == 0)))
          in all (\\i -> bytes[i] == i8.i64 i && shorts[i] == i16.i64 (-77 * i)
                         && flags[i] == (i % 3 == 0)) (iota n)
        """)
        self.assertEqual(self.program("./p", stdin="1001"), "true\n")

    def test_a_missing_barrier_would_be_noticed(self) -> None:
        self.lack("barriers")
        self.build("def main (xs: []i32) = let ys = #[opaque] xs ++ xs in ys ++ ys")
        self.program("./p", stdin="[1]", status=-signal.SIGTRAP)
