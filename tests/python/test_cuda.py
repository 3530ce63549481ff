"""DLPack on CUDA and HIP, against the simulator, whose device memory is the host's."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import raido

SOURCE = """
entry doubled (matrix: [][]i32) = map (map (* 2)) matrix
entry bump (xs: *[]i32) = xs with [0] = xs[0] + 1
"""
CPU, CUDA, ROCM = 1, 2, 10
SIMULATOR = Path(os.environ["RAIDO_BUILD"]) / "tests" / "gpu_simulator"
driver = ctypes.CDLL("libcuda.so.1")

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


def handle(function, *arguments):
    """What a function of the driver's gives through its first parameter."""
    made = ctypes.c_void_p()
    assert function(ctypes.byref(made), *arguments) == 0
    return made


def memory_of(resident):
    return np.from_dlpack(Relabelled(resident, CUDA, CPU))


class Hip(unittest.TestCase):
    def test_arrays_come_in_and_go_out_on_the_device(self):
        program = raido.compile(SOURCE, "hip")
        matrix = np.arange(6, dtype=np.int32).reshape(2, 3)
        foreign = Relabelled(matrix.T, CPU, ROCM)
        result = program.doubled(foreign)
        self.assertEqual((result.__dlpack_device__(), foreign.stream), ((ROCM, 0), 0))
        assert_array_equal(np.from_dlpack(Relabelled(result, ROCM, CPU)), 2 * matrix.T)

    def test_the_second_device(self):
        assert_array_equal(raido.compile(SOURCE, "hip", device=1).bump([1, 2]), [2, 2])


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

    def test_shared_memory_outlasts_the_borrowers_streams(self):
        self.assertEqual(driver.cuCtxPushCurrent_v2(handle(driver.cuDevicePrimaryCtxRetain, 0)), 0)
        self.addCleanup(handle, driver.cuCtxPopCurrent_v2)
        shared = memory_of(self.program.doubled.on_device([[1, 2]]))
        copy = np.zeros_like(shared)
        status = driver.cuMemcpyDtoDAsync_v2(
            ctypes.c_void_p(copy.ctypes.data),
            ctypes.c_void_p(shared.ctypes.data),
            ctypes.c_size_t(shared.nbytes),
            handle(driver.cuStreamCreate, 1),
        )
        del shared
        self.program.doubled([[7, 7]])
        self.assertEqual((status, driver.cuCtxSynchronize()), (0, 0))
        assert_array_equal(copy, [[2, 4]])

    def test_the_threads_context_is_left_alone(self):
        def compute():
            program = raido.compile(SOURCE, "cuda")
            assert_array_equal(
                np.asarray(program.bump(raido.to_device(np.int32([1]), "cuda"))), [2]
            )
            return handle(driver.cuCtxGetCurrent).value

        self.assertIsNone(compute())
        own = handle(driver.cuCtxCreate_v2, 0, 0)
        self.addCleanup(handle, driver.cuCtxPopCurrent_v2)
        self.assertEqual(compute(), own.value)

    def test_another_back_end_takes_a_copy(self):
        result = raido.compile(SOURCE, "interpreter").bump(as_cuda(np.int32([1, 2])))
        assert_array_equal(np.asarray(result), [2, 2])

    def test_a_wrong_dtype_or_rank_is_refused(self):
        for array in (np.float32([1]), np.complex64([1]), np.int32([[1]])):
            with self.assertRaisesRegex(TypeError, "parameter `xs` of `bump`"):
                self.program.bump(as_cuda(array))

    def test_kernel_source(self):
        self.assertIn("RD_KERNEL", self.program.doubled.kernel_source())


class OtherMachines(unittest.TestCase):
    def run_python(self, code, **settings):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"XDG_CACHE_HOME": cache, "CFLAGS": "-O0"} | settings
            command = [sys.executable, "-c", f"import numpy as np, raido\n{code}"]
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_nvrtc_from_pip_in_an_environment_that_is_not_active(self):
        with tempfile.TemporaryDirectory() as scratch:
            libraries = Path(scratch, "nvidia", "cuda_nvrtc", "lib")
            libraries.mkdir(parents=True)
            for name in ("libnvrtc.so.12", "libnvrtc-builtins.so.12.0"):
                shutil.copy(SIMULATOR / name, libraries)
            shutil.copy(SIMULATOR / "libcuda.so.1", scratch)
            Path(scratch, "libnvrtc.so").touch()  # This hides any that the machine has.
            code = f"import sys; sys.path.append({scratch!r})\n"
            code += f"print(raido.compile({SOURCE!r}, 'cuda').bump([1]))"
            self.assertEqual(self.run_python(code, LD_LIBRARY_PATH=scratch), "[2]\n")

    def test_idle_programs_make_room_for_an_array(self):
        code = """
for backend in ("cuda", "opencl"):
    program = raido.compile("def main n = last (opaque (iota n))", backend)
    program.main(400_000)
    print(len(raido.to_device(np.zeros(400_000), backend)))
"""
        faults = str(SIMULATOR / "libopencl_faults.so")
        printed = self.run_python(code, SIMULATED_MEMORY="5", LD_PRELOAD=faults)
        self.assertEqual(printed.split(), ["400000"] * 2)
