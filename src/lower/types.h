#pragma once

#include <functional>

#include "lower/value.h"

namespace raido::lower {

class Evaluator;

using ScopedType = Scoped<check::Type>;
using ScopedSize = Scoped<check::Expression>;
using Symbols = std::vector<check::Symbol*>;

/// Evaluates types and sizes, and finds the values of type and size parameters.
class TypeEvaluator {
 public:
  TypeEvaluator(Evaluator& evaluator, ir::Context& context)
      : evaluator_(evaluator), context_(context) {}

  /// Gives the operand to use for a size, or null to leave it unknown.
  using SizeReader = std::function<Operand(ScopedSize)>;
  /// The model of a type (see `Value`). Emits code for those of its sizes that are known here.
  Value model_of(ScopedType type);
  Value model_of(ScopedType type, const SizeReader& read);
  /// The model of a type with its sizes left unknown. It emits no code.
  Value structure_of(ScopedType type);
  /// Evaluates a size, or gives null if it is not known here.
  Operand size_of(ScopedSize size);
  /// Whether everything that the size mentions has a value here.
  bool is_known(ScopedSize size);
  /// Replaces an outermost type parameter or abstract type by the type that it stands for. One that
  /// is bound to a model stays as it is.
  ScopedType resolve(ScopedType type);
  /// Reads sizes and type parameters off a value: matching `[n]t` against an array binds `n` to its
  /// length and `t` to the model of a row. It binds in `target` only those of `wanted` that are not
  /// bound there yet. `depth` is the number of the value's outer dimensions to skip.
  void match(ScopedType type, const Value& value, const Symbols& wanted, Frame& target,
             int depth = 0);
  /// Binds the parameters of the scheme that `target` lacks to what the checker inferred at `use`.
  void instantiate(const check::Scheme& scheme, Scoped<check::Expression> use, Frame& target);
  /// A value of the model's type, with 0 for unknown sizes. Unless `zeroed`, its arrays' elements
  /// are unspecified.
  Value blank(const Value& model, bool zeroed = true);
  /// Evaluates now the sizes in `type` that read an array. Other sizes wait until they are needed,
  /// but by then the array might have been updated.
  void settle_sizes(const check::Type& type);

 private:
  /// Follows a size parameter to the unevaluated size that it is bound to.
  ScopedSize resolve(ScopedSize size);
  /// A size of a definition's type, and the size in its place at a use.
  using SizePairs = std::vector<std::pair<ScopedSize, ScopedSize>>;
  /// Binds the `wanted` types in `pattern` to the corresponding parts of `actual`, unevaluated, and
  /// adds their `sizes`.
  void match(ScopedType pattern, ScopedType actual, const Symbols& wanted, Frame& target,
             SizePairs& sizes);
  /// Binds the `wanted` sizes, unevaluated.
  void match(const SizePairs& sizes, Symbols wanted, Frame& target);
  void match(ScopedSize pattern, ScopedSize actual, const Symbols& wanted, Frame& target);

  Evaluator& evaluator_;
  ir::Context& context_;
};

}  // namespace raido::lower
