#include "schedule/cpu/triangles.h"

#include "ir/traverse.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// For each index that the SOAC or a loop inside it binds, the number of its iterations.
OperandMap<Operand> bounds_of_indices(const Statement& soac) {
  OperandMap<Operand> bounds;
  const auto note = [&](const Statement& statement) {
    if (const auto* inner = statement.as<Soac>()) {
      bounds[inner->index] = inner->width;
    } else if (const auto* loop = statement.as<Loop>(); loop != nullptr && loop->index != nullptr) {
      bounds[loop->index] = loop->bound;
    }
  };
  note(soac);
  for_each_statement(soac.as<Soac>()->body, note);
  return bounds;
}

/// Recognises the sizes that are a sum or difference of an index and of values from outside.
class Triangles {
 public:
  Triangles(const Statement& soac, const OperandSet& outside)
      : bounds_(bounds_of_indices(soac)), outside_(outside) {}

  /// `n` for `i`, `i + 1` or `n - i`, where `i` counts up to `n`. Null if the size follows no
  /// index.
  Operand limit_of(Operand size) const {
    if (is_fixed(size)) {
      return nullptr;
    }
    if (const auto bound = bounds_.find(size); bound != bounds_.end()) {
      return is_fixed(bound->second) ? bound->second : limit_of(bound->second);
    }
    if (const auto* alias = defined_by<Alias>(size)) {
      return limit_of(alias->value);
    }
    if (const auto* conversion = defined_by(Op::Convert, size)) {
      return limit_of(conversion->operands[0]);
    }
    const auto* sum = defined_by<Primitive>(size);
    if (sum == nullptr || (sum->op != Op::Add && sum->op != Op::Sub)) {
      return nullptr;
    }
    const Operand left = sum->operands[0];
    const Operand right = sum->operands[1];
    if (is_fixed(right)) {
      return limit_of(left);
    }
    const Operand limit = is_fixed(left) ? limit_of(right) : nullptr;
    return limit != nullptr && sum->op == Op::Sub ? left : limit;
  }

 private:
  bool is_fixed(Operand operand) const { return is_from(outside_, operand); }

  OperandMap<Operand> bounds_;
  const OperandSet& outside_;
};

}  // namespace

Cost average_triangles(const Cost& cost, const Statement& soac, const OperandSet& outside) {
  const Triangles triangles(soac, outside);
  return cost.halved([&](Operand size) { return triangles.limit_of(size); });
}

}  // namespace raido::schedule::cpu
