"""`/raido/random` against its published vectors, its definitions and SciPy's distributions."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from standard import LibraryTest, load

# The known answers for Philox4x32-10 from D. E. Shaw Research's Random123: counter, key, result.
VECTORS = [
    "00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
    "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd",
    "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
]


class Random(LibraryTest):
    @classmethod
    def setUpClass(cls):
        cls.program = load("random")
        cls.interpreted = load("random", backend="interpreter")

    def test_published_vectors(self):
        for line in VECTORS:
            words = [int(word, 16) for word in line.split()]
            assert_array_equal(self.program.philox(words[4] | words[5] << 32, words[:4]), words[6:])

    def test_every_back_end_gives_the_same_bits(self):
        for name in ("singles", "doubles"):
            expected = self.interpreted[name](99, 3001)
            for got, wanted in zip(self.program[name](99, 40000), expected, strict=True):
                assert_array_equal(got[:3001], wanted)

    def test_variates_are_as_accurate_as_their_type(self):
        blocks = [self.interpreted.philox(5, [index, 0, 0, 0]) for index in range(2000)]
        words = np.array(blocks, np.uint64).view(np.uint64)
        for name, bits in (("singles", 23), ("doubles", 52)):
            first, second = (
                ((words[:, low] | words[:, low + 1] << 32) >> 64 - bits) / 2**bits for low in (0, 2)
            )
            half = 0.5 / 2**bits
            uniform, normal, exponential = self.program[name](5, 2000)
            assert_array_equal(uniform, first)
            assert_allclose(exponential, -np.log(first + half), rtol=8 * half)
            expected = np.sqrt(-2 * np.log(first + half)) * np.sin(np.pi * (0.5 - second - half))
            assert_allclose(normal, expected, rtol=12 * half)

    def test_distributions(self):
        for name in ("singles", "doubles"):
            samples = self.program[name](1, 50000)
            for sample, law in zip(samples, ("uniform", "norm", "expon"), strict=True):
                self.assertGreater(stats.kstest(sample, law).pvalue, 0.001, law)

    def test_integers(self):
        for least, greatest in ((-3, 2), (-128, 127)):
            values, counts = np.unique(
                self.program.bytes(2, least, greatest, 9000), return_counts=True
            )
            assert_array_equal(values, np.arange(least, greatest + 1))
            self.assertGreater(stats.chisquare(counts).pvalue, 0.001)
        for greatest in (3 << 62, 2**64 - 1):
            fractions = self.program.words(2, 0, greatest, 9000) / greatest
            self.assertGreater(stats.kstest(fractions, "uniform").pvalue, 0.001)
        self.assert_fails("empty range", self.program.bytes, 2, 1, 0, 5)

    def test_related_keys_give_unrelated_numbers(self):
        keys = [*self.program.family(0), *self.program.family(1)]
        correlations = np.corrcoef([self.program.doubles(key, 4000)[0] for key in keys])
        self.assertLess(np.abs(correlations - np.eye(len(keys))).max(), 0.07)

    def test_every_order_is_as_likely(self):
        orders, counts = np.unique(self.program.shuffles(3, 1200), axis=0, return_counts=True)
        assert_array_equal(np.sort(orders), [[0, 1, 2]] * 6)
        self.assertGreater(stats.chisquare(counts).pvalue, 0.001)
