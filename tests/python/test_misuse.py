"""Misuse of the C++ API is a compile-time error that says what is wrong."""

import re
import subprocess
import unittest

from support import ROOT

# Each has its own types, since a compiler reports a failed instantiation only once.
CASES = [
    ("Exp<int> x, Exp<float> y", "x + y", "different types; convert one with raido::cast"),
    ("Exp<short> x", "x * 0.5", "different types; convert one with raido::cast"),
    ("Exp<long> x", "sqrt(x)", "needs floats"),
    ("Exp<int> x", "x > 0 ? 1 : 2", "C++ cannot branch on it"),
    ("Vec<int> xs, Mat<int> ys", "zip(xs, ys)", "differ in rank"),
    ("Vec<int> xs", "xs(0, 1)", "more indices than the array's rank"),
    ("Vec<int> xs", "xs[1.5]", "must be an integer"),
    ("Vec<int> xs", "transpose(xs)", "has no such axis"),
    ("Vec<int> xs", "fold(std::plus{}, 0.5, xs)", "wrong element type or rank"),
    ("Vec<int> xs, Vec<float> ys", "concatenate(xs, ys)", "wrong element type or rank"),
    ("Vec<int> xs", "map([](Exp<float> x) { return x; }, xs)", "cannot be called with these"),
    (
        "Mat<int> xs",
        "stencil([](auto at) { return at(1); }, Boundary::Wrap, xs)",
        "as many offsets",
    ),
    (
        "Vec<float> xs",
        "stencil([](auto at) { return at(at(0)); }, Boundary::Wrap, xs)",
        "must be an integer",
    ),
    ("Vec<float> xs", "grad([](auto ys) { return ys; }, xs)", "gives one float"),
    ("Vec<std::string> xs", "0", "an element must be"),
    ("Function<int(Array<float>)> f", "f(std::vector{1.0})", "argument has the wrong element type"),
    ("Function<int(Array<int, 2>)> f", "f(std::vector{1})", "argument has the wrong rank"),
    ("Function<int(Array<int>)> f", "f(1)", "must be an array"),
    ("Device d", "compile(d, [](auto x) { return x; })", "name the types of a generic"),
    ("Device d", "compile(d, [](float x) { return x; })", "parameters must be raido::Exp"),
]


class Misuse(unittest.TestCase):
    def test_the_first_error_of_each_explains_it(self):
        source = "#include <raido/raido.hpp>\nusing namespace raido;\n"
        for number, (parameters, expression, _) in enumerate(CASES):
            source += f'#line 1 "case{number}"\n'
            source += f"void misuse{number}({parameters}) {{ (void)({expression}); }}\n"
        command = ["g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"]
        printed = subprocess.run(command, input=source, capture_output=True, text=True).stderr
        first_errors, case = {}, None
        for line in printed.splitlines():
            if found := re.match(r"case(\d+):", line):
                case = int(found[1])
            if " error: " in line:
                first_errors.setdefault(case, line)
        for number, (_, expression, message) in enumerate(CASES):
            with self.subTest(expression):
                self.assertRegex(first_errors.get(number, ""), f"raido: .*{re.escape(message)}")
