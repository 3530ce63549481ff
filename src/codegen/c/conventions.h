#pragma once

// What the CPU's and the GPU's code have in common with the run-time system.

#include <functional>

#include "codegen/c/code.h"
#include "ir/program.h"

namespace raido::codegen {

/// Where an entry point finds one parameter of its function.
struct Argument {
  ir::Operand parameter;
  Code text;    ///< The scalar, or an array's `rd_leaf`.
  Codes shape;  ///< Of an array.
};

std::vector<Argument> arguments_of(const ir::EntryPoint& entry, const ir::Function& function);

/// The message of a failed check with its backtrace, as a format in which `%` is doubled.
/// `placeholder` gives what stands for each value.
std::string failure_format(const ir::Assert& check,
                           const std::function<std::string(ir::Operand)>& placeholder);

}  // namespace raido::codegen
