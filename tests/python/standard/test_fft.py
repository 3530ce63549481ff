"""`/raido/fft` against SciPy."""

import numpy as np
from scipy import fft

from standard import LibraryTest, load, sizes


def as_complex(pairs):
    return pairs[..., 0] + 1j * pairs[..., 1]


class Fft(LibraryTest):
    @classmethod
    def setUpClass(cls):
        cls.program = load("fft")

    def test_one_dimension(self):
        large = [*range(9, 70), 127, 1000, 2 * 61 * 67, 4096, 10007, 3**9, 2**17, 10**5]
        for count in sizes([1, 2, 3, 4, 5, 7, 8, 60, 67], large):
            with self.subTest(count=count):
                pairs = self.random.standard_normal((count, 2))
                for inverse, expected in ((False, fft.fft), (True, fft.ifft)):
                    got = as_complex(self.program.one(inverse, pairs))
                    self.assert_close(got, expected(as_complex(pairs)), 1e-14)
        self.assertEqual(self.program.one(False, np.zeros((0, 2))).shape, (0, 2))

    def test_more_dimensions(self):
        for shape in sizes([(1, 1), (6, 5)], [(40, 67), (3, 5000), (256, 100)]):
            pairs = self.random.standard_normal((*shape, 2))
            transforms = (fft.fft2, fft.ifft2, fft.fft, fft.ifft)
            for got, expected in zip(self.program.two(pairs), transforms, strict=True):
                self.assert_close(as_complex(got), expected(as_complex(pairs)))
        for shape in sizes([(2, 3, 4)], [(20, 17, 67)]):
            pairs = self.random.standard_normal((*shape, 2))
            for got, expected in zip(self.program.three(pairs), (fft.fftn, fft.ifftn), strict=True):
                self.assert_close(as_complex(got), expected(as_complex(pairs)))

    def test_inside_a_map(self):
        for shape in sizes([(6, 5)], [(40, 67)]):
            pairs = self.random.standard_normal((*shape, 2))
            self.assert_close(
                as_complex(load("fft_mapped").main(pairs)), fft.fft(as_complex(pairs))
            )

    def test_real_numbers(self):
        small = [(1,), (2,), (7,), (12,), (3, 4), (4, 5), (2, 3, 4), (3, 2, 5)]
        for shape in sizes(small, [(134,), (30000,), (50, 64), (9, 20, 33)]):
            with self.subTest(shape=shape):
                rank = ("one", "two", "three")[len(shape) - 1]
                numbers = self.random.standard_normal(shape)
                spectrum = self.program[f"real_{rank}"](numbers)
                self.assert_close(as_complex(spectrum), fft.rfftn(numbers))
                # No real numbers have this spectrum, so the same parts of it must be ignored.
                other = self.random.standard_normal(spectrum.shape)
                got = self.program[f"back_{rank}"](shape[-1], other)
                self.assert_close(got, fft.irfftn(as_complex(other), shape))
        self.assert_fails(r"n / 2 \+ 1", self.program.back_one, 8, np.zeros((4, 2)))

    def test_single_precision_and_derivatives(self):
        program = load("fft_single")
        for count in sizes([6], [67, 840, 2**16]):
            numbers, change = self.random.standard_normal((2, count), np.float32)
            weights = self.random.standard_normal((count, 2), np.float32)
            self.assert_close(as_complex(program.main(numbers)), fft.fft(numbers), 2e-6)
            forward, backward = program.slopes(numbers, change, weights)
            self.assert_close(as_complex(forward), fft.fft(change), 2e-6)
            self.assert_close(backward, fft.fft(as_complex(weights).conj()).real, 2e-6)
