#pragma once

// The loop IR as text, for people to read. docs/loop-ir.md describes it.

#include "loops/program.h"

namespace raido::loops {

std::string to_text(const Program& program);
std::string to_text(const Statement& statement);

/// A key that is equal for functions that differ only in their names.
std::string structural_key(const Function& function);

}  // namespace raido::loops
