#include "codegen/plan/joins.h"

#include <algorithm>

namespace raido::codegen {

using namespace ir;

namespace {

/// Few enough that the sum of their sizes cannot overflow.
constexpr std::size_t most_operands = 16;

class JoinFinder : Visitor {
 public:
  explicit JoinFinder(const Body& body) {
    Visitor::body(body);
    for (const Operand free : free_variables(body)) {
      true_sizes_.insert(free->type.shape.begin(), free->type.shape.end());
    }
    for (int position = 0; position < std::ssize(body.statements); ++position) {
      for (const Operand result : body.statements[position]->results) {
        positions_[result] = position;
      }
    }
  }

  /// -1 for what is bound outside the body.
  int position(Operand operand) const {
    const auto found = positions_.find(operand);
    return found != positions_.end() ? found->second : -1;
  }

  Operands parts_of(const Statement& concat) const {
    const int known = last_needed(concat);
    Operands parts;
    for (const Operand array : concat.as<Concat>()->arrays) {
      // Shapes that are merely equal may not have been checked yet.
      if (position(array) > known && uses_.at(array) == 1 &&
          array->type.row() == concat.result()->type.row() &&
          builds_anywhere(*array->definition, array)) {
        parts.push_back(array);
      }
    }
    return parts;
  }

  bool has_true_sizes(const Concat& concat) const {
    return std::ranges::all_of(concat.arrays, [&](Operand array) {
      return array->size()->is_constant() || true_sizes_.contains(array->size());
    });
  }

 private:
  void use(Operand operand) override { ++uses_[operand]; }

  /// The position after which the sizes of all operands are known, and their own statements
  /// could run.
  int last_needed(const Statement& concat) const {
    Operands needed = concat.result()->type.row().shape;
    for (const Operand array : concat.as<Concat>()->arrays) {
      needed.push_back(array->size());
      append(needed, position(array) >= 0 ? array->definition->certificates : Operands());
    }
    int last = -1;
    for (const Operand operand : needed) {
      last = std::max(last, position(operand));
    }
    return last;
  }

  OperandMap<int> positions_;
  OperandMap<int> uses_;
  OperandSet true_sizes_;
};

}  // namespace

std::multimap<int, Join> find_joins(const Body& body) {
  std::multimap<int, Join> joins;
  if (std::ranges::none_of(body.statements, std::mem_fn(&Statement::is<Concat>))) {
    return joins;
  }
  const JoinFinder finder(body);
  const auto position = [&](Operand operand) { return finder.position(operand); };
  for (const Statement* statement : body.statements) {
    const auto* concat = statement->as<Concat>();
    if (concat == nullptr || concat->arrays.size() > most_operands) {
      continue;
    }
    if (const Operands parts = finder.parts_of(*statement); !parts.empty()) {
      joins.emplace(
          position(std::ranges::min(parts, {}, position)),
          Join{statement, position(statement->result()), parts, finder.has_true_sizes(*concat)});
    }
  }
  return joins;
}

bool builds_anywhere(const Statement& statement, Operand result) {
  if (statement.is<Soac>()) {
    const std::vector<BoundOutput> outputs = outputs_of(statement);
    return std::any_of(outputs.begin(), outputs.end(), [&](const BoundOutput& output) {
      return output->kind == OutputKind::Collect && output.results[0] == result;
    });
  }
  if (statement.is<If>()) {
    return std::none_of(result->type.shape.begin(), result->type.shape.end(),
                        [&](Operand size) { return size->definition == &statement; });
  }
  return statement.is<ArrayLiteral>() || statement.is<Scratch>() || statement.is<Concat>() ||
         (statement.is<Copy>() && !statement.as<Copy>()->manifest);
}

}  // namespace raido::codegen
