#pragma once

#include <optional>
#include <random>

#include "ir/traverse.h"

namespace raido::interpret {

using Scalars = std::vector<ir::Constant>;

/// Evaluates scalars of a program that is not running, on demand and with bounded effort. Its
/// functions give nothing where that cannot be done.
class Sampler {
 public:
  explicit Sampler(const ir::Program& program);

  /// Applies a lambda that uses only its parameters and constants.
  std::optional<Scalars> apply(const ir::Lambda& lambda, const Scalars& arguments);
  std::optional<Scalars> constants(ir::OperandSpan operands);
  /// Values that the operands could have together. It follows the maps that made an array, and
  /// makes up small numbers for what it cannot see. Only an entry point's own are ever negative,
  /// since other numbers may obey rules that the operator relies on.
  std::optional<Scalars> sample(ir::OperandSpan operands);

 private:
  using Known = ir::OperandMap<ir::Constant>;
  using Result = std::optional<ir::Constant>;

  std::optional<Scalars> start(ir::OperandSpan operands, Known known, bool invents);
  Result value(ir::Operand operand, Known& known);
  Result compute(ir::Operand operand, Known& known);
  Result call(const ir::Call& call, int position, Known& known);
  Result element(ir::Operand array, Known& known);
  Result invent(ir::Operand operand);

  std::map<Name, const ir::Function*> functions_;
  ir::OperandSet inputs_;  ///< The parameters of entry points.
  std::minstd_rand random_;
  bool invents_ = false;
  int fuel_ = 0;
};

}  // namespace raido::interpret
