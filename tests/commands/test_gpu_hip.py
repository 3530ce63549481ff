"""What the HIP back end does differently from CUDA, on the simulator."""

import shutil
from pathlib import Path

from .support import BUILD, CommandTest

SIMULATOR = BUILD / "tests" / "gpu_simulator"
SUM = "def main (xs: []i32) = i32.sum xs"
CLIENT = """
#include <stdio.h>
#include "p.h"

int main(void) {
  struct futhark_context_config* config = futhark_context_config_new();
  futhark_context_config_set_device(config, "#1");
  futhark_context_config_add_build_option(config, "-DUNUSED");
  futhark_context_config_set_default_thread_block_size(config, 128);
  struct futhark_context* ctx = futhark_context_new(config);
  const int32_t given[] = {1, 2, 4};
  struct futhark_i32_1d* first = futhark_new_i32_1d(ctx, given, 3);
  hipDeviceptr_t elements = futhark_values_raw_i32_1d(ctx, first);
  struct futhark_i32_1d* second = futhark_new_raw_i32_1d(ctx, elements, 2);
  int32_t sum = 0;
  const int status = futhark_entry_main(ctx, &sum, second) || futhark_context_sync(ctx);
  printf("%d\\n", sum);
  futhark_free_i32_1d(ctx, second);
  futhark_free_i32_1d(ctx, first);
  futhark_context_free(ctx);
  futhark_context_config_free(config);
  return status;
}
"""


class Hip(CommandTest):
    def build(self, *options: str) -> None:
        self.write("p.fut", SUM)
        self.environment.update(CFLAGS="-O0")
        self.raido("hip", *options, "p.fut")
        self.use_gpu_simulator()

    def add_up(self, *options: str, status: int = 0) -> str:
        printed = self.program(
            "./p", "--cache-file=kernels", *options, stdin="[1, 2]", status=status
        )
        if status == 0:
            self.assertIn("3i32\n", printed)
        return printed

    def test_each_width_of_wavefront_gets_its_own_kernels(self) -> None:
        self.build()
        for width, architecture in [("64", "gfx90a"), ("32", "gfx1100"), ("64", "gfx90a")]:
            self.environment["SIMULATED_WARP"] = width
            self.assertIn(architecture, self.add_up("-L"))

    def test_dumped_kernels_load_again(self) -> None:
        self.build()
        self.program("./p", "--dump-hip", "source")
        self.add_up("--load-hip", "source")
        self.program("./p", "--dump-hip-binary", "binary")
        self.add_up("--load-hip-binary", "binary")
        refusal = self.add_up("--load-hip-binary", "binary", "--default-group-size=64", status=1)
        self.assertIn("not for blocks of 64 threads", refusal)
        self.write("source", "not a kernel")
        self.assertIn("hiprtc", self.add_up("--load-hip", "source", status=1))

    def test_rocm_is_found_through_the_environment(self) -> None:
        self.build()
        # The loader stops at a damaged library, so these hide any ROCm that the machine has.
        for version in ("", ".6", ".7"):
            self.write(f"damaged/libamdhip64.so{version}", "")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "damaged")
        if not Path("/opt/rocm").exists():
            self.assertIn("Install ROCm 6 or later", self.add_up(status=1))
        shutil.copytree(
            SIMULATOR, self.folder / "rocm" / "lib", ignore=shutil.ignore_patterns("CMakeFiles")
        )
        self.environment["HIP_PATH"] = str(self.folder / "rocm")
        self.add_up()

    def test_a_missing_device_is_named(self) -> None:
        self.build()
        self.assertIn("No HIP device matches", self.add_up("--device=no such device", status=1))

    def test_a_library_takes_raw_pointers(self) -> None:
        self.build("--library")
        self.write("client.c", CLIENT)
        self.program("cc", "-I.", "p.c", "client.c", "-lm")
        self.assertEqual(self.program("./a.out"), "3\n")

    def test_a_server_answers(self) -> None:
        self.build("--server")
        self.assertIn("[]i32", self.program("./p", stdin="inputs main\n"))
