"""Operators without a framework: their shapes, their memory, and CUDA on the simulator."""

import ctypes
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import raido
from raido._operators import ON_HOST, Action, named, operator_for

SOURCE = """
def levels (n: i64) = (loop (count, n) = (0i64, n) while n > 1 do (count + 1, n / 2)).0

#[noinline]
def doubled [n] (xs: [n]f32) : [n]f32 = map (* 2) xs

entry halves [n] (xs: [n]f32) = (take (n / 2) xs, replicate (levels n) [1i8, 2, 3])
entry called (xs: []f32) = doubled (doubled xs)
entry promised [n] (xs: [n]f32) = map (+ 1) (filter (> 0) xs) :> [n]f32
entry guarded (k: i32) (xs: []f32) = assert (xs[0] > 0) (iota (i64.i32 k))
entry padded [n] (xs: [n]f32) = if n % 2 == 0 then xs else xs ++ [0]
entry repeated (k: i32) (xs: []f32) = loop xs for _ < k do xs ++ xs
entry by_float (x: f32) = iota (i64.f32 x)
entry by_element (xs: []i64) = iota xs[0]
entry twice (by: f32) (xs: []f32) = let ys = map (* by) xs in (ys, ys, xs, f32.sum ys)
"""
PROGRAM = raido.compile(SOURCE, "interpreter")


def call(operator, arrays, sizes=(), gpu=ON_HOST, stream=0):
    shapes = operator.result_shapes([int(each) for each in sizes], [each.shape for each in arrays])
    results = [
        np.full(shape, 99, leaf.dtype) for shape, leaf in zip(shapes, operator.results, strict=True)
    ]
    places = [
        [(each.ctypes.data, each.shape, gpu != ON_HOST) for each in group]
        for group in ([*map(np.asarray, sizes), *arrays], results)
    ]
    operator.native.fill(*places, gpu, stream)
    return results


class Shapes(unittest.TestCase):
    def test_any_function_of_sizes(self):
        self.assertEqual(operator_for(PROGRAM.halves).result_shapes([], [(17,)]), [(8,), (4, 3)])
        self.assertEqual(operator_for(PROGRAM.called).result_shapes([], [(5,)]), [(5,)])
        self.assertEqual(operator_for(PROGRAM.guarded).result_shapes([7], [(2,)]), [(7,)])

    def test_branches_and_loops_that_change_a_size(self):
        assert_array_equal(call(operator_for(PROGRAM.padded), [np.float32([7])]), [[7, 0]])
        slope = operator_for(PROGRAM.repeated).after(Action.REVERSE, [True], (True,))
        arrays = [np.float32([7]), np.float32([1, 2, 3, 4])]
        assert_array_equal(call(slope, arrays, [np.int32(2)]), [[10]])

    def test_data_may_not_decide(self):
        for entry in (PROGRAM.by_float, PROGRAM.by_element):
            with self.assertRaisesRegex(raido.CompileError, "data-dependent-shape"):
                operator_for(entry)

    def test_checks_of_the_data_wait_until_it_runs(self):
        promised = operator_for(PROGRAM.promised)
        assert_array_equal(call(promised, [np.float32([1, 2])]), [[2, 3]])
        with self.assertRaisesRegex(raido.RunError, "Size coercion failed"):
            call(promised, [np.float32([1, -2])])

    def test_a_place_of_the_wrong_size_is_not_written(self):
        xs, short = np.float32([1, 2, 3]), np.zeros(3, np.float32)
        with self.assertRaisesRegex(raido.RunError, "size of 3, but its type gives 2"):
            operator_for(PROGRAM.called).native.fill(
                [(xs.ctypes.data, [3], False)], [(short.ctypes.data, [2], False)], ON_HOST, 0
            )
        assert_array_equal(short, [0, 0, 0])

    def test_a_name_is_enough_to_derive_one(self):
        slope = named(operator_for(PROGRAM.called).name + " reverse:1:1 batch:01:")
        assert_array_equal(call(slope, [np.float32([5]), np.float32([[1], [2]])]), [[[4], [8]]])


class Memory(unittest.TestCase):
    def check_twice(self, **where):
        xs = np.float32([1, 2])
        results = call(operator_for(PROGRAM.twice), [np.array(3, np.float32), xs], **where)
        self.assertEqual([each.tolist() for each in results], [[3, 6], [3, 6], [1, 2], 9])

    def test_results_that_share_memory_each_reach_their_place(self):
        self.check_twice()
        self.check_twice(gpu=0)

    def test_a_map_is_built_in_its_place(self):
        operator = operator_for(raido.compile("entry f (xs: []f32) = map f32.exp xs", "c").f)
        for each in (
            operator,
            operator.after(Action.REVERSE, [True], (True,)),
        ):
            self.assertNotRegex(each.native.kernel_source(ON_HOST), r"rd_\w*allocate")

    def test_a_call_comes_after_the_work_on_its_stream(self):
        """The simulator leaves a stream's work undone until something waits for that stream."""
        driver, context, stream = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
        operator = operator_for(PROGRAM.called)
        xs, later = np.zeros(2, np.float32), np.float32([1, 2])
        call(operator, [xs], gpu=0)
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        driver.cuCtxPushCurrent_v2(context)
        self.addCleanup(driver.cuCtxPopCurrent_v2, ctypes.byref(context))
        driver.cuStreamCreate(ctypes.byref(stream), 1)
        addresses = [ctypes.c_void_p(each.ctypes.data) for each in (xs, later)]
        driver.cuMemcpyDtoDAsync_v2(*addresses, ctypes.c_size_t(xs.nbytes), stream)
        assert_array_equal(xs, [0, 0])
        assert_array_equal(call(operator, [xs], gpu=0, stream=stream.value), [[4, 8]])
