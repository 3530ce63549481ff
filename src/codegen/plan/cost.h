#pragma once

#include <functional>
#include <map>

#include "codegen/c/code.h"
#include "ir/value.h"

namespace raido::codegen {

/// An estimate, such as of processor cycles, as a polynomial in the program's sizes. It can be
/// compared when compiling by guessing the sizes, or written out to be computed when running.
class Cost {
 public:
  /// What is assumed of a size that is not known.
  static constexpr double typical_size = 100;

  Cost(double constant = 0);

  Cost& operator+=(const Cost& other);
  friend Cost operator+(Cost first, const Cost& second) { return first += second; }
  Cost operator*(double factor) const;
  Cost operator*(ir::Operand size) const;
  Cost operator*(ir::OperandSpan sizes) const;

  /// The value where every size that is not a constant is `size`.
  double at(double size) const;
  /// A `float` expression. `text` gives nothing for a size that is out of scope.
  Code code(const std::function<std::optional<Code>(ir::Operand)>& text) const;

 private:
  struct ById {
    bool operator()(const ir::Operands& first, const ir::Operands& second) const;
  };

  std::map<ir::Operands, double, ById> terms_;
};

}  // namespace raido::codegen
