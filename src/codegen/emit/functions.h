#pragma once

#include <array>
#include <map>
#include <set>

#include "codegen/c/code.h"
#include "ir/program.h"
#include "support/remark.h"

namespace raido::codegen {

/// A program's code in C.
struct Functions {
  /// Defines `struct rd_constants`, `rd_initialise`, and the functions of `entry_points`.
  std::string text;
  Codes entry_points;  ///< In the program's order, as `rd_entry` wants them.
  /// How much text each part has that can be compiled on its own. The first also takes the tables.
  std::array<std::size_t, 32> part_sizes{};
  std::vector<Name> tuning_names;
  bool uses_vectors = false;
  bool recursive = false;

  /// The SOACs that count as `Threaded`, `Vectorised`, `Tiled`, `Interior` and `Staged`.
  std::map<std::string, std::set<const ir::Statement*>> counted;
  std::vector<Remark> remarks;
};

Functions emit_functions(const ir::Program& program, ir::Context& context);

}  // namespace raido::codegen
