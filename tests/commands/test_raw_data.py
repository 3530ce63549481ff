"""Arrays that a C client makes from its own device buffers."""

from commands.support import BUILD
from commands.test_products import CLIENTS, ProductTest

SOURCE = """
entry rest (xs: []i32) = xs[1:]
entry pick (xs: []i32) (i: i64) = map (+ xs[i]) xs
entry clear (xs: *[]i32) = xs with [0] = 0
"""


class RawData(ProductTest):
    def run_client(self, backend: str, *flags: str) -> None:
        self.compile(SOURCE, "--library", backend=backend)
        self.program("cc", "-I.", "p.c", str(CLIENTS / "raw.c"), "-lm", *flags)
        self.assertEqual(self.program("./a.out"), "done\n")

    def test_opencl_copies_or_borrows(self) -> None:
        self.run_client("opencl", "-lOpenCL")

    def test_cuda_copies_or_borrows(self) -> None:
        self.use_gpu_simulator()
        self.run_client("cuda", str(BUILD / "tests" / "gpu_simulator" / "libcuda.so.1"))
