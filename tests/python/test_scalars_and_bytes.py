"""Zero-dimensional arrays as scalars, and bytes as arrays."""

import array
import tracemalloc
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import raido
from support import records


class Tensor:
    """Has `item`, as the arrays of PyTorch, JAX and CuPy do."""

    def __init__(self, value, requires_grad=False):
        held = np.asarray(value)
        self.shape, self.dtype, self.item = held.shape, held.dtype, held.item
        self.requires_grad = requires_grad


class OnlyDLPack:
    def __init__(self, value):
        self.__dlpack__ = np.asarray(value).__dlpack__
        self.__dlpack_device__ = np.asarray(value).__dlpack_device__


class Lazy:
    """Has only `shape` and `__array__`, as Dask's arrays do."""

    def __init__(self, value):
        self.shape, self.value = np.shape(value), value

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.value)


LIBRARIES = (Tensor, OnlyDLPack, Lazy, np.array)


class Scalars(unittest.TestCase):
    def test_an_array_without_axes_is_a_scalar(self):
        for make in LIBRARIES:
            with self.subTest(make):
                self.assertEqual(
                    records().scalars(make(-3), make(0.5), make(True)), (-3, 0.5, True)
                )
                self.assertEqual(records().norm({"x": make(1), "y": make(np.float16(2))}), 3)

    def test_it_follows_the_rules_for_scalars(self):
        for make in LIBRARIES:
            for arguments, error, parameter in [
                ((make(1.0), 0, True), TypeError, "a"),
                ((make(True), 0, True), TypeError, "a"),
                ((make([1]), 0, True), TypeError, "a"),
                ((make(128), 0, True), OverflowError, "a"),
                ((0, make(1e39), True), OverflowError, "b"),
                ((0, make(1j), True), TypeError, "b"),
                ((0, 0, make(1)), TypeError, "c"),
            ]:
                with self.subTest(make), self.assertRaisesRegex(error, f"`{parameter}` of"):
                    records().scalars(*arguments)

    def test_no_gradient_mask_or_unit_of_time_is_lost(self):
        with self.assertRaisesRegex(TypeError, "`a`"):
            records().scalars(Tensor(np.datetime64(1, "ns")), 0, True)
        with self.assertRaisesRegex(TypeError, "`b` .* requires a gradient"):
            records().scalars(0, Tensor(1.0, requires_grad=True), True)
        with self.assertRaisesRegex(TypeError, "`b`"):
            records().scalars(0, np.ma.array(1.0, mask=True), True)


class Bytes(unittest.TestCase):
    def test_each_kind_is_an_array_of_u8(self):
        data = b"a\xff\0\0"
        for value in (data, bytearray(data), memoryview(data), memoryview(data).cast("c")):
            assert_array_equal(records().octets(value), np.uint8([97, 255, 0, 0]), strict=True)
        self.assertEqual(bytes(records().octets(memoryview(data)[::-2])), b"\0\xff")
        self.assertEqual(records().octets(b"").shape, (0,))
        assert_array_equal(records().lines([b"a\0", b"b\0"]), [[97, 0], [98, 0]])

    def test_a_view_of_other_numbers_keeps_their_type(self):
        assert_array_equal(records().floats(memoryview(array.array("d", [1.5]))), [1.5])

    def test_they_are_not_copied(self):
        data, program = bytes(1 << 20), raido.compile("entry n (xs: []u8) = length xs", "c")
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        for value in (data, memoryview(data)):
            self.assertEqual(program.n(value), len(data))
        self.assertLess(tracemalloc.get_traced_memory()[1], len(data) // 2)

    def test_only_a_bytearray_that_is_given_up_is_overwritten(self):
        program = raido.compile("entry up (xs: *[]u8) = xs with [0] = xs[0] - 32", "c")
        frozen, buffer = bytes([97, 98]), bytearray(b"ab")
        for value in (frozen, raido.give(frozen), buffer):
            self.assertEqual(bytes(program.up(value)), b"Ab")
        self.assertEqual((list(frozen), buffer), ([97, 98], b"ab"))
        self.assertTrue(np.shares_memory(program.up(raido.give(buffer)), np.asarray(buffer)))

    def test_refusals(self):
        with self.assertRaisesRegex(TypeError, "`xs` .* int64, not rank 1 and dtype uint8"):
            records().ints(b"12345678")
        with self.assertRaisesRegex(TypeError, "`xs` .* not str"):
            records().octets("text")
        with self.assertRaisesRegex(ValueError, "`xs` of `lines`"):
            records().lines([b"a", b"bc"])
