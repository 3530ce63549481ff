"""`/raido/sort` against NumPy."""

import numpy as np
from numpy.testing import assert_array_equal

import raido
from standard import IS_QUICK, LibraryTest, load, sizes

ENTRIES = {"i8s": "i1", "u16s": "u2", "i32s": "i4", "u32s": "u4", "i64s": "i8", "u64s": "u8"}
ENTRIES |= {"f16s": "f2", "f32s": "f4", "f64s": "f8"}


class Sort(LibraryTest):
    @classmethod
    def setUpClass(cls):
        cls.program = load("sort")

    def patterns(self, dtype, count):
        """Any bits, which for floats include NaNs of both signs; then regular orders."""
        bits = np.frombuffer(self.random.bytes(count * np.dtype(dtype).itemsize), dtype)
        yield bits
        yield bits[self.random.integers(0, min(count, 3), count)] if count else bits
        if IS_QUICK:
            yield np.sort(bits)
            yield np.sort(bits)[::-1].copy()
            yield (np.arange(count) % 100).astype(dtype)
            # Neighbours that differ only in their last bits, far from one other number.
            close = np.repeat(bits[:1], count).view(f"u{bits.itemsize}")
            close[1:] = self.random.integers(0, 200, max(count - 1, 0))
            yield close.view(dtype)

    def check_numbers(self, entry, numbers):
        values, order = entry(numbers)
        assert_array_equal(order, np.argsort(numbers, kind="stable"))
        assert_array_equal(values, numbers[order])

    def test_numbers(self):
        for name, dtype in ENTRIES.items():
            for count in sizes([0, 1, 70], [2, 17, 33, 64, 65, 129, 300, 5000, 70001]):
                for numbers in self.patterns(dtype, count):
                    with self.subTest(name, count=count):
                        self.check_numbers(self.program[name], numbers)

    def test_special_floats(self):
        numbers = np.array([0.0, -np.nan, -0.0, np.inf, np.nan, 0.0, -np.inf, 5e-324, -1])
        for name in ("f16s", "f32s", "f64s"):
            self.check_numbers(self.program[name], numbers.astype(ENTRIES[name]))

    def test_any_number_of_threads(self):
        for threads in (1, 3, 7):
            program = load("sort", backend="multicore", threads=threads)
            for name in ("i32s", "f64s"):
                for numbers in self.patterns(ENTRIES[name], 100003):
                    self.check_numbers(program[name], numbers)

    def test_inside_a_map(self):
        for shape in sizes([(5, 9)], [(300, 200), (40000, 1)]):
            matrix = self.random.random(shape, np.float32)
            assert_array_equal(self.program.columns(matrix), np.sort(matrix.T))

    def test_comparisons(self):
        for count in sizes([0, 1, 15, 16, 100], [17, 32, 33, 1000, 50001]):
            numbers = self.random.integers(0, 50, count).astype(float)
            assert_array_equal(self.program.compared(numbers), np.argsort(numbers, kind="stable"))
        rows = self.random.integers(0, 9, (70, 3), np.int32)
        assert_array_equal(self.program.rows_by_head(rows), sorted(rows, key=lambda row: row[0]))

    def test_a_comparison_that_is_no_order_loses_nothing(self):
        numbers = np.where(self.random.random(500) < 0.2, np.nan, self.random.random(500))
        try:
            assert_array_equal(np.sort(self.program.compared(numbers)), np.arange(500))
        except raido.Error as error:
            self.assertIn("not a total order", str(error))

    def test_selection(self):
        for count in sizes([1, 40], [30000]):
            numbers = self.random.integers(0, 20, count).astype(float)
            for k in (0, count // 3, count - 1):
                self.assertEqual(self.program.selected(k, numbers), np.sort(numbers)[k])
            for k in (0, count // 3, count):
                expected = np.argsort(-numbers, kind="stable")[:k]
                assert_array_equal(self.program.top(k, numbers), expected)
        self.assert_fails("no element of that rank", self.program.selected, 2, [1.0, 2.0])
        self.assert_fails("top k", self.program.top, 3, [1.0, 2.0])

    def test_merging_is_stable(self):
        for counts in ((0, 0), (0, 5), (40, 0), (37, 90)):
            xs, ys = (np.sort(self.random.integers(0, 99, each, np.int32)) for each in counts)
            expected = sorted([*xs, *ys], key=lambda x: x // 10)
            assert_array_equal(self.program.merged(xs, ys), expected)

    def test_searching(self):
        numbers = np.append(self.random.integers(0, 30, 60), [np.nan, np.nan])
        ordered, sought = np.sort(numbers), np.append(np.arange(-1.0, 32), np.nan)
        for got, side in zip(self.program.bounds(ordered, sought), ("left", "right"), strict=True):
            assert_array_equal(got, np.searchsorted(ordered, sought, side))
        assert_array_equal(self.program.unique(numbers), np.unique(numbers))

    def test_derivatives(self):
        numbers, change = self.random.random((2, 50))
        forward, backward = self.program.slopes(numbers, change)
        assert_array_equal(forward, change[np.argsort(numbers)])
        assert_array_equal(backward[np.argsort(numbers)], change)
