import collections
import sys
import unittest

import jax
import jax.numpy as jnp
import numpy as np
from jax.test_util import check_grads
from numpy.testing import assert_allclose, assert_array_equal

import raido
import raido.jax
from frameworks import batch_of, cases, layers
from support import ROOT, examples, run

jax.config.update("jax_num_cpu_devices", 2)


def function(name):
    return raido.jax.function(layers()[name])


def assert_trees_close(got, expected):
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=1e-12), got, expected)


def stacked(trees):
    return jax.tree.map(lambda *rows: np.stack(rows), *trees)


class Transformations(unittest.TestCase):
    def setUp(self):
        self.enterContext(jax.enable_x64())

    def each_case(self, check):
        for name, f, direct, arguments in cases(raido.jax.function, jnp.asarray):
            with self.subTest(name):
                check(f, direct, arguments)

    def test_values(self):
        def check(f, direct, arguments):
            assert_trees_close(f(*arguments), direct(*arguments))
            assert_trees_close(jax.jit(f)(*arguments), direct(*arguments))
            self.assertNotIn("callback", jax.jit(f).lower(*arguments).as_text())

        self.each_case(check)

    def test_derivatives_of_the_second_order(self):
        self.each_case(lambda f, _, arguments: check_grads(jax.jit(f), arguments, order=2))

    def test_vmap_agrees_with_a_loop(self):
        def check(f, direct, arguments):
            *shared, last = arguments
            batch = batch_of(last)
            expected = stacked([direct(*shared, row) for row in batch])
            axes = (*[None] * len(shared), 1)
            assert_trees_close(jax.vmap(f, axes)(*shared, batch.T), expected)

        self.each_case(check)

    def test_batches_and_derivatives_in_any_order(self):
        def native(weight, xs):
            return xs[:-2] * xs[2:] + weight * jnp.sin(xs[1:-1])

        def results(f):
            xs, batch = jnp.arange(5.0), jnp.asarray(batch_of(np.arange(5.0)))
            many = jax.vmap(f, (None, 0))
            slope = jax.vmap(lambda change: jax.jvp(lambda ys: f(2.0, ys), (xs,), (change,))[1])
            return [
                jax.grad(lambda weight: many(weight, batch).sum())(2.0),
                jax.vmap(jax.grad(lambda weight, ys: f(weight, ys).sum()), (None, 0))(2.0, batch),
                jax.hessian(lambda ys: f(2.0, ys).sum())(xs),
                jax.linear_transpose(slope, batch)(batch[:, 2:]),
                many(2.0, batch[:0]),
            ]

        assert_trees_close(results(function("stencil")), results(native))

    def test_records(self):
        body = collections.namedtuple("body", "position mass")
        bodies = body((jnp.array([0.0, 4]), jnp.array([1.0, 1])), jnp.array([3.0, 1]))
        got = jax.jit(function("centre"))(bodies, limits={"least": 2})
        self.assertEqual(got, {"position": (1, 1), "tally": 1})
        with self.assertRaisesRegex(TypeError, "`limits` of `centre` must be .* fields least"):
            function("centre")(bodies, {"most": 2})

    def test_sizes_are_static(self):
        arguments = (jnp.ones(2), jnp.array([0, 1]), jnp.array([1, 1]))
        binned = function("binned")
        assert_array_equal(jax.jit(binned, static_argnums=0)(3, *arguments), [0, 2, 0])
        with self.assertRaisesRegex(TypeError, "`bins` of `binned` decides the shape"):
            jax.jit(binned)(3, *arguments)

    def test_failed_checks(self):
        binned, table = function("binned"), jnp.ones(2)
        with self.assertRaisesRegex(ValueError, "Argument 4 of `binned` has an invalid size"):
            jax.eval_shape(lambda: binned(3, table, jnp.array([0]), jnp.array([0, 1])))
        with self.assertRaisesRegex(ValueError, "-1"):
            function("stencil")(1.0, jnp.ones(1))
        compiled = jax.jit(lambda sources: binned(1, table, sources, jnp.array([0])))
        with self.assertRaisesRegex(jax.errors.JaxRuntimeError, r"(?s)Index \[5\].*layers.fut:"):
            compiled(jnp.array([5])).block_until_ready()
        assert_array_equal(compiled(jnp.array([1])), [1])


class With32Bits(unittest.TestCase):
    def test_wide_integers_are_narrowed_and_checked(self):
        assert_array_equal(function("squares")(jnp.array([-3, 4])), np.int32([9, 16]), strict=True)
        with self.assertRaisesRegex(jax.errors.JaxRuntimeError, "10000000000 does not fit"):
            jax.jit(function("squares"))(jnp.array([100_000])).block_until_ready()

    def test_the_hosts_integers_never_wrap(self):
        for index in (2**32 + 1, np.int64(2**32 + 1), np.array(2**32 + 1)):
            with self.assertRaisesRegex(OverflowError, "`i` of `cleared` must fit in int32"):
                function("cleared")(jnp.ones(3), index)
        assert_array_equal(function("scaled")(10**10, jnp.ones(1)), np.float32([1e10]))

    def test_wrong_types_are_named(self):
        with self.assertRaisesRegex(TypeError, "`weight` of `stencil` .* `jax_enable_x64`"):
            function("stencil")(1.0, jnp.ones(3))
        with self.assertRaisesRegex(
            TypeError, "`xs` of `scaled` must have rank 1 and dtype float32"
        ):
            function("scaled")(2, jnp.arange(3))
        with self.assertRaisesRegex(TypeError, "`side` of `chosen` has the type"):
            function("chosen")
        with self.assertRaisesRegex(raido.CompileError, r"(?s)depends on the data.*layers.fut"):
            function("positive")

    def test_a_consumed_argument_stays_as_it_was(self):
        xs = jnp.ones(3)
        assert_array_equal(function("cleared")(xs, 1), [1, 0, 1])
        assert_array_equal(xs, [1, 1, 1])
        assert_array_equal(jax.grad(lambda ys: function("cleared")(ys, 1).sum())(xs), [1, 0, 1])

    def test_subnormal_numbers_survive(self):
        xs = np.full(1 << 20, 1e-30, np.float32)
        got = np.asarray(jax.jit(function("scaled"))(1e-10, xs))
        assert_array_equal(got, xs * np.float32(1e-10))


class Devices(unittest.TestCase):
    def test_the_gradient_of_a_shared_weight_is_summed_over_devices(self):
        def slopes(scaled):
            def loss(weight, xs):
                return jax.lax.psum((scaled(weight, xs) ** 2).sum(), "i")

            mesh = jax.sharding.Mesh(np.array(jax.devices()), ("i",))
            whole = jax.shard_map(
                loss, mesh=mesh, in_specs=(jax.P(), jax.P("i")), out_specs=jax.P()
            )
            return jax.jit(jax.value_and_grad(whole, (0, 1)))(jnp.float32(2), jnp.arange(4.0))

        self.assertEqual(jax.device_count(), 2)
        assert_trees_close(slopes(function("scaled")), slopes(jnp.multiply))


class Examples(unittest.TestCase):
    def test_training(self):
        lines = run(sys.executable, ROOT / "examples/recurrent/train_jax.py").splitlines()
        first, last = (float(line.split()[-1]) for line in (lines[0], lines[-1]))
        self.assertLess(last, first / 10)

    def test_the_manual(self):
        [script] = [each for each in examples("operators.md", "python") if "raido.jax" in each]
        exec(script, {})
