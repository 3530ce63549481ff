#pragma once

#include <array>

#include "loops/program.h"
#include "print/c_text.h"

namespace raido::print {

/// A program's code in C.
struct PrintedProgram {
  /// Defines `struct rd_constants` and every function. For a GPU, it also defines
  /// `rd_the_device_program`, which has the source of the kernels as a string.
  Code text;
  Code initialiser;    ///< The name of that function.
  Codes entry_points;  ///< Theirs, in the program's order.
  /// How much text each part has that can be compiled on its own. The first also takes the data.
  std::array<std::size_t, 32> part_sizes{};
  bool uses_vectors = false;
};

/// Spells an outlined program as C99. With `has_line_directives`, debuggers and profilers show the
/// lines of the source program.
PrintedProgram print_program(const loops::Program& program, bool has_line_directives);

}  // namespace raido::print
