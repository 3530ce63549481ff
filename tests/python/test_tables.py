"""Arrays of records as tables of pandas, Arrow and Polars, and their columns as arrays."""

import sys
import unittest

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from numpy.testing import assert_array_equal

import raido
from raido import _tables
from support import HERE, records, run

XS, YS = np.float32([1, 2]), np.float32([3, 4])


def tables(columns):
    """The same columns as each kind of table."""
    table = pa.table(columns)
    return [
        table,
        table.to_batches()[0],
        table.to_struct_array(),
        table.to_struct_array().chunk(0),
        pa.concat_tables([table[:1], table[1:]]),
        table.to_reader(),
        pl.DataFrame(table),
        table.to_pandas(),
        table.to_pandas(types_mapper=pd.ArrowDtype),
    ]


def columns(values, arrow_type, pandas_type):
    """The same values as each kind of column."""
    array = pa.array(values, arrow_type)
    return [
        array,
        pa.concat_arrays([array, array])[len(array) :],
        pa.chunked_array([array[:1], array[1:]]),
        pl.Series(array),
        pd.Series(array, dtype=pd.ArrowDtype(arrow_type)),
        pd.Series(values, dtype=pandas_type),
        pd.Series(values, dtype=object),
    ]


def plain(value):
    """An opaque array as Python's lists and dicts, read without any table."""
    if isinstance(value, dict):
        return {name: plain(field) for name, field in value.items()}
    if isinstance(value, tuple):
        return value[0]
    return value.tolist() if hasattr(value, "tolist") else [plain(each) for each in value]


class Reading(unittest.TestCase):
    def refused(self, entry, arguments, error, message):
        for argument in arguments:
            with self.subTest(argument), self.assertRaisesRegex(error, message):
                records()[entry](argument)

    def test_columns_are_found_by_name_and_others_are_left_alone(self):
        for table in tables({"y": YS, "notes": [["a"], None], "x": XS}):
            with self.subTest(table):
                self.assertEqual(records().area(table), 11)
        for table in tables({"width": [2, 3], "height": [4, 5]}):
            assert_array_equal(records().boxes(table), [8, 15])
        for table in [*tables({"1": [True], "0": [7]}), pd.DataFrame([(7, True)])]:
            self.assertEqual(list(records().same_pairs(table)), [(7, True)])

    def test_bad_tables(self):
        self.refused("area", tables({"x": XS, "z": YS}), TypeError, "`ps` .* no column `y`.*: x, z")
        self.refused("area", tables({"x": XS, "y": [1.0, 2.0]}), TypeError, "`y` .* float32, not")
        self.refused("area", tables({"x": XS, "y": ["a", "b"]}), TypeError, "`y` .* float32, not")
        twice = pa.table([XS, YS, YS], ["x", "y", "y"])
        self.refused("area", [twice, twice.to_pandas()], TypeError, "more than one column `y`")
        holed = pa.StructArray.from_arrays([XS, YS], ["x", "y"], mask=pa.array([False, True]))
        self.refused("area", [holed, holed.to_pandas()], ValueError, r"`ps` .* missing values \(1")
        self.refused("area", [pa.array(XS)], TypeError, "`ps` .* a table or structs")
        self.refused("weighted", tables({"index": [1]}), TypeError, "no column `size`")
        rows = tables({"id": [1], "shape": ["dot"]})
        self.refused("same_labelled", rows, TypeError, "field `shape` .* a column cannot hold")

    def test_attributes_still_serve_as_fields(self):
        assert_array_equal(records().weighted(pd.DataFrame({"size": [2, 3]}, [5, 6])), [10, 18])
        assert_array_equal(records().ends(pa.array([[1, 2], [3]])), [2, 3])
        self.assertEqual(records().norm(pd.DataFrame({"x": XS, "y": YS}).iloc[1]), 6)

    def test_a_table_of_floats_is_still_a_matrix(self):
        data = {"a": [1.0, 2.0], "b": [3.0, 4.0]}
        for table in (pd.DataFrame(data), pa.table(data), pl.DataFrame(data)):
            assert_array_equal(records().matrix(table), [[1, 3], [2, 4]])

    def test_columns_are_arrays(self):
        for entry, values, arrow_type, pandas_type in [
            ("ints", [2**62 + 1, -1], pa.int64(), "Int64"),
            ("ints", [], pa.int64(), "int64"),
            ("ints", [5, 3, 5], pa.int64(), "category"),
            ("flags", [True, False, True], pa.bool_(), "boolean"),
            ("matrix", [[1.0, 2.0], [3.0, 4.0]], pa.list_(pa.float64()), object),
            ("matrix", [[1.0, 2.0], [3.0, 4.0]], pa.list_(pa.float64(), 2), object),
        ]:
            for column in columns(values, arrow_type, pandas_type):
                with self.subTest(column):
                    self.assertEqual(records()[entry](column).tolist(), values)

    def test_encoded_columns(self):
        array = pa.array([5, 5, 3])
        for column in (array.dictionary_encode(), pa.compute.run_end_encode(array)):
            assert_array_equal(records().ints(column), [5, 5, 3])
        tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.eye(3))
        assert_array_equal(records().matrix(tensors[1:]), np.eye(3)[1:])
        self.refused("ints", [pa.array([5, None]).dictionary_encode()], ValueError, "missing")

    def test_plain_columns_are_not_copied(self):
        numbers = np.arange(4.0)
        array = pa.array(numbers)
        for column in (array, pa.chunked_array([array]), pd.Series(numbers, copy=False)):
            self.assertTrue(
                np.shares_memory(_tables.elements_of(column, numbers.dtype, 1, ""), numbers)
            )

    def test_a_missing_float_is_nan_and_anything_else_missing_is_refused(self):
        for column in columns([1.5, None], pa.float64(), "Float64"):
            assert_array_equal(records().floats(column), [1.5, np.nan])
        for column in columns([1, None], pa.int64(), "Int64"):
            assert_array_equal(records().floats(column), [1, np.nan])
        message = r"`xs` .* missing values \(1\)"
        self.refused("ints", columns([1, None], pa.int64(), "Int64"), ValueError, message)
        self.refused("flags", columns([True, None], pa.bool_(), "boolean"), ValueError, message)
        rows = columns([[1.0], None], pa.list_(pa.float64()), object)
        self.refused("matrix", rows, ValueError, message)
        large = [2**53 + 1, None]
        self.refused("floats", [pa.array(large), pd.array(large)], OverflowError, "`xs`")

    def test_bad_columns(self):
        ragged = columns([[1.0], [2.0, 3.0], []], pa.list_(pa.float64()), object)
        self.refused("matrix", ragged, ValueError, "`xs` of `matrix`")
        self.refused("ints", columns([1.5], pa.float64(), "Float64"), TypeError, "`xs` .* int64")
        self.refused("matrix", columns([1.5], pa.float64(), "Float64"), TypeError, "not rank 1")
        times = pd.Series(pd.to_datetime(["2020-01-01"]))
        self.refused("ints", [times, pa.array(times), pl.Series(times)], TypeError, "`xs` .* int64")

    def test_strings_name_the_constructors_of_a_sum(self):
        names = ["red", "blue", "red"]
        encoded = [pa.array(names).dictionary_encode(), pl.Series(names, dtype=pl.Categorical)]
        for column in columns(names, pa.string(), "category") + encoded:
            self.assertEqual(records().reds(column), 2)
        self.refused("reds", columns(["red", "pink"], pa.string(), str), ValueError, "not 'pink'")
        self.refused("reds", columns(["red", None], pa.string(), str), ValueError, "missing")
        self.refused("reds", columns([0], pa.int64(), int), TypeError, "`cs` .* strings")


class Writing(unittest.TestCase):
    def test_pandas(self):
        frame = records().bodies(2).to_pandas()
        names = "at.x at.y colour hit track.x track.y weights".split()
        self.assertEqual(list(frame.columns), names)
        self.assertEqual(list(map(str, frame.dtypes[1:4])), ["float32", "category", "bool"])
        self.assertEqual(frame["colour"].tolist(), ["red", "blue"])
        assert_array_equal(frame["weights"][1], np.int16([1, 2, 3]), strict=True)
        points = records().points(3)
        pd.testing.assert_frame_equal(pd.DataFrame(points), points.to_pandas())

    def test_a_frame_may_be_changed(self):
        points = records().points(2)
        frame = points.to_pandas()
        frame.loc[1, "x"] = 5
        self.assertEqual((records().area(frame), records().area(points)), (50, 10))

    def test_arrow_and_polars(self):
        bodies = records().bodies(3)
        for table in (bodies.to_arrow(), pa.table(bodies), pa.record_batch(bodies)):
            table.validate(full=True)
            self.assertEqual(table.to_pylist(), plain(bodies))
            self.assertEqual(table.schema.field("weights").type, pa.list_(pa.int16(), 3))
        self.assertEqual(pl.DataFrame(bodies).to_dicts(), plain(bodies))
        for grid in (records().grid(2, 3), records().grid(2, 0)):
            self.assertEqual(pa.array(grid).to_pylist(), plain(grid))

    def test_round_trips(self):
        bodies = records().bodies(3)
        table = bodies.to_arrow()
        for each in (
            *(bodies.to_pandas(), table, table.flatten(), pl.DataFrame(bodies)),
            table.to_pandas(),
            table.to_pandas(types_mapper=pd.ArrowDtype),
        ):
            with self.subTest(each):
                self.assertEqual(plain(records().same_bodies(each)), plain(bodies))
        grid = records().grid(2, 3)
        self.assertEqual(plain(records().same_grid(pa.array(grid))), plain(grid))
        self.assertEqual(len(records().same_bodies(records().bodies(0).to_arrow())), 0)
        self.assertEqual(len(records().same_pairs(records().pairs(0).to_pandas())), 0)

    def test_lists_of_constructors(self):
        program = raido.compile("entry f (rows: []{path: [2](#up | #down)}) = rows", "interpreter")
        wanted = [{"path": ["up", "down"]}, {"path": ["down", "down"]}]
        rows = program.f(pd.DataFrame(wanted))
        for table in (rows.to_pandas(), rows.to_arrow(), pl.DataFrame(rows)):
            self.assertEqual(plain(program.f(table)), wanted)

    def test_what_no_table_can_hold(self):
        for value, message in [
            (records().labelled(1), "field `shape` has the type #circle"),
            (records().grid(1, 1), "one-dimensional array of records"),
            (records().secrets(1), "one-dimensional array of records"),
        ]:
            for convert in (value.to_pandas, value.to_arrow):
                with self.assertRaisesRegex(TypeError, message):
                    convert()


class Optional(unittest.TestCase):
    def test_nothing_optional_is_imported_until_it_is_needed(self):
        script = """
import sys, types
from support import records
assert records().area(records().points(3)[1:]) == 50
assert records().norm(types.SimpleNamespace(x=1, y=2)) == 3
assert list(records().octets(bytearray(b"a"))) == [97]
assert not {"pandas", "pyarrow", "IPython"} & sys.modules.keys()
sys.modules["pyarrow"] = None
class Table:
    def __arrow_c_stream__(self): ...
try:
    records().area(Table())
except ImportError as error:
    print(error)
"""
        printed = run(sys.executable, "-c", script, cwd=HERE)
        self.assertRegex(printed, "`ps` of `area` is Arrow data, and reading it needs pyarrow")
