#pragma once

#include "print/names.h"

namespace raido::print {

/// Spells the program's kernels in GLSL. After runtime/shaders/head.glsl, each has a section of its
/// own, with the tables and functions that it uses.
Code print_shaders(const loops::Program& program, Names& names);

}  // namespace raido::print
