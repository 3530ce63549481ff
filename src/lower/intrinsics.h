#pragma once

#include "lower/evaluator.h"

namespace raido::lower {

/// An intrinsic with all of its arguments.
struct Invocation {
  Evaluator& evaluator;
  ir::Builder& builder;
  const Closure& closure;

  const Value& operator[](std::size_t position) const { return closure.arguments[position]; }
  const Value& last() const { return closure.arguments.back(); }
  std::string_view name() const { return closure.intrinsic.text(); }
  ScopedType result_type() const;
};

using Intrinsic = Value (*)(const Invocation&);

/// Null if the name is not that of an intrinsic of this family.
Intrinsic find_array_intrinsic(std::string_view name);
Intrinsic find_combinator(std::string_view name);

Value apply_intrinsic(Evaluator& evaluator, const Closure& closure);

}  // namespace raido::lower
