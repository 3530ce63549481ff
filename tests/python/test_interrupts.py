"""Ctrl-C. Each call would run for ever, or for hours, if it were not stopped."""

import os
import signal
import threading
import unittest

import numpy as np

import raido

SOURCE = """
entry spin (x: i64) = loop x while x >= 0 do x ^ 1
entry count (n: i64) = loop x = 1.0 for _ < n do x * 0.5 + 1
entry total (n: i64) = f32.sum (tabulate n (f32.i64 >-> f32.sin))
entry lanes (n: i64) = tabulate 64 (\\i -> loop x = f32.i64 i for _ < n do f32.cos x)
entry steps (n: i64) = loop xs = replicate 1000 1f32 for _ < n do map f32.cos (rotate 1 xs)
entry nested (n: i64) =
  loop x = n for _ < 1000 do loop x for _ < 1000 do loop x for _ < 1000 do
    loop x for _ < 1000 do x * 3 + 1
entry doubled (xs: []f32) = map (* 2) xs
"""
RECURSIVE = """
def ways (n: i64) : i64 = if n < 2 then 1 else ways (n - 1) + ways (n - 2)
entry main n = ways n
"""


def interrupt_soon():
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    return timer


class Interrupts(unittest.TestCase):
    def setUp(self):
        # A shell ignores the signal in what it starts in the background.
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def assert_stops(self, entry, argument):
        with self.assertRaises(KeyboardInterrupt):
            interrupt_soon()
            entry(argument)

    def test_each_kind_of_loop_stops_and_the_module_goes_on(self):
        for backend in ("c", "multicore"):
            program = raido.compile(SOURCE, backend)
            for name in ("spin", "count", "total", "lanes", "steps", "nested"):
                with self.subTest(backend=backend, entry=name):
                    self.assert_stops(program[name], 2**57)
                    self.assertEqual(program.doubled(np.ones(10**6, np.float32)).sum(), 2e6)

    def test_recursion(self):
        self.assert_stops(raido.compile(RECURSIVE).main, 200)

    def test_the_interpreter_and_a_gpus_host(self):
        for backend in ("interpreter", "cuda"):
            program = raido.compile(SOURCE, backend)
            self.assert_stops(program.steps, 2**57)
            self.assertEqual(list(program.doubled([1])), [2])

    def test_a_handler_of_the_users_lets_the_call_finish(self):
        program, noted = raido.compile(SOURCE), []
        signal.signal(signal.SIGINT, lambda *_: noted.append(True))
        timer = interrupt_soon()
        self.assertEqual(program.count(2 * 10**8), 2)
        timer.join()
        self.assertEqual(noted, [True])
