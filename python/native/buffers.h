// Arrays between Python and the library, through DLPack.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "raido/detail/leaves.hpp"

namespace raido::python {

namespace nb = nanobind;

/// Python's errors have a traceback, and need no line of C++.
constexpr Location nowhere = {nullptr, 0};

/// An array that the library holds.
struct Buffer {
  detail::Leaf leaf;

  /// Throws if it has been given up.
  detail::Leaf& held();
};

/// A dense array on the host, which the leaf refers to until the call returns.
detail::Leaf borrow(nb::handle array);

void define_buffers(nb::module_& module);

}  // namespace raido::python
