#include "codegen/plan/interior.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace raido::codegen {

using namespace ir;

namespace {

constexpr int thin = 8;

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
  Finder(const Statement& statement, const Flow& flow, Context& context)
      : soac_(*statement.as<Soac>()), flow_(flow), context_(context) {
    affine_[soac_.index] = {1, "0"};
    interior_.inputs = free_variables(statement);
    for (std::size_t position = 0; position < interior_.inputs.size(); ++position) {
      computed_[interior_.inputs[position]] = fmt::format("${}", position);
    }
    for_each_statement(soac_.body, [&](const Statement& each) {
      if (const auto* check = each.as<Assert>()) {
        note_demanded(check->condition);
      }
    });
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
    if (!is_integer(operand->element()) || operand->is_array()) {
      return std::nullopt;
    }
    if (operand->is_constant()) {
      return literal({Scalar::I64, operand->constant.bits});
    }
    const auto found = computed_.find(operand);
    return found != computed_.end() ? std::optional(found->second) : std::nullopt;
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
    return flow_.are_alike(number, soac_.width) || (shifts && is_near_an_end(made->operands[0])) ||
           (made != nullptr && made->op == Op::Convert && is_near_an_end(made->operands[0]));
  }

  /// Iterations that fail a check end the program, so they do not count as an edge.
  void note_edge(Operand result, const Affine& value, Operand limit) {
    const std::int64_t offset = number_in(value.offset).value_or(INT64_MAX);
    const bool is_thin = offset >= -thin && offset <= thin && is_near_an_end(limit);
    interior_.has_thin_edges &= is_thin || demanded_.contains(result);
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
    note_edge(result, *affine(variable), other);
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
        note_edge(result, value, other);
        require(exactly(variable), op == Op::Max, limit);
        interior_.known[result] = variable;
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
      const auto typed = [&](Operand x) {
        return x->is_constant() ? literal(x->constant) : *fixed(x);
      };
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
        if (const std::optional<Code> code = fixed(alias->value)) {
          computed_[statement->result()] = *code;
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
  OperandSet demanded_;  ///< The conditions that checks require to hold.
  OperandMap<Affine> affine_;
  OperandMap<Code> computed_;  ///< Variables that are the same in every iteration.
  Interior interior_;
};

}  // namespace

const Body* Interior::taken(const If& branch) const {
  const auto found = known.find(branch.condition);
  if (found == known.end() || !found->second->is_constant()) {
    return nullptr;
  }
  return found->second->is(1) ? &branch.then_body : &branch.else_body;
}

Interior find_interior(const Statement& soac, const Flow& flow, Context& context) {
  return Finder(soac, flow, context).run();
}

Code with_inputs(const Code& code, const Codes& inputs) {
  const std::size_t start = code.find('$');
  if (start == Code::npos) {
    return code;
  }
  std::size_t digits = 0;
  const Code& input = inputs[std::stoul(code.substr(start + 1), &digits)];
  return code.substr(0, start) + input + with_inputs(code.substr(start + 1 + digits), inputs);
}

}  // namespace raido::codegen
