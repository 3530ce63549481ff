#include <fmt/format.h>

#include <algorithm>

#include "ir/soacs.h"
#include "parallel/gpu/expand.h"
#include "parallel/gpu/fission.h"
#include "parallel/gpu/passes.h"

namespace raido::parallel::gpu {
namespace {

using ir::Attributes;

// About as many threads as it takes to keep a large GPU busy.
constexpr std::int64_t default_threshold = 32768;

/// The functions that recurse or trace, or call one that does.
class HostOnly {
 public:
  explicit HostOnly(const ir::Program& program) {
    // Callees come first, so a call to a function that has not been seen is recursive.
    for (const ir::Function& function : program.functions) {
      if (!is_needed_by(function.body)) {
        device_functions_.insert(function.name);
      }
    }
  }

  bool is_needed_by(const ir::Body& body) const {
    return ir::contains(body, [&](const Statement& statement) {
      const auto* call = statement.as<ir::Call>();
      return statement.is<ir::Trace>() ||
             (call != nullptr && !device_functions_.contains(call->function));
    });
  }

 private:
  std::unordered_set<Name> device_functions_;
};

/// A copy in which the SOACs below the first `levels` are sequential.
class Sequentialiser : public ir::Rewriter {
 public:
  Sequentialiser(ir::Builder& builder, std::size_t levels) : Rewriter(builder), levels_(levels) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      Rewriter::rewrite(statement);
      return;
    }
    ++depth_;
    const Statement* rebuilt = rebuild(statement);
    ir::Soac soac = *rebuilt->as<ir::Soac>();
    soac.schedule = depth_-- > levels_ ? ir::Schedule::Sequential : ir::Schedule::Undecided;
    builder.bind(std::move(soac), rebuilt->results);
  }

 private:
  std::size_t levels_;
  std::size_t depth_ = 0;
};

bool only_maps(const Statement* statement) {
  const ir::Soac& soac = *statement->as<ir::Soac>();
  return !ir::is_stream(soac) &&
         std::ranges::count(soac.outputs, ir::OutputKind::Reduce, &ir::Output::kind) == 0;
}

/// Whether neighbouring threads would read neighbouring elements only if they shared a segment.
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

class Distributor : public ir::Rewriter {
 public:
  Distributor(ir::Builder& builder, const HostOnly& host_only, int& thresholds)
      : Rewriter(builder), host_only_(host_only), thresholds_(thresholds) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      Rewriter::rewrite(statement);
      return;
    }
    const bool was_copying = std::exchange(copying_, true);
    const Statement* soac = rebuild(statement);
    copying_ = was_copying;
    substitute(statement.results, copying_ ? builder.add(soac) : distribute(*soac));
  }

 private:
  Operands with_levels(const Statement& soac, std::size_t levels) {
    return Sequentialiser(builder, levels).inline_body({{&soac}, soac.results});
  }

  /// Emits what `build` would, distributed.
  Operands again(const std::function<Operands()>& build, std::uint16_t flags = 0) {
    const ir::Body body = builder.body([&] {
      builder.provenance.attributes.flags = flags;
      return build();
    });
    return Distributor(builder, host_only_, thresholds_).inline_body(body);
  }

  Operands distribute(const Statement& statement) {
    const ir::Soac& soac = *statement.as<ir::Soac>();
    const bool needs_host = host_only_.is_needed_by({{&statement}});
    if (needs_host || statement.attributes.has(Attributes::SequentialOuter)) {
      return again([&] { return ir::emit_as_loop(builder, statement); },
                   needs_host ? Attributes::HostLoop : 0);
    }
    if (!is_segmentable(soac)) {
      return again([&] { return expand(builder, statement); });
    }
    if (statement.attributes.has(Attributes::Sequential) ||
        statement.attributes.has(Attributes::SequentialInner)) {
      return with_levels(statement, statement.attributes.has(Attributes::Sequential) ? 0 : 1);
    }
    const std::vector<const Statement*> nest = nest_of(statement);
    const auto maps =
        static_cast<std::size_t>(std::ranges::find_if_not(nest, only_maps) - nest.begin());
    const std::size_t levels = std::max<std::size_t>(maps, 1);
    if (levels == nest.size() && !has_regular_parallelism(*nest.back()->as<ir::Soac>())) {
      return with_levels(statement, levels);
    }
    ir::If versions{has_enough_threads(nest, levels),
                    builder.body([&] { return with_levels(statement, levels); }),
                    builder.body([&] { return flatten(builder, statement); })};
    return builder.bind(std::move(versions), context.variables_like(statement.results));
  }

  Operand has_enough_threads(const std::vector<const Statement*>& nest, std::size_t levels) {
    const ir::Under under(builder, ir::Provenance{.location = nest[0]->location});
    Operand threads = builder.i64(1);
    for (std::size_t level = 0; level < levels; ++level) {
      threads = builder.times(threads, nest[level]->as<ir::Soac>()->width);
    }
    const Operand usual = builder.emit(
        ir::Tuning{Name("default_threshold"), builder.i64(default_threshold)}, {Scalar::I64});
    const Name name(fmt::format("suff_outer_par_{}", thresholds_++));
    Operand enough = builder.at_most(builder.emit(ir::Tuning{name, usual}, {Scalar::I64}), threads);
    if (levels < nest.size()) {
      constexpr std::int64_t short_row = 32;
      const ir::Soac& inner = *nest[levels]->as<ir::Soac>();
      const Operand is_short = builder.at_most(inner.width, builder.i64(short_row));
      enough = reads_along_rows(*nest[levels - 1]->as<ir::Soac>(), inner)
                   ? is_short
                   : builder.either(enough, is_short);
    }
    return enough;
  }

  const HostOnly& host_only_;
  int& thresholds_;
  bool copying_ = false;  ///< Inside a SOAC, which is distributed as a whole.
};

}  // namespace

ir::Program distribute(const ir::Program& program, ir::Context& context) {
  ir::Builder builder(context);
  const HostOnly host_only(program);
  int thresholds = 0;
  return Distributor(builder, host_only, thresholds).rewrite(program);
}

}  // namespace raido::parallel::gpu
