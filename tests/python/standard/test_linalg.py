"""`/raido/linalg` against NumPy and SciPy."""

import numpy as np
from numpy.testing import assert_array_equal
from scipy import linalg

from standard import LibraryTest, load, sizes

SIZES = sizes([1, 5, 50], [2, 16, 32, 33, 96, 211])


class Linalg(LibraryTest):
    @classmethod
    def setUpClass(cls):
        cls.program = load("linalg")

    def system(self, n):
        return self.random.standard_normal((n, n)), self.random.standard_normal(n)

    def test_elimination(self):
        for n in SIZES:
            with self.subTest(n=n):
                a, b = self.system(n)
                factors, order, sign, is_singular = self.program.factors(a)
                self.assert_close(factors, linalg.lu_factor(a)[0])
                self.assert_close((np.tril(factors, -1) + np.eye(n)) @ np.triu(factors), a[order])
                self.assertEqual((sign, is_singular), (np.linalg.det(np.eye(n)[order]), False))
                self.assert_close(self.program.solved(a, b), linalg.solve(a, b))
                self.assert_close(self.program.inverted(a), linalg.inv(a))
                determinant, logarithmic = self.program.determinants(a)
                self.assert_close(determinant, linalg.det(a))
                self.assert_close(logarithmic, np.linalg.slogdet(a))

    def test_batches(self):
        for count, n in sizes([(0, 3), (3, 0), (21, 4)], [(1000, 8), (19, 40)]):
            a, b = (
                self.random.standard_normal((count, n, n)),
                self.random.standard_normal((count, n)),
            )
            self.assert_close(
                self.program.batch(a, b), np.linalg.solve(a, b[..., None])[..., 0], 1e-9
            )

    def test_singular_matrices(self):
        repeated = self.system(40)[0][[0, *range(39)]]
        for a in (np.zeros((2, 2)), np.arange(1.0, 10).reshape(3, 3), repeated):
            b = np.ones(len(a))
            self.assert_fails("singular", self.program.solved, a, b)
            self.assert_fails("singular", self.program.inverted, a)
            self.assert_fails("singular", self.program.fit, a, b)
            self.assert_fails("singular", self.program.batch, [np.eye(len(a)), a] * 10, [b] * 20)
        self.assertEqual(self.program.determinants(np.ones((3, 3)))[0], 0)
        self.assert_fails("singular", self.program.triangles, [[0.0]], [1.0])
        self.assert_fails("positive definite", self.program.root, [[1.0, 2], [2, 1]], [1.0, 1])
        self.assert_fails("as many rows", self.program.fit, [[1.0, 2]], [1.0])

    def test_rounding_does_not_hide_singularity(self):
        for n in sizes([3], [8, 20, 60]):
            for _ in range(5):
                thin = self.random.integers(-5, 6, (n, n - 1)).astype(float)
                a, b = thin @ self.random.integers(-2, 3, (n - 1, n)), np.ones(n)
                self.assert_fails("singular", self.program.solved, a, b)
                self.assert_fails("singular", self.program.fit, a, b)
                self.assert_fails("singular", self.program.root, thin @ thin.T, b)

    def test_many_singular_matrices_have_no_cholesky_factor(self):
        for n, count in sizes([(4, 3)], [(8, 200), (20, 2000)]):
            for thin in self.random.integers(-5, 6, (count, n, n - 1)).astype(float):
                self.assert_fails("singular", self.program.root, thin @ thin.T, np.ones(n))

    def test_poor_conditioning_is_not_singularity(self):
        a = linalg.hilbert(9)
        b = a.sum(axis=1)
        self.assert_close(self.program.solved(a, b), np.ones(9), 1e-3)
        self.assert_close(self.program.fit(a, b), np.ones(9), 1e-3)
        self.assert_close(self.program.root(a, b)[1], np.ones(9), 1e-3)

    def test_poor_scaling_is_not_singularity(self):
        rows = np.array([[1, 1], [1e-200, 2e-200]])
        self.assert_close(self.program.solved(rows, rows.sum(axis=1)), [1, 1])
        a, b = np.diag([1, 1e-200]), np.array([1, 1e-200])
        assert_array_equal(self.program.solved(a, b), [1, 1])
        assert_array_equal(self.program.fit(a, b), [1, 1])

    def test_positive_definite_matrices(self):
        for n in SIZES:
            with self.subTest(n=n):
                a, b = self.system(n)
                a = a @ a.T + n * np.eye(n)
                lower, solution = self.program.root(np.tril(a), b)
                self.assert_close(lower, linalg.cholesky(a, lower=True))
                self.assert_close(solution, linalg.solve(a, b))
                for got, is_lower in zip(self.program.triangles(a, b), (True, False), strict=True):
                    self.assert_close(got, linalg.solve_triangular(a, b, lower=is_lower))
                solution, converged = self.program.descended(a, 200, b)
                self.assert_close(solution, linalg.solve(a, b), 1e-10)
                self.assertTrue(converged)
                self.assertEqual(self.program.descended(a, 1, b)[1], n == 1)

    def test_reflections(self):
        for m, n in sizes(
            [(0, 0), (1, 1), (9, 4), (4, 9), (45, 40)], [(300, 70), (70, 130), (9000, 3)]
        ):
            with self.subTest(m=m, n=n):
                a, b = self.random.standard_normal((m, n)), self.random.standard_normal(m)
                if m >= n > 0:
                    self.assert_close(self.program.fit(a, b), linalg.lstsq(a, b)[0])
                a[:, n // 2 : n // 2 + 1] = 0
                q, r = self.program.orthogonal(a)
                self.assert_close(q @ r, a)
                self.assert_close(q.T @ q, np.eye(min(m, n)))
                assert_array_equal(r, np.triu(r))

    def test_eigenvalues(self):
        for n in sizes([0, 1, 2, 7], [30, 101]):
            general = self.system(n)[0]
            basis = np.linalg.qr(general)[0]
            repeated = basis * (np.arange(n) % 3) @ basis.T
            for a in (general + general.T, repeated, np.zeros((n, n)), 1e200 * repeated):
                with self.subTest(n=n):
                    values, vectors = self.program.spectrum(np.tril(a))
                    self.assert_close(values, np.linalg.eigvalsh(a))
                    self.assert_close(vectors * values @ vectors.T, a)
                    self.assert_close(vectors.T @ vectors, np.eye(n))

    def test_derivatives(self):
        program = load("linalg_slopes")
        with self.subTest("the determinant of a singular matrix"):
            forward, gradient = program.volume([[0.0, 1], [0, 4]], [[0.0, 0], [1, 0]])
            self.assertEqual((forward, gradient.tolist()), (-1, [[4, 0], [-1, 0]]))
        for n in sizes([4], [50]):
            (a, b), change = self.system(n), self.system(n)[0]
            a = a @ a.T + np.eye(n)
            cases = [
                (program.solved, [b], lambda a, b=b: linalg.solve(a, b).sum()),
                (program.fit, [b], lambda a, b=b: linalg.solve(a, b).sum()),
                (program.root, [], lambda a: linalg.cholesky(a, lower=True).sum()),
                (program.greatest, [], lambda a: np.linalg.eigvalsh(a)[-1]),
            ]
            for entry, more, function in cases:
                with self.subTest(entry.__name__, n=n):
                    expected = (function(a + 1e-6 * change) - function(a - 1e-6 * change)) / 2e-6
                    forward, gradient = entry(a, change, *more)
                    self.assert_close(forward, expected, 1e-5)
                    self.assert_close((gradient * change).sum(), expected, 1e-5)
