"""What the standard library's tests share. `RAIDO_BACKEND` names the back end that they run on."""

import os
import unittest
from pathlib import Path

import numpy as np

import raido

BACKEND = os.environ.get("RAIDO_BACKEND", "multicore")
# The GPU back ends run on a processor here, and slowly.
IS_QUICK = BACKEND in ("c", "multicore")


def load(name, **options):
    return raido.load(Path(__file__).with_name(f"{name}.fut"), **{"backend": BACKEND, **options})


def sizes(small, large):
    return small + large if IS_QUICK else small


class LibraryTest(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(7)

    def assert_close(self, got, expected, tolerance=1e-11):
        """Relative to the largest element, since small ones come from cancellation."""
        self.assertEqual(np.shape(got), np.shape(expected))
        scale = np.abs(expected).max(initial=0)
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * scale)

    def assert_fails(self, message, function, *arguments):
        with self.assertRaisesRegex(raido.Error, message):
            function(*arguments)
