"""The cache's limit, and the command that shows and clears it."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands.support import RAIDO, CommandTest

MIB = 1 << 20


class Cache(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.cache = self.folder / "raido"
        self.environment.update(XDG_CACHE_HOME=str(self.folder), CFLAGS="-O0")
        self.write("p.fut", "def main (x: i32) = x")

    def entry(self, number: int, size: int, days_old: float) -> Path:
        """A sparse file that stands for what an earlier compilation left."""
        path = self.write(f"raido/multicore-{number:032x}.so", "")
        os.truncate(path, size)
        then = time.time() - days_old * 86400
        os.utime(path, (then, then))
        return path

    def entries(self) -> set[Path]:
        return set(self.cache.glob("*-*"))

    def test_showing_and_clearing(self) -> None:
        self.assertIn("Limit:  2.0 GiB\nUsed:   0.0 KiB in 0 entries", self.raido("cache"))
        self.entry(1, MIB, 0)
        self.entry(2, 2 * MIB, 0)
        self.write(f"raido/kernels-{3:016x}", "x")
        others = {self.write("raido/my-notes.txt", "mine")}
        others.add(self.write(f"raido/sources-{4:032x}/array.fut", "for an editor").parent)
        self.environment["RAIDO_CACHE_LIMIT"] = "500 mb"
        self.assertEqual(
            self.raido("cache", "show"),
            f"Folder: {self.cache}\nLimit:  500.0 MiB\nUsed:   3.0 MiB in 3 entries\n"
            "  kernels     4.0 KiB in 1 entry\n  multicore   3.0 MiB in 2 entries\n",
        )
        self.assertEqual(self.raido("cache", "clear"), "Removed 3.0 MiB in 3 entries.\n")
        self.assertEqual(self.entries(), others)

    def test_bad_requests(self) -> None:
        self.assertIn("not an action", self.raido("cache", "clear", "all", status=2))
        for limit in ("big", "-1", "1.5G", "3X", "99999999999T"):
            self.environment["RAIDO_CACHE_LIMIT"] = limit
            self.assertIn(f"RAIDO_CACHE_LIMIT is `{limit}`", self.raido("cache", status=2))
        self.assertIn("RAIDO_CACHE_LIMIT is", self.raido("c", "p.fut", status=2))

    def test_the_entries_used_longest_ago_go_first(self) -> None:
        old = [self.entry(number, 400 * MIB, days_old=9 - number) for number in range(6)]
        self.raido("c", "p.fut")
        self.assertEqual([path.exists() for path in old], [False] * 2 + [True] * 4)
        # A use makes even the oldest entries the newest.
        own = self.entries() - set(old)
        for path in own:
            os.utime(path, (0, 0))
        self.raido("c", "p.fut")
        self.environment["RAIDO_CACHE_LIMIT"] = "600M"
        self.raido("cache", "trim")
        self.assertEqual(self.entries(), own | {old[-1]})

    def test_the_folder_is_listed_only_when_the_total_calls_for_it(self) -> None:
        self.raido("c", "p.fut")
        uncounted = self.entry(1, 3000 * MIB, days_old=1)
        self.raido("c", "--extra-cflags=-DSECOND", "p.fut")
        self.assertTrue(uncounted.exists())
        self.write("raido/usage", "damaged")
        self.raido("c", "--server", "p.fut")
        self.assertFalse(uncounted.exists())

    def test_entries_in_use_are_kept(self) -> None:
        self.write("clearing", f'#!/bin/sh\n"{RAIDO}" cache clear\nexec cc "$@"\n').chmod(0o755)
        self.environment["CC"] = "./clearing"
        self.assertRegex(self.raido("c", "p.fut"), "Kept .* in 3 entries: in use")
        self.assertEqual(self.program("./p", stdin="4"), "4i32\n")

    def test_compilations_share_a_cache_that_has_no_room(self) -> None:
        self.environment["RAIDO_CACHE_LIMIT"] = "0"
        stale = self.entry(1, MIB, days_old=0)

        def compile_and_run(number: int) -> str:
            self.raido("c", f"--extra-cflags=-DKIND={number % 2}", "-o", f"p{number}", "p.fut")
            return self.program(f"./p{number}", stdin=str(number))

        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(compile_and_run, range(4)))
        self.assertEqual(results, [f"{number}i32\n" for number in range(4)])
        self.assertFalse(stale.exists())

    def test_a_gpu_program_records_its_use_of_cached_kernels(self) -> None:
        self.use_gpu_simulator()
        self.write("p.fut", "def main (xs: []i32) = map (+ 1) xs")
        self.raido("cuda", "p.fut")
        self.program("./p", stdin="[1]")
        (kernels,) = self.cache.glob("kernels-*")
        os.utime(kernels, (0, 0))
        inode = kernels.stat().st_ino
        self.assertEqual(self.program("./p", stdin="[1]"), "[2i32]\n")
        self.assertEqual(kernels.stat().st_ino, inode)
        self.assertGreater(kernels.stat().st_mtime, 0)
