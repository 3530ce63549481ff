"""`/raido/segmented`, `/raido/sparse` and `/raido/stats` against NumPy and SciPy."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from standard import LibraryTest, load, sizes


class Ragged(LibraryTest):
    @classmethod
    def setUpClass(cls):
        cls.program = load("ragged")

    def test_segments(self):
        for count in sizes([0, 1, 60], [20000]):
            lengths = self.random.integers(0, 6, count)
            digits = self.random.integers(0, 10, lengths.sum())
            rows = ["".join(map(str, row)) for row in np.split(digits, lengths.cumsum())[:-1]]
            totals, running = self.program.folded(lengths, digits)
            assert_array_equal(totals, [int(row or 0) for row in rows])
            assert_array_equal(
                running, [int(row[: i + 1]) for row in rows for i in range(len(row))]
            )
            places, repeated = self.program.expanded(lengths, -lengths)
            assert_array_equal(places, [i for row in rows for i in range(len(row))])
            assert_array_equal(repeated, np.repeat(-lengths, lengths))

    def test_wrong_lengths(self):
        self.assert_fails("do not add up", self.program.folded, [1, 2], [1, 2])
        self.assert_fails("negative", self.program.folded, [3, -1], [1, 2])
        self.assert_fails("negative", self.program.expanded, [2**62] * 4, [1] * 4)

    def test_groups(self):
        for count in (0, 90):
            keys = self.random.integers(-5, 5, count)
            expected = (*np.unique(keys, return_counts=True), np.argsort(keys, kind="stable"))
            for entry in (self.program.grouped, self.program.grouped_by):
                for got, wanted in zip(entry(keys, np.arange(count)), expected, strict=True):
                    assert_array_equal(got, wanted)

    def test_sparse_matrices(self):
        for n, m, count in sizes([(3, 1, 0), (9, 16, 70)], [(500, 3000, 20000)]):
            rows, columns = self.random.integers(0, n, count), self.random.integers(0, m, count)
            values, dense = self.random.random(count), self.random.random((m, 19))
            expected = sparse.csr_array((values, (rows, columns)), (n, m))
            fields = self.program.compressed(n, m, rows, columns, values)
            assert_array_equal(fields[0], expected.indptr)
            assert_array_equal(fields[1], expected.indices)
            self.assert_close(fields[2], expected.data)
            vector, matrix, square = self.program.products(n, *fields, dense)
            self.assert_close(vector, expected @ dense[:, 0])
            self.assert_close(matrix, expected @ dense)
            self.assert_close(square, (expected @ expected.T).toarray())

    def test_wrong_sparse_matrices(self):
        self.assert_fails("outside", self.program.compressed, 2, 2, [0], [2], [1.0])
        self.assert_fails("outside", self.program.products, 1, [0, 1], [1], [1.0], [[1.0]])
        self.assert_fails("columns", self.program.compressed, 2, 3 << 32, [1], [1 << 32], [1.0])
        self.assert_fails("columns", self.program.compressed, 2, -2, *[np.zeros(0, int)] * 2, [])
        self.assert_fails("ascending", self.program.products, 2, [0, 2, 1], [0], [1.0], [[1.0]])

    def test_the_derivative_of_a_sparse_product(self):
        dense = self.random.random((6, 9)).round()
        xs, change = self.random.random(9), self.random.random(6)
        self.assert_close(self.program.matvec_slope(dense, xs, change), change @ dense)

    def test_moments_survive_an_offset(self):
        for count in sizes([2, 3000], [20_000_000]):
            xs = 1e4 + self.random.standard_normal(count, np.float32)
            ys = xs + self.random.standard_normal(count, np.float32)
            wide = np.cov(xs.astype(float), ys.astype(float))
            correlation = wide[0, 1] / np.sqrt(wide[0, 0] * wide[1, 1])
            expected = [xs.mean(dtype=float), wide[0, 0], wide[0, 1], correlation]
            assert_allclose(self.program.moments(xs, ys), expected, rtol=1e-5)
        self.assertTrue(np.isnan(self.program.moments([1.0], [1.0])[1:]).all())

    def test_the_ends_of_the_range(self):
        assert_allclose(self.program.moments([3e38, -3e38, -3e38], [1.0, 2, 4])[0], -1e38, 1e-6)
        assert_allclose(self.program.moments([1e-25, 2e-25, 4e-25], [1.0, 2, 4])[3], 1, 1e-6)
        assert_array_equal(self.program.quantiles([0.5], [-1.5e308, 1.5e308]), [0])
        for _ in range(20):
            xs = self.random.random(5, np.float32)
            self.assertLessEqual(self.program.moments(xs, 3 * xs)[3], 1)

    def test_covariances(self):
        variables = self.random.random((7, 40))
        self.assert_close(self.program.covariances(variables), np.cov(variables))

    def test_quantiles(self):
        fractions = np.linspace(0, 1, 21)
        for count in (1, 2, 41):
            numbers = self.random.random(count)
            self.assert_close(
                self.program.quantiles(fractions, numbers), np.quantile(numbers, fractions)
            )
        assert_array_equal(self.program.quantiles([0.0, 0.5], [1, np.inf]), [1, np.inf])
        assert_array_equal(self.program.quantiles([0.0], [1, np.nan]), [np.nan])
        assert_array_equal(self.program.quantiles([0.0], np.zeros(0)), [np.nan])
        self.assert_fails("from 0 to 1", self.program.quantiles, [50.0], [1.0])
