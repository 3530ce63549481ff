#pragma once

#include <optional>

#include "optimise/analysis.h"

namespace raido::optimise {

/// `constant + coefficient * atom + ...` over the integers, with the atoms in order of age.
struct Linear {
  using Number = __int128;
  struct Term {
    Operand atom;
    Number coefficient;
  };

  Number constant = 0;
  std::vector<Term> terms;

  /// `*this + factor * other`
  Linear plus(const Linear& other, Number factor = 1) const;
  Linear plus(Number number) const { return {constant + number, terms}; }
  /// Equal to an integer operand up to wrapping, seen through a few additions and scalings.
  static Linear of(Operand operand, int depth = 6);
};

/// What is known of integers and conditions at one point of a walk through the program.
///
/// A fact is a linear form that is not negative. A goal is proved by eliminating its youngest
/// atom with a fact or with the atom's definition, within a fixed budget of steps.
class Ranges {
 public:
  void open_scope() { scopes_.push_back(undo_.size()); }
  void close_scope();

  /// `certificate` is that of the assertion which makes it so, if it is an assertion. A long chain
  /// of `&&` or `||` is followed only to the `depth`.
  void assume(Operand condition, bool truth, Operand certificate = nullptr, int depth = 32);
  /// `0 <= index < bound`, inside a loop.
  void assume_index(Operand index, Operand bound);
  /// `size` is a dimension of an array that exists.
  void assume_size(Operand size);

  /// Whether the condition is known to have the value `truth`. Uses what assertions have
  /// established only if there are `certificates`, to which it adds those that it relied on.
  bool proves(Operand condition, bool truth, Operands* certificates = nullptr);
  /// Whether `low + gap <= high`.
  bool proves_order(Operand low, Operand high, int gap = 0);
  bool proves_natural(Operand operand);
  /// The value of a comparison or a logical operation, if it is known.
  std::optional<bool> decide(const ir::Primitive& operation);

 private:
  struct Fact {
    Linear form;
    Operand certificate;
  };
  struct Truth {
    bool value;
    Operand certificate;
  };

  void add_fact(const Linear& form, Operand certificate);
  void start_proof(Operands* certificates);
  bool relies_on(Operand certificate);
  bool holds(Operand condition, bool truth);
  bool holds(const ir::Primitive& operation, bool truth);
  bool is_natural(const Linear& goal);
  bool is_natural_by_definition(const Linear& rest, Linear::Term term,
                                const ir::Primitive& definition);
  bool fits(const Linear& form, Scalar type);
  /// Equal to the operand with no wrapping: at worst, the operand as an atom.
  Linear exact(Operand operand);
  Linear difference(Operand high, Operand low) { return exact(high).plus(exact(low), -1); }

  ir::OperandMap<std::vector<Fact>> facts_;  ///< By their youngest atom.
  ir::OperandMap<Truth> truths_;
  std::vector<std::pair<Operand, bool>> undo_;  ///< A key, and whether it is one of `facts_`.
  std::vector<std::size_t> scopes_;
  Operands* certificates_ = nullptr;
  int budget_ = 0;
};

}  // namespace raido::optimise
