"""Opaque arrays have a shape, and can be indexed and shown."""

import pickle
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import raido
from support import records


class OpaqueArrays(unittest.TestCase):
    backend = "interpreter"

    def setUp(self):
        self.program = records(self.backend)

    def test_shapes(self):
        for value, shape in [
            (self.program.points(4), (4,)),
            (self.program.points(0), (0,)),
            (self.program.grid(2, 5), (2, 5)),
            (self.program.secrets(3), (3,)),
            (self.program.units(2, 3), (2, 3)),
        ]:
            self.assertEqual((value.shape, value.ndim, len(value)), (shape, len(shape), shape[0]))

    def test_an_element_is_as_an_entry_point_would_give_it(self):
        body = self.program.bodies(3)[-2]
        self.assertEqual(list(body), ["at", "colour", "hit", "track", "weights"])
        self.assertEqual((body["at"], body["colour"]), ({"x": 1, "y": 10}, ("blue",)))
        self.assertEqual((type(body["at"]["x"]), type(body["hit"])), (np.float32, np.bool_))
        self.assertEqual(self.program.area(body["track"]), 130)
        assert_array_equal(body["weights"], np.int16([1, 2, 3]), strict=True)
        self.assertEqual(list(self.program.pairs(2)), [(0, True), (1, False)])
        self.assertEqual(list(reversed(self.program.pairs(2))), [(1, False), (0, True)])
        dot, circle, path = self.program.shapes(3)
        self.assertEqual((dot, circle), (("dot",), ("circle", {"x": 1, "y": 10}, 0.5)))
        assert_array_equal(path[1], [2, 7])
        self.assertEqual([self.program.show(each) for each in self.program.secrets(2)], [0, 1])
        self.assertEqual([list(row) for row in self.program.units(2, 1)], [[()], [()]])

    def test_indices_select_what_they_do_in_numpy(self):
        grid, numbers = self.program.grid(3, 4), np.arange(12).reshape(3, 4)
        at = np.s_
        for key in [
            *(1, -1, np.int8(2), (2, -1), at[1:], at[::-1, ::2], at[:, 1], at[5:], at[..., 0]),
            *(at[1, ..., 2], at[None, 0], [2, 0, 2], ([0, 1], [3, 2]), numbers % 5 == 0, ()),
        ]:
            with self.subTest(key):
                selected, wanted = grid[key], numbers[key]
                assert_array_equal(selected["at"]["x"], wanted.astype(np.float32), strict=True)
                assert_array_equal(selected["weights"], wanted[..., None] + np.arange(3))
                assert_array_equal(selected["track"]["x"], wanted[..., None] + [1, 2])

    def test_a_part_can_be_passed_on(self):
        grid = self.program.grid(2, 3)
        self.assertEqual(self.program.area(self.program.points(5)[3:]), 250)
        self.assertEqual(self.program.area(grid["at"][:, 1]), 170)
        self.assertEqual(self.program.area(pickle.loads(pickle.dumps(grid[1]["at"]))), 500)
        columns = {name: grid[name] for name in grid.fields}
        self.assertEqual(repr(self.program.same_grid(columns)), repr(grid))
        assert_array_equal(self.program.pairs(2)["1"], [True, False])
        with self.assertRaisesRegex(TypeError, r"field `at` .* not an opaque \[\]\[\]\(\)"):
            self.program.same_grid(columns | {"at": self.program.units(2, 3)})

    def test_what_is_taken_is_a_copy(self):
        bodies = self.program.bodies(2)
        bodies[0]["weights"][:] = 9
        bodies["weights"][:] = 9
        assert_array_equal(bodies[0]["weights"], [0, 1, 2])
        for part in (bodies["at"], bodies["at"][:]):
            self.assertEqual(self.program.clear(raido.give(part))[0]["x"], -1)
        assert_array_equal(bodies["at"]["x"], [0, 1])

    def test_an_array_that_was_given_up_shows_nothing_stale(self):
        points = self.program.points(2)
        self.assertEqual(points[1]["y"], 10)
        self.program.clear(raido.give(points))
        for use in (len, list, lambda value: value[1], lambda value: value["x"]):
            with self.assertRaisesRegex(ValueError, "given up"):
                use(points)
        self.assertEqual(repr(points), "<raido.Opaque []point, given up>")

    def test_bad_indices(self):
        bodies = self.program.bodies(2)
        for key, message in [(2, "size 2"), (-3, "size 2"), ((0, 0), "1-dim"), (0.5, "integers")]:
            with self.subTest(key), self.assertRaisesRegex(IndexError, message):
                bodies[key]
        with self.assertRaisesRegex(KeyError, "no field `z`; it has: at, colour"):
            bodies["z"]

    def test_an_abstract_type_stays_closed(self):
        secret = self.program.secrets(1)[0]
        self.assertEqual((secret.shape, repr(secret)), ((), "<raido.Opaque secret.t>"))
        for use in (len, iter, lambda value: value[0]):
            with self.assertRaisesRegex(TypeError, "secret.t is an abstract type"):
                use(secret)

    def test_it_is_true_and_one_object_to_numpy_whatever_its_length(self):
        empty, points = self.program.points(0), self.program.points(2)
        self.assertTrue(empty and self.program.secrets(1)[0])
        held = np.array([points, points])
        self.assertEqual(held.shape, (2,))
        self.assertIs(held[1], points)

    def test_repr(self):
        self.assertEqual(
            repr(self.program.points(2)),
            "<raido.Opaque []point of shape (2,): [{'x': 0.0, 'y': 0.0}, {'x': 1.0, 'y': 10.0}]>",
        )
        self.assertEqual(repr(self.program.points(0)), "<raido.Opaque []point of shape (0,): []>")
        self.assertIn("(2, True), ..., (97, False), (98", repr(self.program.pairs(100)))
        self.assertIn("('dot',), ('circle', {", repr(self.program.shapes(3)))


class OpaqueArraysOnC(OpaqueArrays):
    backend = "c"
