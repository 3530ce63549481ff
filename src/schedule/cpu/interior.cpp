#include "schedule/cpu/interior.h"

#include <algorithm>
#include <cmath>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// How far from an end of the range a limit may be, and still leave a thin edge.
constexpr int thin = 8;
/// Longer sums are not followed, since each bound holds a copy.
constexpr std::size_t most_terms = 16;

class InteriorFinder {
 public:
  InteriorFinder(const Statement& statement, const Flow& flow, Context& context)
      : soac_(*statement.as<Soac>()), flow_(flow), context_(context), fixed_(free_set(statement)) {
    affine_[soac_.index] = {};
    for_each_statement(soac_.body, [&](const Statement& each) {
      if (const auto* check = each.as<Assert>()) {
        note_demanded(check->condition);
      }
    });
  }

  InteriorFacts run() {
    visit_body(soac_.body);
    return std::move(facts_);
  }

 private:
  /// The form that a variable equals as far as its type has bits, or null.
  const Affine* affine(Operand operand) const {
    const auto found = affine_.find(operand);
    return found != affine_.end() ? &found->second : nullptr;
  }

  /// Whether it is an integer that is the same in every iteration.
  bool is_fixed(Operand operand) const {
    return is_integer(operand->element()) && !operand->is_array() && is_from(fixed_, operand);
  }

  static FixedSum sum_of(Operand operand) {
    return operand->is_constant() ? FixedSum{operand->constant.integer()} : FixedSum{0, {operand}};
  }

  void note_demanded(Operand condition) {
    const auto* both = defined_by(Op::And, condition);
    if (demanded_.insert(condition).second && both != nullptr) {
      note_demanded(both->operands[0]);
      note_demanded(both->operands[1]);
    }
  }

  /// Whether the number is within a few of 0 or of the width.
  bool is_near_an_end(Operand number) const {
    if (number->is_constant()) {
      const double width = soac_.width->is_constant() ? soac_.width->constant.number() : 0;
      return std::abs(number->constant.number()) <= thin ||
             std::abs(number->constant.number() - width) <= thin;
    }
    const auto* made = defined_by<Primitive>(number);
    const bool shifts = made != nullptr && (made->op == Op::Add || made->op == Op::Sub) &&
                        made->operands[1]->is_constant() && is_near_an_end(made->operands[1]);
    const bool converts = made != nullptr && made->op == Op::Convert;
    return flow_.are_alike(number, soac_.width) ||
           ((shifts || converts) && is_near_an_end(made->operands[0]));
  }

  /// Iterations that fail a check end the program, so they do not count as an edge.
  void note_edge(Operand result, const Affine& value, Operand limit) {
    const FixedSum& offset = value.offset;
    const bool is_thin = offset.is_constant() && offset.constant >= -thin &&
                         offset.constant <= thin && is_near_an_end(limit);
    facts_.has_thin_edges &= is_thin || demanded_.contains(result);
  }

  std::optional<bool> truth(Operand operand) const {
    const auto found = facts_.known.find(operand);
    operand = found != facts_.known.end() ? found->second : operand;
    return operand->is_constant() ? std::optional(operand->is(1)) : std::nullopt;
  }

  void require(const Affine& value, bool at_least, const FixedSum& limit) {
    const InteriorFacts::Bound bound{value, at_least, limit};
    if (std::ranges::find(facts_.bounds, bound) == facts_.bounds.end()) {
      facts_.bounds.push_back(bound);
    }
  }

  /// Makes the affine form the variable's true value, by keeping it within the type's range.
  Affine exactly(Operand variable) {
    Affine value = *affine(variable);
    const Scalar type = variable->element();
    if (type != Scalar::I64) {
      require(value, true, {Constant::lowest(type).integer()});
    }
    if (size_in_bytes(type) < 8) {
      require(value, false, {Constant::highest(type).integer()});
    }
    return value;
  }

  void equate(Operand result, Operand value) {
    if (const Affine* form = affine(value)) {
      affine_[result] = *form;
    } else if (value->element() == Scalar::Bool && truth(value)) {
      facts_.known[result] = context_.boolean(*truth(value));
    }
  }

  /// Small constants are taken to be near the start, and anything else near the end.
  bool is_mostly_above(const Affine& value, const FixedSum& limit) const {
    if (limit.is_constant() && value.offset.is_constant() && soac_.width->is_constant()) {
      const double middle = value.sign * soac_.width->constant.number() / 2;
      return middle + static_cast<double>(value.offset.constant) >
             static_cast<double>(limit.constant);
    }
    return limit.is_constant() && limit.constant <= thin;
  }

  /// Gives a comparison of an affine `variable` with a fixed limit the outcome that it has for most
  /// iterations, and narrows the interior to the side of the limit where that holds. For `i < n -
  /// 1` the outcome is true, below `n - 1`; for `i == 0` it is false, from 1 on.
  void compare(Operand result, Op op, Operand variable, Operand other, bool variable_first) {
    const FixedSum limit = sum_of(other);
    const bool above = is_mostly_above(*affine(variable), limit);
    if (above && other->element() == Scalar::U64 && limit.constant < 0) {
      return;
    }
    // Whether a value equal to the limit compares as those above it do, or as those below.
    const bool equal_is_above = (op == Op::Lt) == variable_first;
    const bool excludes_equal = op == Op::Eq || op == Op::Ne;
    const bool past_limit = excludes_equal ? above : !equal_is_above;
    note_edge(result, *affine(variable), other);
    require(exactly(variable), above, past_limit ? limit + FixedSum{1} : limit);
    facts_.known[result] =
        context_.boolean(excludes_equal ? op == Op::Ne : above != variable_first);
  }

  /// An operation on one affine operand and one that is fixed.
  void visit_mixed(Operand result, Op op, Operand variable, Operand other, bool variable_first) {
    const Affine value = *affine(variable);
    const FixedSum limit = sum_of(other);
    if (value.offset.added.size() + value.offset.subtracted.size() > most_terms) {
      return;
    }
    if (op == Op::Add || (op == Op::Sub && variable_first)) {
      affine_[result] = {value.sign, value.offset + (op == Op::Add ? limit : -limit)};
    } else if (op == Op::Sub) {
      affine_[result] = {-value.sign, limit + -value.offset};
    } else if (op == Op::Eq || op == Op::Ne || op == Op::Lt || op == Op::Le) {
      compare(result, op, variable, other, variable_first);
    } else if (is_signed(variable->element())) {
      const bool wraps = (op == Op::Mod || op == Op::Rem) && variable_first && is_width(other);
      if (wraps) {
        require(value, true, {0});
      }
      if (wraps || op == Op::Min || op == Op::Max) {
        note_edge(result, value, other);
        require(exactly(variable), op == Op::Max, limit);
        facts_.known[result] = variable;
        affine_[result] = value;
      }
    }
  }

  bool is_width(Operand size) const {
    return flow_.are_alike(size, soac_.width) ||
           (size->is_constant() && soac_.width->is(size->constant.integer()));
  }

  void visit_logic(Operand result, Op op, const Operands& operands) {
    const std::optional<bool> first = truth(operands[0]);
    const std::optional<bool> last = truth(operands.back());
    const bool decisive = op == Op::Or;
    if (op == Op::Not && first) {
      facts_.known[result] = context_.boolean(!*first);
    } else if (op == Op::Select && first) {
      equate(result, operands[*first ? 1 : 2]);
    } else if ((op == Op::And || op == Op::Or) && (first == decisive || last == decisive)) {
      facts_.known[result] = context_.boolean(decisive);
    } else if ((op == Op::And || op == Op::Or) && first && last) {
      facts_.known[result] = context_.boolean(!decisive);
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
      if (widens) {
        facts_.widened[result] = affine_[result];
      }
    } else if (affine(first) && is_fixed(last)) {
      visit_mixed(result, primitive.op, first, last, true);
    } else if (is_fixed(first) && affine(last)) {
      visit_mixed(result, primitive.op, last, first, false);
    } else if (is_fixed(first) && is_fixed(last) && gives_index && !is_division(primitive.op)) {
      fixed_.insert(result);
    }
  }

  void visit_body(const Body& body) {
    for (const Statement* statement : body.statements) {
      const auto* branch = statement->as<If>();
      if (const auto* primitive = statement->as<Primitive>()) {
        visit_primitive(statement->result(), *primitive);
      } else if (const auto* alias = statement->as<Alias>()) {
        equate(statement->result(), alias->value);
        if (is_fixed(alias->value)) {
          fixed_.insert(statement->result());
        }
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
  const Flow& flow_;
  Context& context_;
  OperandSet fixed_;     ///< Variables that are the same in every iteration.
  OperandSet demanded_;  ///< The conditions that checks require to hold.
  OperandMap<Affine> affine_;
  InteriorFacts facts_;
};

}  // namespace

FixedSum FixedSum::operator+(const FixedSum& other) const {
  const std::uint64_t sum = static_cast<std::uint64_t>(constant) + other.constant;
  return {static_cast<std::int64_t>(sum), joined(added, other.added),
          joined(subtracted, other.subtracted)};
}

FixedSum FixedSum::operator-() const {
  return {static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(constant)), subtracted, added};
}

const Body* InteriorFacts::taken(const If& branch) const {
  const auto found = known.find(branch.condition);
  if (found == known.end() || !found->second->is_constant()) {
    return nullptr;
  }
  return found->second->is(1) ? &branch.then_body : &branch.else_body;
}

InteriorFacts find_interior(const Statement& soac, const Flow& flow, Context& context) {
  return InteriorFinder(soac, flow, context).run();
}

}  // namespace raido::schedule::cpu
