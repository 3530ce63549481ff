"""The cache on disk, which C++ and Python share."""

import os
import re
import subprocess
import sys
import unittest

from support import logging_compiler, scratch_folder

SCRIPT = "import raido; print(raido.compile('entry main (n: i64) = i64.sum (iota n)').main(10))"


def with_a_flipped_bit(data):
    changed = bytearray(data)
    changed[len(data) // 2] ^= 1
    return changed


class Cache(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)
        self.cache = self.folder / "raido"
        compiler, self.count_runs = logging_compiler(self.folder)
        self.environment = os.environ | {
            "XDG_CACHE_HOME": str(self.folder),
            "CC": compiler,
            "CFLAGS": "-O0",
        }

    def run_processes(self, count=1):
        command = [sys.executable, "-c", SCRIPT]
        processes = [
            subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
            for _ in range(count)
        ]
        for process in processes:
            self.assertEqual((process.communicate()[0], process.returncode), ("45\n", 0))

    def test_concurrent_processes_compile_once(self):
        self.run_processes(6)
        self.run_processes()
        self.assertEqual(self.count_runs(), (1, 1))
        names = [path.name for path in self.cache.iterdir()]
        self.assertEqual([name for name in names if re.search(r"^\.|\.lock", name)], [])

    def test_damaged_entries_are_rebuilt(self):
        self.run_processes()
        damages = [
            lambda data: b"",
            lambda data: data[: len(data) // 2],
            with_a_flipped_bit,
        ]
        for builds, damage in enumerate(damages, 2):
            for path in self.cache.iterdir():
                path.write_bytes(damage(path.read_bytes()))
            self.run_processes(2)
            self.assertEqual(self.count_runs(), (builds, builds))

    def test_other_flags_get_their_own_entries(self):
        self.run_processes()
        self.environment["CFLAGS"] = "-O0 -g"
        self.run_processes()
        self.assertEqual(self.count_runs(), (2, 2))

    def test_without_a_cache_nothing_is_left_behind(self):
        self.cache.write_text("not a folder")
        temporary = scratch_folder(self)
        self.environment["TMPDIR"] = str(temporary)
        self.run_processes()
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_missing_compiler_is_named(self):
        environment = self.environment | {"CC": "absent-compiler"}
        run = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True)
        self.assertIn(b"raido.Error: cannot run absent-compiler", run.stderr)
