#pragma once

// The type checker. It turns source files into the checked program of tree/program.h, in which
// every name is resolved and every expression has a type with sizes. Take this definition:
//
//     def positives xs = filter (> 0i32) xs
//
// It goes through four phases, which modules/ runs on each definition as it walks the declarations:
//
//     types/         resolves names and infers types without sizes:   []i32 -> []i32
//     sizes/         infers the sizes:                                [n]i32 -> ?[m].[m]i32
//     rules/         checks patterns, recursion and the order in which sizes are computed
//     consumption/   checks that nothing is used after it has been updated in place
//
// Comments call types/ the *first pass* and sizes/ the *second pass*. An editor, which checks the
// same files again and again, uses workspace.h in place of this.

#include <map>
#include <string>
#include <vector>

#include "check/tree/program.h"

namespace raido::check {

struct Options {
  /// Top-level definitions to treat as if they had been declared with `entry`.
  std::vector<std::string> extra_entry_points;
  /// The texts of imported files, by path. Others are read from the disk.
  std::map<std::string, std::string> imports;
  /// Accept only what Futhark does: sizes are compared as they are spelled, and there is no
  /// standard library.
  bool is_strict = false;
};

/// Reads, parses and checks a program, its imports and the prelude. Throws a CompileError with
/// every fault found, or a UserError if the file cannot be read. Source files live as long as the
/// process. Needs `run_on_large_stack`.
Program check_program(const std::string& path, const Options& options = {});

/// As `check_program`, for a file that would be at `path` and holds `text`.
Program check_source(const std::string& path, std::string text, const Options& options = {});

}  // namespace raido::check
