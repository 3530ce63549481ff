// The `hoist-from-host-loops` pass, which passes.h describes. A layout change takes along the
// conditions under which it stood, so it copies only what the loop would have copied:
//
//     loop ... for i < n do                       let ys = relayout(xs, 0, 0 < n && wide && long)
//       if wide                              =>   loop ... for i < n do
//       then f (relayout(xs, 0, long))              if wide then f ys

#include <algorithm>

#include "optimise/analysis.h"
#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace {

bool is_size_or_scalar(const Statement& statement) {
  const auto* tuning = statement.as<ir::Tuning>();
  return tuning != nullptr ? tuning->compared == nullptr : optimise::is_speculable(statement);
}

class HostLoopHoister {
 public:
  HostLoopHoister(ir::Builder& builder, const Statement& loop, const ir::Ownership& ownership)
      : builder_(builder), statement_(loop), outside_(free_set(loop)), ownership_(ownership) {}

  Operands emit() {
    ir::Loop loop = *statement_.as<ir::Loop>();
    {
      const Beside beside(builder_, statement_);
      // Nothing tells whether a `while` loop will run, and a copy too many does no harm.
      const Operand runs =
          loop.index != nullptr
              ? builder_.less(builder_.context.constant(loop.bound->element(), 0), loop.bound)
              : builder_.context.boolean(true);
      loop.body = take(loop.body, runs);
    }
    return builder_.bind(std::move(loop), statement_.results);
  }

 private:
  bool is_invariant(const Statement& statement) const {
    return std::ranges::all_of(ir::free_variables(statement),
                               [&](Operand used) { return outside_.contains(used); });
  }

  /// Computes an operand ahead of the loop as well, if that is possible; otherwise gives null.
  Operand lift(Operand operand) {
    if (is_from(outside_, operand)) {
      return operand;
    }
    const auto found = lifted_.find(operand);
    if (found != lifted_.end()) {
      return found->second;
    }
    const Operand copy =
        operand->definition != nullptr ? lift_statement(*operand->definition) : nullptr;
    return lifted_[operand] = copy;
  }

  Operand lift_statement(const Statement& statement) {
    if (!optimise::is_speculable(statement) && !statement.is<ir::Tuning>() &&
        !statement.is<ir::Rearrange>()) {
      return nullptr;
    }
    // The copy has no certificates, since none of these operations can fail or read an element.
    ir::Rewriter copier(builder_);
    for (const Operand used : ir::free_variables(statement)) {
      if (lift(used) != nullptr) {
        copier.substitute(used, lift(used));
      } else if (ir::position_of(used, statement.certificates) < 0) {
        return nullptr;
      }
    }
    const Statement* copy = copier.rebuild(statement);
    const auto* threshold = copy->as<ir::Tuning>();
    if (threshold == nullptr || threshold->compared == nullptr) {
      return builder_.add(copy)[0];
    }
    // A comparison with a threshold is logged for `raido autotune`, which must see only the real
    // one.
    const ir::Tuning size{threshold->name, threshold->otherwise, threshold->source};
    return builder_.at_most(builder_.emit(size, {Scalar::I64}), threshold->compared);
  }

  /// `reached` says ahead of the loop whether the body will run. For a `while` loop, it is a guess.
  ir::Body take(const ir::Body& body, Operand reached) {
    const ir::Body rest = take_sizes_and_layouts(body, reached);
    return statement_.as<ir::Loop>()->index != nullptr ? take_work(rest, reached) : rest;
  }

  ir::Body take_sizes_and_layouts(const ir::Body& body, Operand reached) {
    ir::Body kept{{}, body.results};
    for (const Statement* statement : body.statements) {
      if (is_size_or_scalar(*statement) && is_invariant(*statement)) {
        outside_.insert(builder_.add(statement)[0]);
      } else if (statement->is<ir::Relayout>()) {
        kept.statements.push_back(take_layout(*statement, reached));
      } else if (statement->is<ir::If>()) {
        kept.statements.push_back(take_from_branch(*statement, reached));
      } else {
        kept.statements.push_back(statement);
      }
    }
    return kept;
  }

  const Statement* take_layout(const Statement& statement, Operand reached) {
    const ir::Relayout& relayout = *statement.as<ir::Relayout>();
    const Operand array = lift(relayout.array);
    const Operand pays = lift(relayout.condition);
    if (array == nullptr || pays == nullptr) {
      return &statement;
    }
    const ir::Relayout hoisted{array, relayout.dimension, builder_.both(reached, pays)};
    return builder_.context.statement(ir::Alias{builder_.emit(hoisted, array->type)},
                                      statement.results, statement);
  }

  const Statement* take_from_branch(const Statement& statement, Operand reached) {
    ir::If branch = *statement.as<ir::If>();
    const Operand condition = lift(branch.condition);
    if (condition == nullptr) {
      return &statement;
    }
    const Operand otherwise = builder_.op(ir::Op::Not, {condition});
    branch.then_body = take(branch.then_body, builder_.both(reached, condition));
    branch.else_body = take(branch.else_body, builder_.both(reached, otherwise));
    return builder_.context.statement(std::move(branch), statement.results, statement);
  }

  /// A GPU body's boxes, a scan that describes segments, the sizes of its blocks, or the host's
  /// read of their total.
  bool may_move(const Statement& statement) const {
    const auto is_box = [](Operand result) { return result->rank() == 1 && result->size()->is(1); };
    const auto is_spare = [&](Operand result) {
      return result->rank() <= 1 && !ownership_.is_consumed(result);
    };
    const bool is_scan = is_nest(statement) && ir::is_stream(*statement.as<ir::Soac>());
    const bool only_reads =
        (statement.is<ir::Index>() || statement.is<ir::If>()) && !has_array(statement.results) &&
        !ir::contains({{&statement}}, &Statement::is<ir::Call>) && !has_loops({{&statement}});
    const bool gives_boxes =
        statement.is<ir::GpuBody>() && std::ranges::all_of(statement.results, is_box);
    const bool is_small = gives_boxes || only_reads || statement.is<ir::Primitive>();
    return (is_small || is_scan) && is_invariant(statement) &&
           ownership_.consumed_by(statement).empty() && !optimise::is_pinned(statement, {}) &&
           std::ranges::all_of(statement.results, is_spare);
  }

  /// Such work may fail, so it is done only if the loop would have done it.
  ir::Body take_work(const ir::Body& body, Operand runs) {
    ir::Body kept{{}, body.results};
    ir::Body moved;
    for (const Statement* statement : body.statements) {
      if (may_move(*statement)) {
        moved.statements.push_back(statement);
        ir::append(moved.results, statement->results);
        outside_.insert(statement->results.begin(), statement->results.end());
      } else {
        kept.statements.push_back(statement);
      }
    }
    if (!moved.statements.empty()) {
      const ir::Body work = ir::Rewriter(builder_).rewrite_body(moved, nullptr);
      const ir::Body blanks = builder_.body([&] {
        Operands boxes;
        for (const Operand result : moved.results) {
          boxes.push_back(builder_.blank(result->type));
        }
        return boxes;
      });
      const ir::Under under(builder_, statement_.certificates);
      builder_.bind(ir::If{runs, work, blanks}, moved.results);
    }
    return kept;
  }

  ir::Builder& builder_;
  const Statement& statement_;
  ir::OperandSet outside_;  ///< What is in scope ahead of the loop, as far as the loop uses it.
  const ir::Ownership& ownership_;
  ir::OperandMap<Operand> lifted_;
};

}  // namespace

ir::Program hoist_from_host_loops(const ir::Program& program, Workspace& workspace) {
  const ir::Ownership ownership(program);
  const auto is_host_code = [](const Statement& each) {
    return each.is<ir::If>() || each.is<ir::Loop>();
  };
  const auto hoist = [&](ir::Builder& builder, const Statement& loop) {
    return HostLoopHoister(builder, loop, ownership).emit();
  };
  return rewrite_statements(program, workspace.context, is_host_code, &Statement::is<ir::Loop>,
                            hoist);
}

}  // namespace raido::schedule::gpu
