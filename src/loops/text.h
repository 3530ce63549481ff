#pragma once

// The loop IR as text, for people to read. docs/loop-ir.md describes it.

#include "loops/program.h"

namespace raido::loops {

std::string_view name_of(Stage stage);
std::string to_text(const Program& program);
std::string to_text(const Statement& statement);

}  // namespace raido::loops
