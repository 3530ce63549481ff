#include "schedule/gpu/lift/waste.h"

#include <algorithm>

#include "schedule/gpu/lift/accumulators.h"

namespace raido::schedule::gpu::lift {
namespace {

/// The array whose elements a statement without code writes; null if there is none.
Operand written_by(const Statement& statement) {
  if (const auto* update = statement.as<ir::Update>()) {
    return update->value;
  }
  if (const auto* update = statement.as<ir::Accumulate>()) {
    return update->values[0];
  }
  return statement.is<ir::Copy>() || statement.is<ir::Concat>() ? statement.result() : nullptr;
}

/// Each estimate is a number of elements, or null if the host cannot know it.
class Estimator {
 public:
  Estimator(ir::Builder& builder, const Survey& survey, const Statement& outermost)
      : builder_(builder),
        survey_(survey),
        outside_(free_set(outermost)),
        accumulators_(*outermost.as<ir::Soac>()) {}

  /// An inner SOAC is left out, since lifting gives it a test of its own.
  Operand waste_in(const ir::Body& body) {
    Operand worst = builder_.i64(1);
    for (const Statement* statement : body.statements) {
      const auto* loop = statement->as<ir::Loop>();
      if (const auto* branch = statement->as<ir::If>()) {
        worst = larger(worst, larger(waste_in(branch->then_body), waste_in(branch->else_body)));
      } else if (loop != nullptr && survey_.is_parallel(*statement)) {
        worst = larger(worst, larger(waste_of(*loop), waste_in(loop->body)));
      }
    }
    return worst;
  }

 private:
  Operand larger(Operand x, Operand y) {
    return x != nullptr && y != nullptr ? builder_.op(ir::Op::Max, {x, y}) : nullptr;
  }

  Operand product(const Operands& sizes) {
    const auto is_known = [&](Operand size) { return is_from(outside_, size); };
    return std::ranges::all_of(sizes, is_known) ? capped_product(builder_, sizes) : nullptr;
  }

  Operand waste_of(const ir::Loop& loop) {
    const Operand work = larger(work_in(loop.condition), work_in(loop.body));
    Operand worst = builder_.i64(1);
    for (const Operand carried : loop.parameters) {
      const Operand copied = product(carried->type.shape);
      if (work != nullptr && copied != nullptr && !accumulators_.is_version(carried)) {
        worst = larger(worst, builder_.op(ir::Op::Quot, {copied, work}));
      }
    }
    return worst;
  }

  /// The largest statement stands for them all.
  Operand work_in(const ir::Body& body) {
    Operand most = builder_.i64(1);
    for (const Statement* statement : body.statements) {
      most = larger(most, work_of(*statement));
    }
    return most;
  }

  Operand work_of(const Statement& statement) {
    if (const auto* soac = statement.as<ir::Soac>()) {
      const Operand width = product({soac->width});
      const Operand each = work_in(soac->body);
      return width != nullptr && each != nullptr ? capped_product(builder_, Operands{width, each})
                                                 : nullptr;
    }
    if (const auto* branch = statement.as<ir::If>()) {
      return larger(work_in(branch->then_body), work_in(branch->else_body));
    }
    if (const Operand written = written_by(statement)) {
      return product(written->type.shape);
    }
    return survey_.is_parallel(statement) ? nullptr : builder_.i64(1);
  }

  ir::Builder& builder_;
  const Survey& survey_;
  ir::OperandSet outside_;
  Accumulators accumulators_;
};

}  // namespace

Operand waste_of_lifting(ir::Builder& builder, const Survey& survey, const Statements& nest) {
  return Estimator(builder, survey, *nest[0]).waste_in(nest.back()->as<ir::Soac>()->body);
}

}  // namespace raido::schedule::gpu::lift
