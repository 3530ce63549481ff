#pragma once

#include <map>

#include "schedule/flow.h"

namespace raido::schedule::cpu {

/// An estimate, such as of processor cycles, as a polynomial in the program's sizes. It can be
/// compared when compiling by guessing the sizes, or emitted to be computed when running.
class Cost {
 public:
  /// What is assumed of a size that is not known.
  static constexpr double typical_size = 100;

  Cost(double constant = 0);

  Cost& operator+=(const Cost& other);
  friend Cost operator+(Cost first, const Cost& second) { return first += second; }
  Cost operator*(double factor) const;
  Cost operator*(Operand size) const;
  Cost operator*(OperandSpan sizes) const;

  /// The value where every size that is not a constant is `size`.
  double at(double size) const;
  /// The same polynomial, with a number in place of one size.
  Cost with(Operand size, double number) const;
  /// The same polynomial, with half of `limit_of(size)` in place of each size that has a limit.
  Cost halved(const std::function<Operand(Operand)>& limit_of) const;
  double typical() const { return at(typical_size); }
  /// Emits the value as an `f32`. `find` gives what stands for a size, or null if it is out of
  /// scope and must be guessed.
  Operand emit(ir::Builder& builder, const std::function<Operand(Operand)>& find) const;

 private:
  struct ById {
    bool operator()(const Operands& first, const Operands& second) const;
  };

  std::map<Operands, double, ById> terms_;
};

}  // namespace raido::schedule::cpu
