"""Programs on other processors than the one that they were compiled for, which QEMU emulates."""

import platform
import shutil
import unittest

from commands.test_products import CLIENTS, ProductTest

# A fused multiply-add keeps the bits that a rounded product loses, so the second result shows
# whether the code that ran was for AVX2 or better.
SOURCE = """
def main (n: i64) (xs: []f64) (y: f64) =
  (i32.sum (map (\\i -> i32.i64 i * 3) (iota n)), f64.sum (map (\\x -> x * x - y) xs) != 0)
"""
INPUT = f"1000 [{1 + 2**-30!r}] {1 + 2**-29!r}"
UNFUSED, FUSED = "1498500i32\nfalse\n", "1498500i32\ntrue\n"
LACKS = "This program was compiled for a processor with features that this one lacks: "

# QEMU warns of each feature of a named model that it cannot emulate, so these are built up.
OLDEST = "qemu64,-pni,-lahf-lm"
SSE4 = "Nehalem"
AVX2 = "Nehalem,+xsave,+avx,+avx2,+fma,+f16c,+bmi1,+bmi2,+abm,+movbe"


@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
@unittest.skipUnless(shutil.which("qemu-x86_64"), "needs qemu-user")
class OtherProcessors(ProductTest):
    def on(self, processor: str, *command: str, stdin: str = INPUT, status: int = 0) -> str:
        return self.program("qemu-x86_64", "-cpu", processor, *command, stdin=stdin, status=status)

    def test_missing_features_are_named(self) -> None:
        advice = ".\nCompile it on this machine, or with --portable.\n"
        for product in ("--server", "--executable"):
            self.compile(SOURCE, product, "--extra-cflags=-march=x86-64-v3")
            self.assertEqual(
                self.on(SSE4, "./p", status=1),
                LACKS + "AVX, AVX2, FMA, F16C, BMI1, BMI2, LZCNT, MOVBE" + advice,
            )
        self.assertIn(LACKS + "SSE3, SSSE3, SSE4.1", self.on(OLDEST, "./p", status=1))
        self.assertEqual(self.on(AVX2 + ",-bmi2", "./p", status=1), LACKS + "BMI2" + advice)
        # Without XSAVE the system cannot keep the wide registers.
        self.assertIn(LACKS + "AVX, AVX2", self.on(AVX2 + ",-xsave", "./p", status=1))
        self.assertEqual(self.on(AVX2, "./p"), FUSED)

    def test_a_library_reports_them_through_its_context(self) -> None:
        self.program("cp", str(CLIENTS / "shapes.fut"), "p.fut")
        for backend, level in (("opencl", "-O0"), ("c", "-O2")):
            self.raido(backend, "--library", "p.fut")
            self.program("cc", level, "-D_FORTIFY_SOURCE=2", "-w", "-march=x86-64-v3", "-c", "p.c")
            self.program("cc", "-I.", "p.o", str(CLIENTS / "processor.c"), "-lm", "-pthread")
            self.assertRegex(self.on(OLDEST, "./a.out"), f"^refused: {LACKS}.*AVX2.*\n$")
        self.assertEqual(self.on(AVX2, "./a.out"), "6\n")

    def test_a_portable_executable_picks_its_level(self) -> None:
        self.compile(SOURCE, "--portable")
        self.assertEqual(self.on(OLDEST, "./p"), UNFUSED)
        self.assertEqual(self.on(AVX2 + ",-bmi2", "./p"), UNFUSED)
        self.assertEqual(self.on(AVX2, "./p"), FUSED)
        self.assertIn("1498500i32", self.program("./p", stdin=INPUT))
        self.assertIn("%zmm", self.program("objdump", "--disassemble", "p"))
        for level, expected in (("baseline", UNFUSED), ("avx512", FUSED)):
            self.environment["RAIDO_LEVEL"] = level
            self.assertEqual(self.on(AVX2, "./p"), expected)
        self.environment["RAIDO_LEVEL"] = "mmx"
        self.assertIn("choose baseline, avx2 or avx512", self.program("./p", status=1))

    def test_a_portable_server_overrides_the_flags_processor(self) -> None:
        self.environment["CFLAGS"] = "-O0 -march=haswell -flto -s"
        self.compile("def main (xs: []i32) = map (+ 1) xs", "--portable", "--server")
        self.assertIn("main\n", self.on(OLDEST, "./p", stdin="entry_points\n"))

    def test_a_gpu_programs_host_is_built_for_the_baseline(self) -> None:
        self.environment["CFLAGS"] = "-O0 -march=haswell"
        self.compile(SOURCE, "--portable", backend="opencl")
        usage = self.on(OLDEST, "./p", "--help")
        self.assertIn("--default-thread-block-size NUMBER  Threads in a block.", usage)


class Options(ProductTest):
    def test_a_library_cannot_be_portable(self) -> None:
        self.write("p.fut", SOURCE)
        printed = self.raido("c", "--library", "--portable", "p.fut", status=2)
        self.assertIn("do not apply to --library", printed)

    def test_older_options_keep_their_abbreviations(self) -> None:
        self.compile(SOURCE, "--library", "--p=own", "--de=rule", "--t")
        self.assertIn("own_entry_main", (self.folder / "p.h").read_text())
        self.assertIn("#define RD_TIME_LINES", (self.folder / "p.c").read_text()[:100])
        self.assertEqual((self.folder / "rule").read_text(), "p.c: p.fut\n")
