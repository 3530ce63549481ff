#pragma once

#include "print/names.h"

namespace raido::print {

/// The name of the array that stands for a block's pool.
constexpr std::string_view shader_pool = "pool";

Code shader_literal(ir::Constant constant);

/// Spells the expressions of a kernel in GLSL, once the pass `fit-shaders` has been over it.
class ShaderSpeller {
 public:
  explicit ShaderSpeller(Names& names) : names_(names) {}

  Code operator()(Expression node);
  /// An `Element` that is not in main memory.
  Code in_array(Expression element);
  /// A statement without its semicolon.
  Code store(Expression element, Expression value);

 private:
  Code operand(Expression node);
  Code arguments(const Expressions& operands);
  Code primitive(Expression node);
  Code intrinsic(Expression node);
  Code in_memory(std::string_view action, Expression element, const Code& more);

  Names& names_;
};

}  // namespace raido::print
