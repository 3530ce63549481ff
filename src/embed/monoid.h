#pragma once

#include "embed/tracer.h"

namespace raido::embed {

/// A user's operator with a neutral element, which the IR needs and users need not give.
///
/// The neutral element is known if the user promised one, or if the operator is one scalar
/// operation on each field. Otherwise a *total* starts with a flag that says whether it has a
/// value.
class Monoid {
 public:
  /// `arrays` hold the elements. `is_flipped` swaps the operands, for working from the right.
  Monoid(Tracer& tracer, const detail::Operator& op, const Operands& arrays,
         bool is_flipped = false);

  const Operands& neutral() const { return combiner_.neutral; }
  /// A new copy each time, as each statement needs its own.
  ir::Combiner combiner() const { return ir::clone(tracer_.context, combiner_); }
  /// As `combiner`, on totals behind a flag that says that a segment starts there.
  ir::Combiner segmented_combiner() const;

  /// The total of one element.
  Operands total_of(const Operands& element) const;
  /// The user's initial value, if there is one, combined with the total.
  Operands finish(const Operands& total) const;

 private:
  ir::Lambda flagged_lambda() const;

  Tracer& tracer_;
  ir::Lambda combine_;
  Operands initial_;
  ir::Combiner combiner_;
  bool is_flagged_ = false;
};

/// For each position, `first` if `condition` holds and otherwise `second`.
Operands select_each(Tracer& tracer, Operand condition, OperandSpan first, OperandSpan second);

}  // namespace raido::embed
