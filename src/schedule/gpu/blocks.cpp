// Decides whether a nest can run with a block for each row, and builds that version of it.

#include "schedule/gpu/blocks.h"

#include <algorithm>

#include "schedule/planning.h"

namespace raido::schedule::gpu {
namespace {

using ir::Op;

/// Checks that a block can run a row's body, and gathers the arrays and SOACs that it meets.
/// `varying` has the variables that are bound inside the nest, on which no size may depend.
class BlockPlanner {
 public:
  explicit BlockPlanner(ir::OperandSet varying) : varying_(std::move(varying)) {}

  BlockPlan plan;

  bool accepts(const ir::Body& body) {
    return std::ranges::all_of(body.statements,
                               [&](const Statement* each) { return accepts(*each); });
  }

 private:
  bool accepts(const Statement& statement) {
    varying_.insert(statement.results.begin(), statement.results.end());
    if (statement.is<ir::Call>() || statement.is<ir::Accumulate>()) {
      return false;
    }
    if (is_repeatable(statement) || statement.is<ir::Update>()) {
      return true;
    }
    if (!reserve(statement.results)) {
      return false;
    }
    if (statement.is<ir::Soac>()) {
      return accepts_soac(statement);
    }
    if (const auto* loop = statement.as<ir::Loop>()) {
      varying_.insert(loop->parameters.begin(), loop->parameters.end());
      varying_.insert(loop->index);
      // A loop that writes element by element would leave all but one thread idle.
      const bool is_serial = ir::contains(loop->body, std::mem_fn(&Statement::is<ir::Update>)) &&
                             !ir::contains(loop->body, std::mem_fn(&Statement::is<ir::Soac>));
      if (is_serial || !reserve(loop->parameters)) {
        return false;
      }
    }
    bool accepted = true;
    ir::for_each_body(statement,
                      [&](const ir::Body& body) { accepted = accepted && accepts(body); });
    return accepted;
  }

  bool accepts_soac(const Statement& statement) {
    const std::vector<const Statement*> nest = nest_of(statement);
    Operands& widths = plan.spaces.emplace_back();
    for (std::size_t level = 0; level < shared_levels(nest); ++level) {
      widths.push_back(nest[level]->as<ir::Soac>()->width);
    }
    return is_segmentable(*statement.as<ir::Soac>()) &&
           !statement.attributes.has(ir::Attributes::Sequential) &&
           is_regular({Scalar::Unit, widths}, varying_);
  }

  /// Plans shared memory for the arrays among `variables`. Fails if a size is not known outside.
  bool reserve(OperandSpan variables) {
    for (const Operand variable : variables) {
      if (variable->is_array()) {
        plan.arrays.push_back(variable->type);
      }
    }
    return are_regular(variables, varying_);
  }

  ir::OperandSet varying_;
};

/// Makes the copy for `emit_for_blocks`.
class BlockMarker : public ir::Rewriter {
 public:
  BlockMarker(ir::Builder& builder, std::size_t levels) : Rewriter(builder), levels_(levels) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      Rewriter::rewrite(statement);
      return;
    }
    const bool is_outer = depth_++ < levels_;
    const Statement* rebuilt = rebuild(statement);
    --depth_;
    if (is_outer) {
      ir::Soac soac = *rebuilt->as<ir::Soac>();
      soac.schedule = ir::Schedule::Block;
      builder.bind(std::move(soac), rebuilt->results);
    } else if (depth_ == levels_) {
      substitute(statement.results,
                 with_levels(builder, *rebuilt, shared_levels(nest_of(*rebuilt))));
    } else {
      builder.add(rebuilt);
    }
  }

 private:
  std::size_t levels_;
  std::size_t depth_ = 0;
};

}  // namespace

Operand BlockPlan::widest(ir::Builder& builder) const {
  Operand most = builder.i64(0);
  for (const Operands& widths : spaces) {
    most = builder.op(Op::Max, {most, capped_product(builder, widths)});
  }
  return most;
}

Operand BlockPlan::bytes(ir::Builder& builder) const {
  constexpr std::int64_t alignment = 8;
  Operand total = builder.i64(alignment * std::ssize(arrays));
  for (const ir::Type& type : arrays) {
    total = builder.plus(total, builder.times(capped_product(builder, type.shape),
                                              builder.i64(size_in_bytes(type.element))));
  }
  return total;
}

std::optional<BlockPlan> plan_blocks(const std::vector<const Statement*>& nest) {
  ir::OperandSet varying;
  for (const Statement* level : nest) {
    if (!ir::is_map(*level->as<ir::Soac>())) {
      return std::nullopt;
    }
    varying.merge(variables_of(*level->as<ir::Soac>()));
  }
  const auto is_wide = [](const Operands& widths) {
    return widths.size() > 1 || !is_narrow(widths[0]);
  };
  BlockPlanner planner(std::move(varying));
  return planner.accepts(nest.back()->as<ir::Soac>()->body) &&
                 std::ranges::any_of(planner.plan.spaces, is_wide)
             ? std::optional(std::move(planner.plan))
             : std::nullopt;
}

Operands emit_for_blocks(ir::Builder& builder, const Statement& soac, std::size_t levels) {
  return BlockMarker(builder, levels).inline_body({{&soac}, soac.results});
}

}  // namespace raido::schedule::gpu
