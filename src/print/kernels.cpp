#include "print/kernels.h"

#include <fmt/format.h>

#include <algorithm>

#include "print/runtime.h"
#include "print/shaders.h"
#include "print/statements.h"

namespace raido::print {
namespace {

/// What a device must have to run the kernels.
struct Features {
  bool has_f64 = false;
  bool has_wide_atomics = false;
  bool has_narrow_atomics = false;
  bool has_locks = false;

  void add(const loops::Statement& statement) {
    if (statement.is<loops::Atomic>() || statement.is<loops::CompareSwap>()) {
      const int bytes = size_in_bytes((*parts_of(statement).uses[0])->element());
      has_wide_atomics |= bytes == 8;
      has_narrow_atomics |= bytes < 4;
    }
    for (const Expression* variable : parts_of(statement).binds) {
      has_f64 |= (*variable)->element() == Scalar::F64;
    }
    loops::for_each_node(statement, [&](Expression node) {
      has_f64 |= node->element() == Scalar::F64;
      has_locks |= node->calls(loops::intrinsics::try_lock);
    });
  }
};

Code print_kernel(const loops::Function& kernel, Names& names) {
  names.begin_function();
  const ExpressionPrinter spell(names, kernel);
  Code parameters;
  for (const Expression each : kernel.parameters) {
    const bool is_input = std::ranges::count(kernel.inputs, each) != 0;
    parameters +=
        fmt::format(", {} {}", is_input ? "rd_input" : spell.type(each->type), names(each));
  }
  return fmt::format("\nRD_KERNEL {}(RD_KERNEL_PARAMETERS{}{}) {{\n{}}}\n", names(kernel.name),
                     parameters, kernel.has_pool ? " RD_POOL_PARAMETER" : "",
                     print_body(kernel, names, false));
}

Features features_of(const loops::Program& program) {
  Features features;
  for (const loops::Function& function : program.functions) {
    if (function.role == loops::Function::Role::Kernel) {
      loops::for_each_statement(function.body,
                                [&](const loops::Statement& each) { features.add(each); });
    }
  }
  return features;
}

Code print_source(const loops::Program& program, Names& names, const Features& features) {
  if (program.target->gpu->dialect == target::Dialect::Glsl) {
    return print_shaders(program, names);
  }
  Code code;
  for (const loops::Table& table : program.tables) {
    if (table.name->type.space == loops::Space::Constant) {
      code += "RD_CONSTANT " + print_table(table, names);
    }
  }
  for (const loops::Function& function : program.functions) {
    if (function.role == loops::Function::Role::Kernel) {
      code += print_kernel(function, names);
    }
  }
  const bool is_opencl = program.target->gpu->dialect == target::Dialect::OpenCL;
  return fmt::format("{}{}{}{}{}{}", features.has_f64 ? "" : "#define RD_NO_F64\n",
                     features.has_wide_atomics ? "#define RD_WIDE_ATOMICS\n" : "",
                     features.has_narrow_atomics ? "#define RD_NARROW_ATOMICS\n" : "",
                     features.has_locks ? "#define RD_LOCKS\n" : "",
                     RuntimePaster().paste(is_opencl ? "gpu/device.h" : "gpu/device_cuda.h"), code);
}

}  // namespace

Code print_device_program(const loops::Program& program, Names& names) {
  const Features features = features_of(program);
  const Code source = print_source(program, names, features);
  Code text = "RD_DATA const rd_device_program rd_the_device_program = {\n";
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = source.find('\n', at) + 1;
    text += "  " + string_literal(source.substr(at, end - at)) + "\n";
  }
  text += "  , (const rd_kernel[]){\n";
  for (const auto& [kernel, location, can_fail, is_numbered] : program.launches) {
    text += fmt::format("    {{{}, {}, {}, {}}},\n", string_literal(names(kernel)),
                        string_literal(location.describe()), can_fail, is_numbered);
  }
  text += "    {NULL, NULL, false, false}},\n  (const char* const[]){\n    NULL";
  for (const std::string& format : program.failures) {
    text += ",\n    " + string_literal(format);
  }
  return text + fmt::format(
                    "}},\n  .uses_f64 = {}, .uses_wide_atomics = {}, .uses_locks = {},\n"
                    "  .threads = {}\n}};\n",
                    features.has_f64, features.has_wide_atomics, features.has_locks,
                    program.callers.block ? program.callers.block->threads() : 0);
}

}  // namespace raido::print
