// The `split-interiors` pass, which passes.h describes. It emits the interior's range ahead of the
// SOAC, and makes each operation that the interior decides choose on an `Interior`.

#include "schedule/cpu/passes.h"
#include "schedule/cpu/planner.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

class InteriorSplitter {
 public:
  InteriorSplitter(Builder& builder, const Statement& soac, const InteriorFacts& facts)
      : builder_(builder), statement_(soac), facts_(facts), outside_(free_set(soac)) {}

  Operands split(bool has_scalar_edges) {
    Soac soac = *statement_.as<Soac>();
    Interior interior{soac.index, builder_.i64(0), soac.width, has_scalar_edges};
    {
      const Beside beside(builder_, statement_);
      for (const InteriorFacts::Bound& bound : facts_.bounds) {
        restrict(interior, bound);
      }
      lift_offsets(soac.body);
    }
    soac.body = builder_.body([&] {
      inside_ = builder_.emit(interior, {Scalar::Bool});
      Context::suggest_name(inside_, Name("inside"));
      return builder_.splice(decide(soac.body));
    });
    return builder_.bind(std::move(soac), statement_.results);
  }

 private:
  /// Computes a fixed operand ahead of the SOAC, if it is bound inside.
  Operand lift(Operand operand) {
    if (is_from(outside_, operand)) {
      return operand;
    }
    if (const auto* alias = defined_by<Alias>(operand)) {
      return lift(alias->value);
    }
    if (!lifted_.contains(operand)) {
      Primitive copy = *defined_by<Primitive>(operand);
      for (Operand& each : copy.operands) {
        each = lift(each);
      }
      lifted_[operand] = builder_.emit(std::move(copy), operand->type);
    }
    return lifted_[operand];
  }

  Operand emit(const FixedSum& sum) {
    Operand total = builder_.i64(sum.constant);
    for (const Operand term : sum.added) {
      total = builder_.plus(total, builder_.convert(lift(term), Scalar::I64));
    }
    for (const Operand term : sum.subtracted) {
      total = builder_.minus(total, builder_.convert(lift(term), Scalar::I64));
    }
    return total;
  }

  void lift_offsets(const Body& body) {
    for_each_statement(body, [&](const Statement& each) {
      if (const auto found = facts_.widened.find(each.result()); found != facts_.widened.end()) {
        offsets_[each.result()] = emit(found->second.offset);
      }
    });
  }

  Operand is_moderate(Operand number) {
    constexpr std::int64_t limit = std::int64_t{1} << 61;
    return builder_.both(builder_.at_most(builder_.i64(-limit), number),
                         builder_.at_most(number, builder_.i64(limit)));
  }

  /// Narrows the interior to the iterations that keep a bound. It leaves none if the arithmetic
  /// might overflow.
  void restrict(Interior& interior, const InteriorFacts::Bound& bound) {
    const Operand offset = emit(bound.value.offset);
    const Operand limit = emit(bound.limit);
    const bool rises = bound.value.sign > 0;
    const Operand edge = rises ? builder_.minus(limit, offset)
                               : builder_.plus(builder_.minus(offset, limit), builder_.i64(1));
    if (bound.at_least == rises) {
      interior.begin = builder_.op(Op::Max, {interior.begin, edge});
    } else {
      interior.end = builder_.op(Op::Min, {interior.end, edge});
    }
    const Operand is_safe = builder_.both(is_moderate(offset), is_moderate(limit));
    interior.end = builder_.select(is_safe, interior.end, builder_.i64(0));
  }

  /// Emits the value that the statement has in the interior, or gives null. Logic on decided
  /// conditions needs none, since it folds once they are constants.
  Operand inside_value(const Statement& statement) {
    const auto* primitive = statement.as<Primitive>();
    if (primitive == nullptr || primitive->operands[0]->element() == Scalar::Bool) {
      return nullptr;
    }
    const Operand result = statement.result();
    if (const auto found = facts_.widened.find(result); found != facts_.widened.end()) {
      const Op op = found->second.sign > 0 ? Op::Add : Op::Sub;
      const Operand index = statement_.as<Soac>()->index;
      return builder_.convert(builder_.op(op, {offsets_.at(result), index}), result->element());
    }
    const auto found = facts_.known.find(result);
    return found != facts_.known.end() ? found->second : nullptr;
  }

  Body decide(const Body& body) {
    return builder_.body([&] {
      for (const Statement* statement : body.statements) {
        const Under under(builder_, *statement);
        if (const Operand known = inside_value(*statement)) {
          const Operand general =
              builder_.emit(*statement->as<Primitive>(), statement->result()->type);
          builder_.bind(Primitive{Op::Select, {inside_, known, general}}, statement->results);
        } else {
          builder_.add(with_bodies(builder_.context, *statement,
                                   [&](const Body& inner) { return decide(inner); }));
        }
      }
      return body.results;
    });
  }

  Builder& builder_;
  const Statement& statement_;
  const InteriorFacts& facts_;
  OperandSet outside_;
  OperandMap<Operand> lifted_;
  OperandMap<Operand> offsets_;  ///< For each widened index.
  Operand inside_ = nullptr;
};

}  // namespace

Program split_interiors(const Program& program, Workspace& workspace) {
  const Flow flow(program);
  Planner planner(flow, workspace);
  const auto split = [&](Builder& builder, const Statement& soac) {
    const Choice& choice = planner.choose(soac);
    if (choice.interior.bounds.empty()) {
      return builder.add(&soac);
    }
    workspace.remarks.push_back(
        {soac.location, "its interior runs without edge tests", "Interior"});
    return InteriorSplitter(builder, soac, choice.interior).split(choice.has_scalar_edges);
  };
  return rewrite_soacs(program, workspace.context, Strategy::Lanes, split);
}

}  // namespace raido::schedule::cpu
