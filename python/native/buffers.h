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

using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// The caller keeps the array until the call returns, so the library can drop the leaf without the
/// GIL.
detail::Leaf borrow(const HostArray& array);

void define_buffers(nb::module_& module);

}  // namespace raido::python
