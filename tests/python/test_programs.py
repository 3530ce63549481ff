"""Loading programs, and what they tell about themselves."""

import os
import pickle
import pydoc
import shutil
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import raido
from support import HERE, run, scratch_folder, values


class Programs(unittest.TestCase):
    def test_help_shows_signatures_and_comments(self):
        for subject in (values(), values().scaled):
            text = pydoc.plain(pydoc.render_doc(subject))
            self.assertIn("scaled(factor: f32, matrix: [n][m]f32) -> [n][m]f32", text)
            self.assertRegex(text, r"Multiplies each element.\s+The factor comes first.")

    def test_names_that_python_lacks(self):
        self.assertEqual(values()["lambda'"](x_=2, argument3=0, from_=7), 5)
        with self.assertRaisesRegex(AttributeError, "no entry point `hidden`; it has: table, "):
            values().hidden(1)

    def test_warnings_come_from_the_cache_too(self):
        source = "entry main (xs: []i32) =\n  reduce (-) 0 xs"
        for backend in ("interpreter", "c", "c"):
            with self.assertWarnsRegex(raido.CompileWarning, "associative") as caught:
                raido.compile(source, backend, path="odd.fut")
            self.assertEqual((caught.filename, caught.lineno), ("odd.fut", 2))

    def test_an_explanation_is_of_one_entry_point(self):
        program = raido.compile("entry f xs = map f32.exp xs\nentry g xs = f32.sum xs")
        self.assertRegex(program.g.explain(), r"program\.fut:2:\d+: .*vectorised")
        self.assertNotIn("program.fut:1:", program.g.explain())

    def test_programs_share_their_threads(self):
        counts = []
        for factor in range(2, 5):
            program = raido.compile(f"entry main (xs: []f64) = map (* {factor}) xs", threads=3)
            self.assertEqual(program.main(np.ones(10**6)).sum(), factor * 10**6)
            counts.append((program, len(os.listdir("/proc/self/task"))))
        self.assertEqual(len({count for _, count in counts}), 1)

    def test_more_entry_points(self):
        path = HERE / "values.fut"
        self.assertEqual(raido.load(path, "interpreter", entry_points=["hidden"]).hidden(1), 2)
        with self.assertRaisesRegex(ValueError, "no top-level function `absent`"):
            raido.load(path, "interpreter", entry_points=["absent"])

    def test_bad_programs_and_options(self):
        with self.assertRaisesRegex(raido.CompileError, r"program\.fut:1:\d+: error"):
            raido.compile("def main = 1 + true")
        with self.assertRaisesRegex(raido.CompileError, "malformed-literal"):
            raido.compile(b"def main = '\xe9'")
        with self.assertRaisesRegex(raido.RunError, "Index"):
            raido.compile("def k = (filter (> 9) (iota 5))[0]\nentry main x = k + x")
        with self.assertRaises(FileNotFoundError):
            raido.load("absent.fut")
        with self.assertRaisesRegex(ValueError, "no back end 'gpu'"):
            raido.compile("", "gpu")
        with self.assertRaisesRegex(raido.Error, "no cuda device 3"):
            raido.compile("", "cuda", device=3)

    def test_a_pickle_holds_the_imports_as_they_were(self):
        folder = scratch_folder(self) / 'a "é" %s folder'
        (folder / "lib").mkdir(parents=True)
        (folder / "main.fut").write_bytes(
            b'\xef\xbb\xbfimport "lib/k"\r\nentry main (x: i32) = k / x'
        )
        pickles = []
        for constant in (10, 20):
            (folder / "lib/k.fut").write_text(f"\ufeffdef k = {constant}i32")
            program = raido.load(folder / "main.fut", "c")
            self.assertEqual(program.main(1), constant)
            pickles.append(pickle.dumps(program))
        shutil.rmtree(folder)
        self.assertEqual([pickle.loads(each).main(2) for each in pickles], [5, 10])
        with self.assertRaisesRegex(raido.RunError, 'a "é" %s folder/main.fut:2'):
            program.main(0)

    def test_devices(self):
        found = {device.backend: device for device in raido.devices()}
        always = {"interpreter", "c", "multicore", "opencl", "cuda", "hip"}
        self.assertEqual(set(found) - {"vulkan"}, always)
        self.assertEqual((found["cuda"].name, found["cuda"].max_block_size), ("Simulator", 1024))

    def test_kernel_source(self):
        self.assertIn("entry_scaled", values().scaled.kernel_source())


class Threads(unittest.TestCase):
    def test_python_runs_during_a_call(self):
        """With the GIL held, the main thread could not run until the call had ended."""
        ticks, span = [], []

        def call():
            span.append(time.monotonic())
            values().spin(300_000_000)
            span.append(time.monotonic())

        values()
        thread = threading.Thread(target=call)
        thread.start()
        while thread.is_alive():
            ticks.append(time.monotonic())
            time.sleep(0.001)
        third = (span[1] - span[0]) / 3
        self.assertTrue(any(span[0] + third < tick < span[1] - third for tick in ticks))

    def test_a_forked_child_calls_and_unloads_a_program(self):
        script = """if True:
            import os, signal, time, raido
            source = "entry main (n: i64) = i64.sum (map (%% 7) (iota n))"
            total = raido.compile(source, threads=3).main
            expected = total(10**6)
            time.sleep(0.05)  # Its threads fall asleep.
            if os.fork() == 0:
                signal.alarm(20)
                is_same = total(10**6) == expected
                del total
                os._exit(0 if is_same else 1)
            print(os.wait()[1])
        """
        self.assertEqual(run(sys.executable, "-c", script), "0\n")

    def test_a_pool_of_forks_calls_a_program_and_frees_its_results(self):
        script = """if True:
            import multiprocessing, signal, raido
            squares = raido.compile("entry main (n: i64) = map (** 2) (iota n)", threads=3).main
            held = [squares(10**6)]
            def last(n):
                signal.alarm(20)
                held.clear()
                return int(squares(n)[-1])
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(pool.map_async(last, [10**6 + 1, 3]).get(30))
        """
        self.assertEqual(run(sys.executable, "-c", script), f"[{10**12}, 4]\n")

    def test_a_forked_child_is_refused_a_gpu(self):
        script = """if True:
            import os, signal, raido
            total = raido.compile("entry main (n: i64) = i64.sum (iota n)", "opencl").main
            total(10)
            if os.fork() == 0:
                signal.alarm(20)
                try:
                    total(10)
                except raido.Error as error:
                    print(error, flush=True)
                os._exit(0)
            os.wait()
            print(total(10))
        """
        self.assertRegex(run(sys.executable, "-c", script), "GPU cannot be used in a fork.*\n45")

    def test_many_threads_call_one_program(self):
        matrix = np.ones((200, 200), np.float32)
        for backend in ("c", "multicore"):
            scaled = values(backend).scaled
            with ThreadPoolExecutor(4) as pool:
                totals = pool.map(lambda k, scaled=scaled: scaled(k, matrix).sum(), range(200))
                self.assertEqual(list(totals), [40000 * k for k in range(200)])
