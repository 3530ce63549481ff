import copy
import sys
import unittest

import numpy as np
import torch
from torch.testing import assert_close

import raido
import raido.torch
from frameworks import batch_of, cases, layers
from support import ROOT, examples, run


def function(name):
    return raido.torch.function(layers()[name])


def tensors(arrays):
    return [torch.tensor(each, requires_grad=True) for each in arrays]


def joined(result):
    """Makes one tensor of a pair of scalars."""
    return (
        torch.stack([*map(torch.as_tensor, result)])
        if isinstance(result, tuple)
        else torch.as_tensor(result)
    )


class Transformations(unittest.TestCase):
    def each_case(self, check, make=raido.torch.function):
        for name, f, direct, arguments in cases(make, torch.tensor):
            with self.subTest(name):
                check(f, direct, arguments)

    def test_values(self):
        self.each_case(
            lambda f, direct, arguments: assert_close(
                joined(f(*tensors(arguments))), joined(direct(*arguments))
            )
        )

    def test_derivatives(self):
        def check(f, _, arguments):
            self.assertTrue(torch.autograd.gradcheck(f, tensors(arguments), check_forward_ad=True))
            self.assertTrue(torch.autograd.gradgradcheck(f, tensors(arguments)))

        self.each_case(check)

    def test_opcheck(self):
        def checked(entry):
            def call(*arguments):
                operands = raido.torch.function(entry).operands(*arguments)
                outcomes = torch.library.opcheck(torch.ops.raido.call, operands)
                self.assertEqual(set(outcomes.values()), {"SUCCESS"})
                return raido.torch.function(entry)(*arguments)

            return call

        self.each_case(lambda f, _, arguments: f(*tensors(arguments)), checked)

    def test_vmap_agrees_with_a_loop(self):
        def check(f, direct, arguments):
            *shared, last = arguments
            batch = batch_of(last)
            expected = torch.stack([joined(direct(*shared, row)) for row in batch])
            fixed = tensors(shared)
            many = torch.vmap(lambda row: joined(f(*fixed, row)), 1)
            assert_close(many(torch.tensor(batch.T)), expected)

        self.each_case(check)

    def test_compiling_the_whole_graph(self):
        for name, f, _, arguments in cases(raido.torch.function, torch.tensor):
            with self.subTest(name):
                torch.compiler.reset()
                compiled = torch.compile(lambda *each, f=f: f(*each), fullgraph=True)
                inputs = tensors(arguments)
                got, expected = joined(compiled(*inputs)), joined(f(*inputs))
                assert_close(got, expected)
                assert_close(*(torch.autograd.grad(each.sum(), inputs) for each in (got, expected)))

    def test_both_modes_inside_a_compiled_graph(self):
        scaled, xs = function("scaled"), torch.ones(2)
        for jacobian in (torch.func.jacfwd, torch.func.jacrev):
            torch.compiler.reset()
            compiled = torch.compile(jacobian(lambda ys: scaled(3.0, ys)), fullgraph=True)
            assert_close(compiled(xs), 3 * torch.eye(2))

    def test_a_tangent_passes_through_the_bare_operator(self):
        with torch.autograd.forward_ad.dual_level():
            dual = torch.autograd.forward_ad.make_dual(torch.zeros(2), torch.ones(2))
            [result] = torch.ops.raido.call(*function("scaled").operands(3, dual))
            assert_close(
                torch.autograd.forward_ad.unpack_dual(result).tangent, torch.full((2,), 3.0)
            )

    def test_symbolic_sizes_and_vmap_in_a_compiled_graph(self):
        scaled = function("scaled")
        compiled = torch.compile(
            torch.vmap(lambda xs: scaled(2.0, xs)), fullgraph=True, dynamic=True
        )
        compiled(torch.ones(2, 3))
        with torch.compiler.set_stance("fail_on_recompile"):
            assert_close(compiled(torch.ones(4, 5)), torch.full((4, 5), 2.0))

    def test_batches_and_derivatives_in_any_order(self):
        def native(weight, xs):
            return xs[:-2] * xs[2:] + weight * torch.sin(xs[1:-1])

        def results(f):
            weight, batch = tensors([np.array(2.0), batch_of(np.arange(5.0))])
            slope = torch.func.grad(lambda weight, xs: f(weight, xs).sum())
            return [
                torch.autograd.grad(torch.vmap(f, (None, 0))(weight, batch).sum(), weight),
                torch.vmap(slope, (None, 0))(weight, batch),
                torch.func.hessian(lambda xs: f(weight, xs).sum())(batch[0]),
            ]

        assert_close(results(function("stencil")), results(native))


class Calls(unittest.TestCase):
    def test_views_and_consumed_arguments(self):
        xs = torch.arange(6.0)
        assert_close(function("cleared")(xs[1::2], i=0), torch.tensor([0.0, 3, 5]))
        assert_close(function("cleared")(xs, 5), torch.tensor([0.0, 1, 2, 3, 4, 0]))
        assert_close(xs, torch.arange(6.0))

    def test_failed_checks(self):
        with self.assertRaisesRegex(RuntimeError, r"(?s)Index \[7\].*layers.fut:"):
            function("cleared")(torch.ones(2), 7)
        with self.assertRaisesRegex(RuntimeError, "invalid size"):
            function("recurrence")(torch.ones(2).double(), torch.ones(3).double())
        with self.assertRaisesRegex(TypeError, "`xs` of `scaled` must be a tensor of rank 1"):
            function("scaled")(2, torch.ones(2, 2))
        with self.assertRaisesRegex(TypeError, "cannot take tensors"):
            torch.ops.raido.call(
                [torch.ones(1)], *function("scaled").operands(2, torch.ones(1))[1:]
            )

    def test_a_model_can_be_copied(self):
        assert_close(copy.deepcopy(function("scaled"))(2, torch.ones(1)), torch.tensor([2.0]))


class Examples(unittest.TestCase):
    def test_training(self):
        lines = run(sys.executable, ROOT / "examples/recurrent/train_torch.py").splitlines()
        first, last = (float(line.split()[-1]) for line in (lines[0], lines[-1]))
        self.assertLess(last, first / 10)

    def test_the_manual(self):
        [script] = [each for each in examples("operators.md", "python") if "raido.torch" in each]
        exec(script, {})
