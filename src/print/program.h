#pragma once

#include "loops/program.h"
#include "print/c_text.h"
#include "print/definition.h"

namespace raido::print {

/// A program's code in C.
struct PrintedProgram {
  Code globals;  ///< Defines `struct rd_constants`.
  /// The tables, and then the functions. A task comes after those that it runs.
  std::vector<Definition> definitions;
  /// For a GPU: defines `rd_the_device_program`, which has the source of the kernels as a string.
  Code device_program;
  Code initialiser;    ///< The name of that function.
  Codes entry_points;  ///< Theirs, in the program's order.
  bool uses_vectors = false;
};

/// Spells an outlined program as C99. With `has_line_directives`, debuggers and profilers show the
/// lines of the source program.
PrintedProgram print_program(const loops::Program& program, bool has_line_directives);

}  // namespace raido::print
