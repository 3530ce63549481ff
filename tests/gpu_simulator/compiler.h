// What the stand-ins for NVRTC and hiprtc share: the C++ compiler makes a shared library of the
// kernels and device.h.
#pragma once

#include <algorithm>
#include <vector>

#include "image.h"

namespace simulator {

// Both vendors use these numbers.
constexpr int invalid_option = 5;
constexpr int compilation_failed = 6;

/// Gives the library, or nothing if the source is wrong. Of the options, only the definitions of
/// macros count.
std::string compile_kernels(const std::string& source, const std::vector<const char*>& options);

/// The line that goes ahead of a library in an image.
std::string header_for(bool is_text, int version, int architecture, const std::string& library);

template <class Container, class T>
int copy_out(const Container& all, T* to) {
  std::ranges::copy(all, to);
  return 0;
}

}  // namespace simulator
