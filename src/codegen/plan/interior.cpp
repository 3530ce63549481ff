#include "codegen/plan/interior.h"

#include <fmt/format.h>

#include <algorithm>

namespace raido::codegen {

using namespace ir;

namespace {

/// `sign * index + offset`, which equals a variable as far as its type has bits.
struct Affine {
  int sign;
  Code offset;
};

Code wrapping(Op op, const Code& x, const Code& y) {
  if (number_in(x) && number_in(y)) {
    return op == Op::Add ? plus(x, y) : minus(x, y);
  }
  return y == "0" ? x : scalar_operation(op, Scalar::I64, Scalar::I64, {x, y});
}

class Finder {
 public:
  Finder(const Statement& statement, Context& context, const std::function<Code(Operand)>& text)
      : soac_(*statement.as<Soac>()),
        outside_(free_set(statement)),
        context_(context),
        text_(text) {
    affine_[soac_.index] = {1, "0"};
  }

  Interior run() {
    visit_body(soac_.body);
    return std::move(interior_);
  }

 private:
  const Affine* affine(Operand operand) const {
    const auto found = affine_.find(operand);
    return found != affine_.end() ? &found->second : nullptr;
  }

  /// The code for an integer that is the same in every iteration, as it is before the loop.
  std::optional<Code> fixed(Operand operand) const {
    if (!is_integer(operand->element())) {
      return std::nullopt;
    }
    if (operand->is_constant()) {
      return literal({Scalar::I64, operand->constant.bits});
    }
    const auto found = computed_.find(operand);
    return outside_.contains(operand) ? text_(operand)
           : found != computed_.end() ? std::optional(found->second)
                                      : std::nullopt;
  }

  std::optional<bool> truth(Operand operand) const {
    const auto found = interior_.known.find(operand);
    operand = found != interior_.known.end() ? found->second : operand;
    return operand->is_constant() ? std::optional(operand->is(1)) : std::nullopt;
  }

  void require(const Affine& value, bool at_least, const Code& limit) {
    const Interior::Bound bound{value.sign, value.offset, at_least, limit};
    if (std::find(interior_.bounds.begin(), interior_.bounds.end(), bound) ==
        interior_.bounds.end()) {
      interior_.bounds.push_back(bound);
    }
  }

  /// Makes the affine form the variable's true value, by keeping it within the type's range.
  const Affine& exactly(Operand variable) {
    const Affine& value = *affine(variable);
    const Scalar type = variable->element();
    if (type != Scalar::I64) {
      require(value, true, std::to_string(Constant::lowest(type).integer()));
    }
    if (size_in_bytes(type) < 8) {
      require(value, false, std::to_string(Constant::highest(type).integer()));
    }
    return value;
  }

  void equate(Operand result, Operand value) {
    if (const Affine* form = affine(value)) {
      affine_[result] = *form;
    } else if (value->element() == Scalar::Bool && truth(value)) {
      interior_.known[result] = context_.boolean(*truth(value));
    }
  }

  /// Small constants are taken to be near the start, and anything else near the end.
  bool is_mostly_above(const Affine& value, const Code& limit) const {
    const std::optional<std::int64_t> number = number_in(limit);
    if (number && number_in(value.offset) && soac_.width->is_constant()) {
      const double middle = value.sign * soac_.width->constant.number() / 2;
      return middle + static_cast<double>(*number_in(value.offset)) > static_cast<double>(*number);
    }
    return number && *number <= 8;
  }

  void compare(Operand result, Op op, Operand variable, Operand other, bool variable_first) {
    const Code limit = *fixed(other);
    const bool above = is_mostly_above(*affine(variable), limit);
    if (above && other->element() == Scalar::U64 && *number_in(limit) < 0) {
      return;
    }
    // Whether a value equal to the limit compares as those above it do, or as those below.
    const bool equal_is_above = (op == Op::Lt) == variable_first;
    const bool excludes_equal = op == Op::Eq || op == Op::Ne;
    const bool past_limit = excludes_equal ? above : !equal_is_above;
    require(exactly(variable), above, past_limit ? wrapping(Op::Add, limit, "1") : limit);
    interior_.known[result] =
        context_.boolean(excludes_equal ? op == Op::Ne : above != variable_first);
  }

  /// An operation on one affine operand and one that is fixed.
  void visit_mixed(Operand result, Op op, Operand variable, Operand other, bool variable_first) {
    const Affine value = *affine(variable);
    const Code limit = *fixed(other);
    if (op == Op::Add || (op == Op::Sub && variable_first)) {
      affine_[result] = {value.sign, wrapping(op, value.offset, limit)};
    } else if (op == Op::Sub) {
      affine_[result] = {-value.sign, wrapping(op, limit, value.offset)};
    } else if (op == Op::Eq || op == Op::Ne || op == Op::Lt || op == Op::Le) {
      compare(result, op, variable, other, variable_first);
    } else if (is_signed(variable->element())) {
      const bool wraps = (op == Op::Mod || op == Op::Rem) && variable_first && is_width(other);
      if (wraps) {
        require(value, true, "0");
      }
      if (wraps || op == Op::Min || op == Op::Max) {
        require(exactly(variable), op == Op::Max, limit);
        interior_.known[result] = variable;
        affine_[result] = value;
      }
    }
  }

  bool is_width(Operand size) const {
    const auto* conversion = defined_by(Op::Convert, size);
    return size == soac_.width || (conversion != nullptr && is_width(conversion->operands[0])) ||
           (size->is_constant() && soac_.width->is(size->constant.integer()));
  }

  void visit_logic(Operand result, Op op, const Operands& operands) {
    const std::optional<bool> first = truth(operands[0]);
    const std::optional<bool> last = truth(operands.back());
    const bool decisive = op == Op::Or;
    if (op == Op::Not && first) {
      interior_.known[result] = context_.boolean(!*first);
    } else if (op == Op::Select && first) {
      equate(result, operands[*first ? 1 : 2]);
    } else if ((op == Op::And || op == Op::Or) && (first == decisive || last == decisive)) {
      interior_.known[result] = context_.boolean(decisive);
    } else if ((op == Op::And || op == Op::Or) && first && last) {
      interior_.known[result] = context_.boolean(!decisive);
    }
  }

  void visit_primitive(Operand result, const Primitive& primitive) {
    const Operand first = primitive.operands[0];
    const Operand last = primitive.operands.back();
    const bool gives_index = is_integer(result->element()) && size_in_bytes(result->element()) >= 4;
    if (first->element() == Scalar::Bool) {
      visit_logic(result, primitive.op, primitive.operands);
    } else if (primitive.op == Op::Convert && affine(first) && gives_index) {
      const bool widens = size_in_bytes(result->element()) > size_in_bytes(first->element());
      affine_[result] = widens ? exactly(first) : *affine(first);
      interior_.exact.insert(result);
    } else if (affine(first) && fixed(last)) {
      visit_mixed(result, primitive.op, first, last, true);
    } else if (fixed(first) && affine(last)) {
      visit_mixed(result, primitive.op, last, first, false);
    } else if (fixed(first) && fixed(last) && gives_index && !is_division(primitive.op) &&
               fixed(first)->size() + fixed(last)->size() < 200) {
      const auto typed = [&](Operand x) { return x->is_constant() ? text_(x) : *fixed(x); };
      Codes operands = {typed(first), typed(last)};
      operands.resize(primitive.operands.size());
      computed_[result] =
          scalar_operation(primitive.op, first->element(), result->element(), operands);
    }
  }

  void visit_body(const Body& body) {
    for (const Statement* statement : body.statements) {
      const auto* branch = statement->as<If>();
      if (const auto* primitive = statement->as<Primitive>()) {
        visit_primitive(statement->result(), *primitive);
      } else if (const auto* alias = statement->as<Alias>()) {
        equate(statement->result(), alias->value);
      } else if (branch != nullptr && truth(branch->condition)) {
        const Body& taken = *truth(branch->condition) ? branch->then_body : branch->else_body;
        visit_body(taken);
        for (std::size_t position = 0; position < taken.results.size(); ++position) {
          equate(statement->results[position], taken.results[position]);
        }
      } else {
        for_each_body(*statement, [&](const Body& inner) { visit_body(inner); });
      }
    }
  }

  const Soac& soac_;
  const OperandSet outside_;
  Context& context_;
  const std::function<Code(Operand)>& text_;
  OperandMap<Affine> affine_;
  OperandMap<Code> computed_;  ///< Variables of the body that are the same in every iteration.
  Interior interior_;
};

}  // namespace

Interior find_interior(const Statement& soac, Context& context,
                       const std::function<Code(Operand)>& text) {
  return Finder(soac, context, text).run();
}

}  // namespace raido::codegen
