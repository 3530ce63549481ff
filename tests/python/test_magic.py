"""The `%%futhark` cell magic, in a real IPython shell."""

import os
import tempfile
import unittest
from unittest import mock

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import raido
from support import HERE, examples


class Magic(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        with mock.patch.dict(os.environ, IPYTHONDIR=folder.name):
            cls.shell = InteractiveShell.instance(colors="nocolor")
        cls.addClassCleanup(cls.shell.history_manager.end_session)
        cls.shell.run_cell("%load_ext raido").raise_error()

    def run_cell(self, text):
        with capture_output() as captured:
            result = self.shell.run_cell(text)
        return result, captured.stdout + captured.stderr

    def value_of(self, text):
        result, printed = self.run_cell(text)
        self.assertTrue(result.success, printed)
        return result.result

    def test_entry_points_are_bound_and_bound_again(self):
        self.value_of("%%futhark\ndef helper = 2i32\nentry twice (xs: []i32) = map (* helper) xs")
        self.assertEqual(self.value_of("twice([1, 2]).tolist()"), [2, 4])
        self.assertIn("multicore", self.value_of("repr(twice.on_device([1]))"))
        self.assertNotIn("helper", self.shell.user_ns)
        self.value_of("%%futhark -b interpreter\nentry twice (x: i32) = x + x")
        self.assertEqual(self.value_of("twice(4)"), 8)

    def test_the_manuals_example(self):
        self.value_of(*examples("python.md", "ipython"))
        self.assertEqual(self.value_of("total([1, 2])"), 3)

    def test_a_named_module_with_options(self):
        self.shell.user_ns["chosen"] = "interpreter"
        self.value_of(
            "%%futhark sums --backend $chosen --entry-point count\n"
            "def count (n: i64) = iota n\nentry corner {x: i32} = {y = x} -- $chosen\n"
        )
        self.assertEqual(self.value_of("sums.corner({'x': 3})"), {"y": 3})
        self.assertIn("interpreter", self.value_of("repr(sums.count.on_device(1))"))
        self.assertEqual(self.value_of("repr(sums)"), "<raido.Module sums>")
        self.assertNotIn("corner", self.shell.user_ns)

    def test_imports_are_found_from_the_working_folder(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(HERE / "lib")
        self.value_of('%%futhark -b interpreter\nimport "scale"\nentry by xs = scale 2 xs')
        self.assertEqual(self.value_of("by([3]).tolist()"), [6])

    def test_a_compile_error_has_the_cells_lines_and_no_traceback(self):
        for blank_lines in (2, 0):
            cell = "\n" * blank_lines + "%%futhark\n\nentry broken (x: i32) =\n  x + y\n"
            result, printed = self.run_cell(cell)
            self.assertIsInstance(result.error_in_exec, raido.CompileError)
            self.assertRegex(printed, rf"^<cell>:{4 + blank_lines}:7: error: nothing called `y`")
            self.assertNotRegex(printed, r"Traceback|\.py")
        self.assertNotIn("broken", self.shell.user_ns)

    def test_a_failed_check_names_the_cells_line(self):
        self.value_of("%%futhark -b interpreter\nentry third (xs: []i32) =\n  xs[2]")
        self.assertIn("<cell>:3:", str(self.run_cell("third([1])")[0].error_in_exec))

    def test_a_name_that_python_lacks_is_reported(self):
        _, printed = self.run_cell("%%futhark -b interpreter\nentry f' = 1i32\nentry g = 2i32")
        self.assertIn('call m["f\'"]', printed)
        self.assertEqual(self.value_of("g()"), 2)

    def test_misuse_gets_one_line(self):
        for line, body, message in [
            ("-b fortran", "entry f = 1i32", "invalid choice: 'fortran'"),
            ("a.b", "entry f = 1i32", "`a.b` cannot name a module"),
            ("-b interpreter", "def f = 1i32", "no entry point"),
            ("--entry-point g", "entry f = 1i32", "no top-level function `g`"),
        ]:
            result, printed = self.run_cell(f"%%futhark {line}\n{body}")
            self.assertFalse(result.success)
            self.assertRegex(printed, f"^UsageError: .*{message}.*\n$")

    def test_help_lists_the_options(self):
        self.assertIn("--backend", self.shell.find_cell_magic("futhark").__doc__)
