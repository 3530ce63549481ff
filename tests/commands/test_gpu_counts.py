"""What programs ask of a GPU, as the simulator counts it. These are counts, and never timings."""

import json
from collections import Counter

from .support import RAIDO, CommandTest

HISTOGRAM = """
def main (bins: i64) (keys: []u32) =
  i32.sum (hist (+) 0 bins (map (\\key -> i64.u32 key % bins) keys) (map (const 1) keys))
"""


class CountingTest(CommandTest):
    def build(self, source: str) -> None:
        self.write("p.fut", source)
        self.environment.update(CFLAGS="-O0", SIMULATED_COUNTS=str(self.folder / "counts"))
        self.raido("cuda", "p.fut")
        self.use_gpu_simulator()

    def count(self, *values: str) -> Counter[str]:
        """The host's counts and the kernels', added up. `self.printed` gets the result."""
        data = self.run_bytes(RAIDO, "dataset", "-b", *(f"-g{each}" for each in values))
        (self.folder / "counts").unlink(missing_ok=True)
        self.printed = self.program("./p", "--cache-file=kernels", stdin=data)
        report = json.loads((self.folder / "counts").read_text())
        return sum(map(Counter, report["kernels"].values()), Counter(report["host"]))


class Memory(CountingTest):
    def test_a_stride_wastes_most_of_each_sector(self) -> None:
        self.build("def main (k: i64) (xs: []f32) = f32.sum (tabulate 4096 (\\i -> xs[i * k]))")
        dense, strided = self.count("1i64", "[32768]f32"), self.count("8i64", "[32768]f32")
        self.assertAlmostEqual(dense["traffic"], 4096 * 4 / 32, delta=20)
        self.assertAlmostEqual(strided["traffic"], 4096, delta=20)
        self.assertAlmostEqual(strided["least_traffic"], dense["least_traffic"], delta=2)
        self.assertGreater(strided["transactions"], 7 * strided["least_transactions"])

    def test_a_transpose_has_no_waste_and_no_bank_conflicts(self) -> None:
        self.build("def main (xs: [][]f32) = copy (transpose xs)")
        counts = self.count("[128][128]f32")
        self.assertEqual(counts["transactions"], counts["least_transactions"])
        self.assertEqual(counts["bank_conflicts"], 0)

    def test_a_few_large_rows_fit_a_small_device(self) -> None:
        self.build("""
        def main (width: i64) (seeds: []i64) =
          #[sequential_inner] map (\\seed ->
            let row = loop row = replicate width 1 for i < 9 do row with [(seed * i) % width] = 0i64
            in i64.sum row > width - 10) seeds
        """)
        del self.environment["SIMULATED_COUNTS"]
        self.environment["SIMULATED_MEMORY"] = "16"
        seeds = str(list(range(40)))
        self.assertEqual(
            self.program("./p", stdin=f"100000 {seeds}"), f"[{', '.join(['true'] * 40)}]\n"
        )


class Histograms(CountingTest):
    def test_a_large_one_takes_passes_through_shared_memory(self) -> None:
        self.build(HISTOGRAM)
        counts = self.count("20000i64", "[400000]u32")
        self.assertEqual(self.printed, "400000i32\n")
        self.assertEqual(counts["shared_atomics"], 400000)
        self.assertLess(counts["global_atomics"], 100000)
        self.assertGreater(counts["bank_conflicts"], 0)

    def test_a_sparse_one_goes_straight_to_its_bins(self) -> None:
        self.build(HISTOGRAM)
        counts = self.count("20000i64", "[1000]u32")
        self.assertEqual((counts["shared_atomics"], counts["global_atomics"]), (0, 1000))

    def takes_locks(self, source: str) -> bool:
        self.write("p.fut", source)
        return "#try_lock" in self.raido("dev", "--backend=cuda", "-a", "outline", "p.fut")

    def test_narrow_elements_take_no_locks(self) -> None:
        for element in ("u8", "i16", "f16"):
            self.assertFalse(
                self.takes_locks(f"def main is (xs: []{element}) = hist (*) 1 9 is xs")
            )
        self.assertTrue(
            self.takes_locks("""
            def times (a: i8, b: i8) (c, d) = (a * c, b * c + d * a)
            def main is xs = hist times (1, 0) 9 is xs
            """)
        )


class Waits(CountingTest):
    def test_a_loop_of_small_launches_is_replayed_as_graphs(self) -> None:
        self.build("""
        def main (trips: i64) (n: i64) =
          i64.sum (loop xs = iota n for trip < trips do map (+ trip) (rotate 1 xs))
        """)
        counts = self.count("400i64", "100i64")
        self.assertEqual(self.printed, f"{4950 + 100 * 399 * 200}i64\n")
        self.assertGreater(counts["launches"], 400)
        self.assertLess(counts["single_launches"] + counts["graphs"], 100)
        self.assertEqual(counts["waits"], 1)

    def test_a_loop_waits_once_for_each_test_of_its_condition(self) -> None:
        self.build("def main (n: i64) = loop xs = iota n while i64.sum xs > 0 do map (/ 2) xs")
        self.assertEqual(self.count("1024i64")["waits"], 11)

    def test_segments_that_do_not_change_are_measured_once(self) -> None:
        self.build("""
        def main [n] (trips: i32) (lengths: [n]u8) =
          loop xs = replicate n 1i64 for _trip < trips do
            map (\\length -> i64.sum (tabulate (i64.u8 length) (\\j -> xs[j % n]))) lengths
        """)
        self.assertEqual(self.count("9i32", "[50]u8")["waits"], 2)

    def test_a_result_is_read_after_the_last_launch(self) -> None:
        self.build("""
        def main [n] (xs: [n]i32) (ys: []i32) =
          (i32.sum xs, (#[opaque] scan (+) 0 xs)[n / 2], scan (+) 0 ys)
        """)
        self.assertEqual(self.count("[50]i32", "[50]i32")["waits"], 1)

    def test_neighbouring_elements_are_set_aside_in_one_launch(self) -> None:
        self.build("""
        def main (xs: []i32) (ys: []i32) =
          let sums = #[opaque] scan (+) 0 xs in (sums[1], sums[3], sums[5], scan (+) 0 ys)
        """)
        counts = self.count("[50]i32", "[50]i32")
        self.assertEqual((counts["launches"], counts["waits"]), (3, 1))

    def test_the_constants_are_read_together(self) -> None:
        self.build("""
        def squares = i64.sum (tabulate 1000 (\\i -> i * i))
        def cubes = i64.sum (tabulate 2000 (\\i -> i * i * i))
        def table = scan (+) 0 (iota 3000)
        def main (n: i64) = tabulate n (\\i -> table[i] + squares + cubes)
        """)
        self.assertEqual(self.count("10i64")["waits"], 2)

    def test_a_filter_needs_no_wait_of_its_own(self) -> None:
        for reader in [
            "i32.sum kept / i32.i64 (length kept)",
            "(i32.maximum kept, hist (+) 0 9 (map (\\x -> i64.i32 x % 9) kept) kept)",
            "scatter xs (map (\\x -> i64.i32 x % 9) kept) (map (const 0) kept)",
            "(kept, map (* 3) kept)",
            "filter (\\x -> x % 3 == 0) kept",
        ]:
            with self.subTest(reader):
                self.build(f"def main (xs: *[]i32) = let kept = filter (> 0) xs in {reader}")
                self.assertEqual(self.count("[500]i32")["waits"], 1)

    def test_a_triangle_is_measured_by_the_host(self) -> None:
        self.build("""
        def main [n] (xs: [n]i64) =
          loop xs for _trip < 5 do tabulate n (\\i -> i64.sum xs[i + 1:])
        """)
        self.assertEqual(self.count("[50]i64")["waits"], 1)

    def test_the_derivative_of_minima_needs_no_wait_of_its_own(self) -> None:
        self.build("""
        def distance p q = f32.sum (map2 (\\x y -> (x - y) * (x - y)) p q)
        def main [d] (points: [][d]f32) (centres: [][d]f32) =
          vjp (\\qs -> f32.sum (map (\\p -> f32.minimum (map (distance p) qs)) points)) centres 1
        """)
        self.assertEqual(self.count("[50][20]f32", "[7][20]f32")["waits"], 1)

    def test_rows_that_are_only_filled_stay_in_their_threads(self) -> None:
        self.build("""
        def main [n] (trips: i32) (rows: [][n]i32) =
          map (\\row -> loop row for _trip < trips do
                         loop next = replicate n 0 for i in 1..<n do
                           next with [i] = next[i - 1] + row[i]) rows
        """)
        self.assertEqual(self.count("5i32", "[4][200]i32")["waits"], 1)
