"""DLPack on CUDA, against the simulator, whose device memory is the host's."""

import ctypes
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import raido

SOURCE = """
entry doubled (matrix: [][]i32) = map (map (* 2)) matrix
entry bump (xs: *[]i32) = xs with [0] = xs[0] + 1
"""
CPU, CUDA = 1, 2

pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def device_type_in(capsule):
    """A DLManagedTensorVersioned has 32 bytes and the data pointer before it."""
    return ctypes.c_int32.from_address(pointer_in(capsule, b"dltensor_versioned") + 40)


class Relabelled:
    """Shares an array's memory through DLPack as if it were on another kind of device."""

    def __init__(self, array, actual, claimed):
        self.array, self.actual, self.claimed = array, actual, claimed

    def __dlpack_device__(self):
        return self.claimed, 0

    def __dlpack__(self, stream=None, **options):
        self.stream = stream
        capsule = self.array.__dlpack__(max_version=(1, 0))
        assert device_type_in(capsule).value == self.actual
        device_type_in(capsule).value = self.claimed
        return capsule


def as_cuda(array):
    return Relabelled(array, CPU, CUDA)


def memory_of(resident):
    return np.from_dlpack(Relabelled(resident, CUDA, CPU))


class Cuda(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = raido.compile(SOURCE, "cuda")

    def test_numpy_in_numpy_out(self):
        result = self.program.doubled(np.int32([[1, 2]]))
        assert_array_equal(result, np.int32([[2, 4]]), strict=True)

    def test_any_strides_come_in(self):
        matrix = np.arange(24, dtype=np.int32).reshape(4, 6)
        for view in (matrix, matrix[1:], matrix.T, matrix[::-2, 1:], matrix[:0], matrix[:, :1]):
            foreign = as_cuda(view)
            result = self.program.doubled(foreign)
            self.assertEqual((result.__dlpack_device__(), foreign.stream), ((CUDA, 0), 1))
            assert_array_equal(np.asarray(result), 2 * view, strict=True)

    def test_nothing_is_copied_in_or_out(self):
        xs = np.int32([1, 2])
        result = self.program.bump(raido.give(as_cuda(xs)))
        assert_array_equal(xs, [2, 2])
        self.assertTrue(np.shares_memory(memory_of(result), xs))

    def test_a_consumed_argument_is_copied(self):
        xs = np.int32([1, 2])
        assert_array_equal(np.asarray(self.program.bump(as_cuda(xs))), [2, 2])
        xs.flags.writeable = False
        assert_array_equal(np.asarray(self.program.bump(raido.give(as_cuda(xs)))), [2, 2])
        assert_array_equal(xs, [1, 2])

    def test_shared_memory_is_kept_and_not_overwritten(self):
        resident = self.program.bump.on_device([1, 2])
        shared = memory_of(resident)
        assert_array_equal(np.asarray(self.program.bump(raido.give(resident))), [3, 2])
        del resident
        self.program.bump([7, 7])
        assert_array_equal(shared, [2, 2])

    def test_another_back_end_takes_a_copy(self):
        result = raido.compile(SOURCE, "interpreter").bump(as_cuda(np.int32([1, 2])))
        assert_array_equal(np.asarray(result), [2, 2])

    def test_a_wrong_dtype_or_rank_is_refused(self):
        for array in (np.float32([1]), np.complex64([1]), np.int32([[1]])):
            with self.assertRaisesRegex(TypeError, "parameter `xs` of `bump`"):
                self.program.bump(as_cuda(array))

    def test_kernel_source(self):
        self.assertIn("RD_KERNEL", self.program.doubled.kernel_source())
