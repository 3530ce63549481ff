"""The files that an earlier release wrote; see tests/stored."""

import re
import shutil
from pathlib import Path

from commands.support import RAIDO, CommandTest

STORED = Path(__file__).resolve().parents[1] / "stored"

# For each stored value, its type and what the entry point `of_NAME` gives for it.
OPAQUE = {
    "point": ("point", "79.0f64"),
    "shape": ("shape", "39.5f64"),
    "shapes": ("[]shape", "[34.0f64, 7.0f64, 39.5f64]"),
    "points": ("[]point", "[79.0f64, 84.0f64]"),
    "tally": ("counter.t", "216i64"),
}

DATA = """
[-128i8, 127] [[1u16, 2], [3, 65535]] -9223372036854775808i64 18446744073709551615u64
[0.1f16, 65504] [0.1f32, f32.inf, -0.0, f32.nan] 1e-300 [true, false] empty([2][0]i32)
"""

CLIENT = """
#include "stored.h"

int main(void) {
  static char bytes[1000];
  int64_t total = 0;
  struct futhark_context* context = futhark_context_new(futhark_context_config_new());
  fread(bytes, 1, sizeof bytes, stdin);
  futhark_entry_of_tally(context, &total, futhark_restore_opaque_counter_t(context, bytes));
  printf("%d\\n", (int)total);
}
"""


class StoredFiles(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(STORED, self.folder, dirs_exist_ok=True)

    def test_servers_restore_opaque_values(self) -> None:
        for backend in ("multicore", "opencl"):
            self.raido(backend, "--server", "stored.fut")
            for name, (its_type, expected) in OPAQUE.items():
                with self.subTest(backend=backend, name=name):
                    script = f'of_{name} ($restore "{its_type}" "{name}.opaque")'
                    self.assertEqual(self.raido("script", "stored", script), expected + "\n")

    def test_servers_refuse_a_tag_that_names_no_variant(self) -> None:
        stored = bytearray((self.folder / "shapes.opaque").read_bytes())
        first_tag = 15
        stored[first_tag] = 3
        self.write("damaged.opaque", bytes(stored))
        script = 'of_shapes ($restore "[]shape" "damaged.opaque")'
        for backend in ("multicore", "opencl"):
            with self.subTest(backend):
                self.raido(backend, "--server", "stored.fut")
                printed = self.raido("script", "stored", script, status=1)
                self.assertIn("not a stored value of type []shape", printed)

    def test_a_library_restores_an_opaque_value(self) -> None:
        self.raido("c", "--library", "stored.fut")
        self.write("client.c", CLIENT)
        self.program("cc", "client.c", "stored.c", "-lm", "-pthread")
        stored = (self.folder / "tally.opaque").read_bytes()
        self.assertEqual(self.program("./a.out", stdin=stored), "216\n")

    def test_a_tuning_file_sets_its_parameters(self) -> None:
        self.raido("opencl", "stored.fut")
        tuned = ["./stored", "--tuning=stored.fut.tuning"]
        self.assertEqual(self.program(*tuned, "-e", "setting"), "42i64\n")
        printed = self.program(*tuned, "-L", "-e", "normalise", stdin="[[1, 3], [2, 2]]")
        self.assertIn("[[0.25f32, 0.75f32], [0.5f32, 0.5f32]]", printed)
        self.assertIn("suff_outer_par_0 <= 2: true", printed)

    def test_thresholds_after_a_filter_keep_their_names(self) -> None:
        self.write(
            "p.fut",
            "def main (a: [][]f32) (b: [][]f32) =\n"
            "  (filter (\\row -> f32.sum row > 1) a, map (\\row -> map (/ f32.sum row) row) b)",
        )
        names = re.findall(r"suff_\w+", self.raido("dev", "--backend=opencl", "p.fut"))
        self.assertEqual(
            [name for name in names if "rerun" not in name],
            ["suff_outer_par_0", "suff_intra_par_0", "suff_outer_par_1"],
        )

    def test_benchmark_results_are_compared_and_profiled(self) -> None:
        self.assertRegex(self.raido("benchcmp", "bench.json", "bench.json"), r"long.* 1\.00x")
        self.raido("profile", "bench.json")
        summary = (self.folder / "bench.prof" / "stored.fut_normalise-long.summary").read_text()
        self.assertIn("655360 bytes", summary)
        self.assertRegex(summary, r"19\.0 +1  array operation at stored\.fut:38:35\n")

    def test_data_is_read_in_each_format(self) -> None:
        expected = self.run_bytes(RAIDO, "dataset", "-b", stdin=DATA)
        for name in ("data.txt", "data.bin", "data.npy"):
            with self.subTest(name):
                stored = (self.folder / name).read_bytes()
                self.assertEqual(self.run_bytes(RAIDO, "dataset", "-b", stdin=stored), expected)
