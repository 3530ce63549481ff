"""The Dask helpers, on a cluster of processes that share neither a cache nor the sources."""

import logging
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import raido
import raido.dask
from support import logging_compiler

SOURCE = """
import "weights"
type summary = {first: i64, last: i64, total: i64}

entry shifted (by: {amount: i64}) (xs: [][]i64) (ys: [][]i64) =
  map2 (map2 (\\x y -> x + y + by.amount)) xs ys
entry row_sums (xs: [][]i64) = map i64.sum xs
entry blur [n] [m] (xs: [n][m]i64) =
  tabulate_2d n m (\\i j -> weight * xs[i64.max 0 (i - 1), j] + xs[i, i64.min (m - 1) (j + 2)])
entry summarise (xs: [][]i64) (weights: []i64) : summary =
  {first = xs[0, 0], last = last (last xs), total = i64.sum (map2 (*) (row_sums xs) weights)}
entry merge (a: summary) (b: summary) : summary =
  a with last = b.last with total = a.total + b.total
"""


def use_own_compiler(root):
    folder = Path(root) / str(os.getpid())
    folder.mkdir()
    os.environ.update(XDG_CACHE_HOME=str(folder), CC=logging_compiler(folder)[0], CFLAGS="-O0")


def count_programs():
    return (Path(os.environ["XDG_CACHE_HOME"]) / "cc.log").read_text().count("-shared")


class Cluster(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, folder)
        (folder / "weights.fut").write_text("def weight = 3i64")
        cls.program = raido.compile(SOURCE, "c", path=folder / "main.fut")
        (folder / "weights.fut").unlink()
        cluster = LocalCluster(
            n_workers=3,
            threads_per_worker=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        )
        cls.addClassCleanup(cluster.close)
        cls.client = Client(cluster)
        cls.addClassCleanup(cls.client.close)
        cls.client.run(use_own_compiler, str(folder))
        cls.matrix = np.random.default_rng(1).integers(-99, 99, (50, 31))
        cls.blocks = da.from_array(cls.matrix, chunks=(7, 10))

    def test_each_worker_compiles_once(self):
        workers = list(self.client.scheduler_info()["workers"])
        futures = [
            self.client.submit(self.program.row_sums, self.matrix + k, workers=worker, pure=False)
            for worker in workers
            for k in range(4)
        ]
        for k, sums in enumerate(self.client.gather(futures)):
            assert_array_equal(sums, (self.matrix + k % 4).sum(axis=1))
        self.assertEqual(list(self.client.run(count_programs).values()), [1, 1, 1])
        self.assertEqual(len({os.getpid(), *self.client.run(os.getpid).values()}), 4)

    def test_map_blocks(self):
        other = self.blocks.rechunk((20, 31))
        shifted = raido.dask.map_blocks(self.program.shifted, {"amount": 5}, self.blocks, other)
        assert_array_equal(shifted.compute(), 2 * self.matrix + 5, strict=True)
        sums = raido.dask.map_blocks(self.program.row_sums, self.blocks, drop_axis=1)
        assert_array_equal(sums.compute(), self.matrix.sum(axis=1), strict=True)

    def test_stencils(self):
        for boundary, padding in (("none", "edge"), ("periodic", "wrap")):
            blurred = raido.dask.stencil(
                self.program.blur, self.blocks, depth=(1, 2), boundary=boundary
            )
            padded = np.pad(self.matrix, 2, padding)
            assert_array_equal(blurred.compute(), 3 * padded[1:-3, 2:-2] + padded[2:-2, 4:])

    def test_tree_reduce_keeps_the_order(self):
        weights = da.arange(50, chunks=11)
        total = self.matrix.sum(axis=1) @ np.arange(50)
        for fan_in in (2, 3, 8):
            summary = raido.dask.tree_reduce(
                self.program.summarise, self.program.merge, self.blocks, weights, fan_in=fan_in
            )
            self.assertEqual(
                summary.compute(),
                {"first": self.matrix[0, 0], "last": self.matrix[-1, -1], "total": total},
            )

    def test_a_worker_s_error_reaches_the_client(self):
        empty = da.zeros((0, 3), dtype=np.int64)
        failing = raido.dask.tree_reduce(self.program.summarise, self.program.merge, empty, [])
        with self.assertRaisesRegex(raido.RunError, "out of bounds"):
            failing.compute()

    def test_misuse_is_refused_at_once(self):
        with self.assertRaisesRegex(TypeError, "no argument for `blur` is a Dask array"):
            raido.dask.stencil(self.program.blur, self.matrix, depth=1)
        with self.assertRaisesRegex(TypeError, "must give one array of scalars, not summary"):
            raido.dask.map_blocks(self.program.summarise, self.blocks, [])
        with self.assertRaisesRegex(ValueError, "rank 1, not 2"):
            raido.dask.map_blocks(self.program.row_sums, self.blocks)
        with self.assertRaisesRegex(ValueError, "same number of rows"):
            raido.dask.tree_reduce(
                self.program.summarise, self.program.merge, self.blocks, da.ones(3)
            )
