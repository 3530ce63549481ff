#pragma once

// How each operation of the core IR is lowered, unless its site has another way. Each binds the
// statement's results.

#include "loops/lower/lowering.h"

namespace raido::loops {

#define RAIDO_DECLARE(name)                                                \
  void lower_operation(Lowering& lowering, const ir::Statement& statement, \
                       const ir::name& operation);
RAIDO_OPERATIONS(RAIDO_DECLARE)
#undef RAIDO_DECLARE

/// What the host knows of a size that is chosen when the program runs. A parameter that the user
/// has not set is negative.
Expression raw_size(Lowering& lowering, const ir::Tuning& tuning);
/// The size that a `Tuning` stands for, given that.
Expression chosen_size(Lowering& lowering, const ir::Tuning& tuning, Expression raw);

/// The message of a failed check with its backtrace, as a format in which `%` is doubled.
/// `placeholder` gives what stands for each value.
std::string failure_format(const ir::Assert& check,
                           const std::function<std::string(Operand)>& placeholder);

}  // namespace raido::loops
