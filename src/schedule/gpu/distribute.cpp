// The `distribute` pass, which passes.h describes. This file chooses the versions of each nest and
// emits the tests that pick one at run time; the other files of the folder build the versions.

#include <fmt/format.h>

#include <algorithm>

#include "ir/soacs.h"
#include "schedule/gpu/array_scans.h"
#include "schedule/gpu/blocks.h"
#include "schedule/gpu/expand.h"
#include "schedule/gpu/fission.h"
#include "schedule/gpu/passes.h"
#include "schedule/gpu/tiles.h"
#include "support/temporarily.h"

namespace raido::schedule::gpu {
namespace {

using ir::Attributes;

/// Finds code that only the host can run: it recurses or traces, or calls a function that does. A
/// kernel also has no calls, so it cannot hold a function that would expand to more than a device's
/// compiler gets through.
class HostOnly {
 public:
  explicit HostOnly(const ir::Program& program) {
    constexpr std::int64_t most_arrays = 1000;
    // Callees come first, so a call to a function that has not been seen is recursive.
    for (const ir::Function& function : program.functions) {
      if (!is_needed_by(function.body) && arrays_in(function.body) <= most_arrays) {
        arrays_[function.name] = arrays_in(function.body);
      }
    }
  }

  bool is_needed_by(const ir::Body& body) const {
    return ir::contains(body, [&](const Statement& statement) {
      const auto* call = statement.as<ir::Call>();
      return statement.is<ir::Trace>() || (call != nullptr && !arrays_.contains(call->function));
    });
  }

 private:
  /// With its calls expanded. In a thread, each array takes a dozen statements to allocate and
  /// fill.
  std::int64_t arrays_in(const ir::Body& body) const {
    std::int64_t count = 0;
    ir::for_each_statement(body, [&](const Statement& statement) {
      const auto* call = statement.as<ir::Call>();
      count += call != nullptr ? arrays_.at(call->function)
                               : std::ranges::count_if(statement.results, &ir::Value::is_array);
    });
    return count;
  }

  std::unordered_map<Name, std::int64_t> arrays_;  ///< Of each function that a kernel may call.
};

/// Whether `inner` walks along rows, as in `a[outer, inner]`, and never down columns. With a thread
/// for each row, neighbouring threads would then read elements that lie far apart.
bool reads_along_rows(const ir::Soac& outer, const ir::Soac& inner) {
  const auto ends_in = [&](Operand index) {
    return ir::contains(inner.body, [&](const Statement& each) {
      const auto* read = each.as<ir::Index>();
      return read != nullptr && read->indices.back() == index &&
             ir::position_of(outer.index, read->indices) >= 0;
    });
  };
  return ends_in(inner.index) && !ends_in(outer.index);
}

/// Gives thresholds their names, numbered in order within each kind. Users' tuning files rely on
/// the numbers, so code that is copied, as for the second run of a filter, has a series of its own.
struct Thresholds {
  std::map<std::string, int> counts;
  std::string_view copy;  ///< The prefix of that series, while such code is distributed.

  Name next(std::string_view kind) {
    const std::string series = fmt::format("suff_{}{}_par", copy, kind);
    return Name(fmt::format("{}_{}", series, counts[series]++));
  }
};

class Distributor : public ir::Rewriter {
 public:
  Distributor(ir::Builder& builder, const target::Gpu& gpu, const HostOnly& host_only,
              Thresholds& thresholds)
      : Rewriter(builder), gpu_(gpu), host_only_(host_only), thresholds_(thresholds) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      const Temporarily series(thresholds_.copy, statement.attributes.has(Attributes::Rerun)
                                                     ? "rerun_"
                                                     : thresholds_.copy);
      Rewriter::rewrite(statement);
      return;
    }
    const bool was_copying = std::exchange(copying_, true);
    const Statement* soac = rebuild(statement);
    copying_ = was_copying;
    substitute(statement.results, copying_ ? builder.add(soac) : distribute(*soac));
  }

 private:
  /// Distributes the code that `build` emits, and gives its results. The statements that `build`
  /// emits directly get the attribute `flags`.
  Operands again(const std::function<Operands()>& build, std::uint16_t flags = 0) {
    const ir::Body body = builder.body([&] {
      builder.provenance.attributes.flags = flags;
      return build();
    });
    return Distributor(builder, gpu_, host_only_, thresholds_).inline_body(body);
  }

  /// Emits the code for a SOAC that the host would start, and gives its results.
  Operands distribute(const Statement& statement) {
    const ir::Soac& soac = *statement.as<ir::Soac>();
    const bool needs_host = host_only_.is_needed_by({{&statement}});
    if (needs_host || statement.attributes.has(Attributes::SequentialOuter)) {
      return again([&] { return ir::emit_as_loop(builder, statement); },
                   needs_host ? Attributes::HostLoop : 0);
    }
    if (is_plain_array_scan(soac)) {
      return distribute_array_scan(statement);
    }
    if (!is_segmentable(soac)) {
      return again([&] { return expand(builder, statement); });
    }
    if (statement.attributes.has(Attributes::Sequential) ||
        statement.attributes.has(Attributes::SequentialInner)) {
      return with_levels(builder, statement,
                         statement.attributes.has(Attributes::Sequential) ? 0 : 1);
    }
    return emit_versions(nest_of(statement));
  }

  /// For a few rows, a plain loop has as few steps as a tree, and half the work.
  Operands distribute_array_scan(const Statement& statement) {
    constexpr std::int64_t few_rows = 8;
    const ir::Soac& soac = *statement.as<ir::Soac>();
    const Version in_parallel = [&] {
      const Temporarily series(thresholds_.copy, "scan_");
      return again([&] { return scan_arrays(builder, soac); });
    };
    if (scans_by_columns(builder, soac)) {
      return in_parallel();
    }
    const Operand is_short = builder.at_most(soac.width, builder.i64(few_rows));
    const ir::Body in_turn =
        builder.body([&] { return again([&] { return ir::emit_as_loop(builder, statement); }); });
    return builder.bind(ir::If{is_short, in_turn, builder.body(in_parallel)},
                        context.variables_like(statement.results));
  }

  /// Emits up to three versions of the nest, with the tests that choose among them: a row for each
  /// block, a row for each thread, and the flat version. One that cannot apply, or that would be
  /// the same as another, is left out.
  Operands emit_versions(const std::vector<const Statement*>& nest) {
    const Statement& top = *nest[0];
    const std::size_t levels = shared_levels(nest);
    const auto choose = [&](Operand condition, const Version& first, const Version& second) {
      return builder.bind(ir::If{condition, builder.body(first), builder.body(second)},
                          context.variables_like(top.results));
    };
    const Version outer = [&] { return with_levels(builder, top, levels); };
    const Version others = [&] {
      const bool is_regular =
          levels < nest.size() || has_regular_parallelism(*nest.back()->as<ir::Soac>());
      if (!is_regular && !(nest.size() == 1 && has_irregular_parallelism(*top.as<ir::Soac>()))) {
        // What parallelism is left inside is for the pass `lift`.
        return ir::Rewriter(builder).inline_body({{&top}, top.results});
      }
      return choose(has_enough_threads(nest, is_regular ? "outer" : "irregular"), outer,
                    [&] { return flatten(builder, top, true); });
    };
    const std::optional<BlockPlan> plan = plan_blocks(nest);
    if (!plan) {
      return others();
    }
    return choose(
        suits_blocks(nest, *plan), [&] { return emit_for_blocks(builder, top, levels); },
        [&] {
          const ir::Under under(builder, ir::Provenance{.location = top.location});
          return others();
        });
  }

  /// Emits a size that the run-time system supplies.
  Operand size(const char* name, std::int64_t otherwise, ir::Tuning::Source source) {
    return builder.emit(ir::Tuning{Name(name), builder.i64(otherwise), source}, {Scalar::I64});
  }

  /// Emits the test of `value` against a new tunable threshold, whose default is `usual`.
  Operand reaches_threshold(std::string_view kind, Operand usual, Operand value) {
    const Name name = thresholds_.next(kind);
    return builder.emit(ir::Tuning{.name = name, .otherwise = usual, .compared = value},
                        {Scalar::Bool});
  }

  Operand count_rows(const std::vector<const Statement*>& nest) {
    Operand rows = builder.i64(1);
    for (std::size_t level = 0; level < shared_levels(nest); ++level) {
      rows = builder.times(rows, nest[level]->as<ir::Soac>()->width);
    }
    return rows;
  }

  /// Emits the test for giving each row to one thread. In general there must be enough rows to fill
  /// the device. If the nest ends in a reduction or scan, short rows pass too, and long ones that
  /// would be read along their length pass only if they can be tiled.
  Operand has_enough_threads(const std::vector<const Statement*>& nest, std::string_view kind) {
    const ir::Under under(builder, ir::Provenance{.location = nest[0]->location});
    const std::size_t levels = shared_levels(nest);
    const Operand enough = reaches_threshold(kind, usual_threshold(builder), count_rows(nest));
    if (levels == nest.size()) {
      return enough;
    }
    const ir::Soac& inner = *nest[levels]->as<ir::Soac>();
    const Operand is_short = builder.at_most(inner.width, builder.i64(gpu_.warp));
    const ir::Soac& columns = *nest[levels - 1]->as<ir::Soac>();
    if (!reads_along_rows(columns, inner)) {
      return builder.either(enough, is_short);
    }
    // Tiles are loaded along the rows, so they suit rows of any length.
    if (levels == 1 || !find_tileable(*nest[levels - 2])) {
      return is_short;
    }
    const ir::Soac* rows = nest[levels - 2]->as<ir::Soac>();
    const Operand fills_tiles = builder.at_most(
        builder.i64(gpu_.tile_threads), builder.op(ir::Op::Min, {rows->width, columns.width}));
    return builder.either(builder.both(enough, fills_tiles), is_short);
  }

  /// Emits the test for giving each row to a block. The row's arrays must fit in shared memory. Its
  /// widest SOAC must fill a warp, or four warps if a thread for each row would also fill the
  /// device. A few long rows fail the test, since the flat version occupies more of the device.
  Operand suits_blocks(const std::vector<const Statement*>& nest, const BlockPlan& plan) {
    constexpr std::int64_t long_row = 4096;
    using enum ir::Tuning::Source;
    const ir::Under under(builder, ir::Provenance{.location = nest[0]->location});
    const Operand rows = count_rows(nest);
    const Operand widest = plan.widest(builder);
    const Operand usual =
        builder.select(builder.at_most(usual_threshold(builder), rows),
                       builder.i64(std::int64_t{4} * gpu_.warp), builder.i64(gpu_.warp));
    const Operand fills_device = builder.either(
        builder.at_most(widest, builder.i64(long_row)),
        builder.at_most(size("blocks", 0, Blocks), builder.times(rows, builder.i64(8))));
    const Operand fits =
        builder.at_most(plan.bytes(builder), size("shared_memory", 0, SharedMemory));
    return builder.both(builder.both(fits, fills_device),
                        reaches_threshold("intra", usual, widest));
  }

  const target::Gpu& gpu_;
  const HostOnly& host_only_;
  Thresholds& thresholds_;
  bool copying_ = false;  ///< Inside a SOAC, whose body is only copied for now.
};

}  // namespace

ir::Program distribute(const ir::Program& program, optimise::Workspace& workspace) {
  ir::Builder builder(workspace.context);
  const HostOnly host_only(program);
  Thresholds thresholds;
  return Distributor(builder, *workspace.target->gpu, host_only, thresholds).rewrite(program);
}

}  // namespace raido::schedule::gpu
