// The `change-layouts` pass, which passes.h describes.

#include "schedule/gpu/layouts.h"

#include <algorithm>

#include "schedule/accesses.h"
#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace {

/// An array that a nest's threads read whole, each along a row of its own.
struct RowWalk {
  Operand array;
  int dimension;     ///< That the last level's index picks from.
  bool is_repeated;  ///< Some other loop reads the row again.
};

class WalkFinder {
 public:
  WalkFinder(const Statements& levels, const Flow& flow)
      : last_(*levels.back()->as<ir::Soac>()),
        outside_(free_set(*levels[0])),
        accesses_(*levels.back(), flow, 1),
        flow_(flow) {
    for (const Statement* level : levels) {
      widths_[level->as<ir::Soac>()->index] = level->as<ir::Soac>()->width;
    }
  }

  std::vector<RowWalk> find() {
    search(last_.body, 0);
    std::erase_if(walks_, [&](const RowWalk& walk) { return coalesced_.contains(walk.array); });
    return walks_;
  }

 private:
  void search(const ir::Body& body, std::size_t loops) {
    for (const Statement* statement : body.statements) {
      const auto* soac = statement->as<ir::Soac>();
      const auto* loop = statement->as<ir::Loop>();
      if (soac != nullptr || loop != nullptr) {
        const Operand index = soac != nullptr ? soac->index : loop->index;
        widths_[index] = soac != nullptr ? soac->width : loop->bound;
        inner_indices_.insert(index);
        ir::for_each_body(*statement, [&](const ir::Body& inner) { search(inner, loops + 1); });
      } else if (statement->is<ir::Index>() && !statement->result()->is_array()) {
        note(*statement, loops);
      }
    }
  }

  void note(const Statement& statement, std::size_t loops) {
    const ir::Index& read = *statement.as<ir::Index>();
    const int dimension = ir::position_of(last_.index, read.indices);
    const int contiguous = contiguous_dimension(read.array, flow_);
    if (dimension < 0 || contiguous < 0 || !outside_.contains(read.array) ||
        read.array->element() == Scalar::Unit) {
      return;
    }
    if (accesses_.address(statement) == Spread::Consecutive) {
      coalesced_.insert(read.array);
      return;
    }
    std::size_t own_loops = 0;
    for (int at = 0; at < read.array->rank(); ++at) {
      const auto width = widths_.find(read.indices[at]);
      if (width == widths_.end() || !flow_.are_alike(width->second, read.array->size(at))) {
        return;
      }
      own_loops += inner_indices_.count(read.indices[at]);
    }
    if (inner_indices_.contains(read.indices[contiguous]) &&
        std::ranges::count(walks_, read.array, &RowWalk::array) == 0) {
      walks_.push_back({read.array, dimension, loops > own_loops});
    }
  }

  const ir::Soac& last_;
  ir::OperandSet outside_;
  Accesses accesses_;
  const Flow& flow_;
  ir::OperandMap<Operand> widths_;  ///< By index.
  ir::OperandSet inner_indices_;
  ir::OperandSet coalesced_;
  std::vector<RowWalk> walks_;
};

/// Transposing takes two passes over the array. That does not pay for rows of up to a cache line,
/// which the cache serves well enough, unless they are read many times.
Operand suits_columns(ir::Builder& builder, const RowWalk& walk) {
  const Operands& shape = walk.array->type.shape;
  const int short_row = (walk.is_repeated ? 16 : 128) / size_in_bytes(walk.array->element());
  const Operand length = capped_product(builder, OperandSpan(shape).subspan(walk.dimension + 1));
  const Operand threads = machine_size(builder, ir::Tuning::Source::BlockSize);
  return builder.both(
      builder.at_most(builder.times(threads, builder.i64(4)), shape[walk.dimension]),
      builder.less(builder.i64(short_row), length));
}

Operands change_layouts_of(ir::Builder& builder, const Statement& nest, const Flow& flow,
                           Workspace& workspace) {
  const Statements levels = levels_of(nest);
  const ir::Soac& top = *nest.as<ir::Soac>();
  if (top.schedule != ir::Schedule::Parallel || top.plan.strategy != ir::Strategy::Plain ||
      folds(levels)) {
    return builder.add(&nest);
  }
  const std::vector<RowWalk> walks = WalkFinder(levels, flow).find();
  const Operands results = results_with_long_rows(levels);
  if (walks.empty() && results.empty()) {
    return builder.add(&nest);
  }
  workspace.remarks.push_back({nest.location, "long rows are stored by columns", "Coalesced"});
  ir::Rewriter copier(builder);
  ir::Plan plan = top.plan;
  {
    const Beside beside(builder, nest);
    for (const RowWalk& walk : walks) {
      const ir::Relayout relayout{walk.array, walk.dimension, suits_columns(builder, walk)};
      copier.substitute(walk.array, builder.emit(relayout, walk.array->type));
    }
    for (const Operand result : results) {
      const Operand pays =
          suits_columns(builder, {result, static_cast<int>(levels.size()) - 1, false});
      plan.by_columns = plan.by_columns != nullptr ? builder.either(plan.by_columns, pays) : pays;
    }
  }
  return emit_planned(builder, *copier.rebuild(nest), top.schedule, plan);
}

}  // namespace

Operands results_with_long_rows(const Statements& levels) {
  constexpr double short_row = 16;
  Operands found;
  for (const ir::BoundOutput& output : ir::outputs_of(*levels[0])) {
    const Operand result = output.results[0];
    if (output->kind != ir::OutputKind::Collect || result->element() == Scalar::Unit) {
      continue;
    }
    double length = 1;
    for (const Operand size : OperandSpan(result->type.shape).subspan(levels.size())) {
      length *= size->is_constant() ? size->constant.number() : short_row + 1;
    }
    if (length > short_row) {
      found.push_back(result);
    }
  }
  return found;
}

ir::Program change_layouts(const ir::Program& program, Workspace& workspace) {
  const Flow flow(program);
  return rewrite_nests(program, workspace.context,
                       [&](ir::Builder& builder, const Statement& nest) {
                         return change_layouts_of(builder, nest, flow, workspace);
                       });
}

}  // namespace raido::schedule::gpu
