// A block for each iteration. Its threads all run the iteration's scalar code, on the same values,
// so they take the same branches. They share what touches whole arrays, between barriers.

#include "codegen/gpu/block_fold.h"

namespace raido::codegen::gpu {
namespace {

/// The C for the most iterations of any nest that the block shares.
Code widest_nest(const Emitter& emitter, const ir::Body& body) {
  Code widest = "0";
  for (const Statement* statement : body.statements) {
    if (!statement->is<ir::Soac>()) {
      ir::for_each_body(*statement, [&](const ir::Body& inner) {
        widest = fmt::format("rd_max_i64({}, {})", widest, widest_nest(emitter, inner));
      });
      continue;
    }
    Codes widths;
    for (const Statement* level : levels_of(*statement)) {
      widths.push_back(emitter.text(level->as<ir::Soac>()->width));
    }
    widest = fmt::format("rd_max_i64({}, {})", widest, element_count(widths));
  }
  return widest;
}

}  // namespace

void Emitter::together(const std::function<void()>& contents) {
  const int exits = kernel_->exits;
  out.line("rd_barrier();");
  {
    const Temporarily apart(kernel_->runs_together, false);
    contents();
  }
  if (kernel_->exits == exits) {
    out.line("rd_barrier();");
  } else {
    out.line("RD_AGREE({});", kernel_->leave);
  }
}

Value Emitter::allocate_shared(Scalar element, const Codes& shape) {
  const Code bytes =
      fmt::format("rd_pool_bytes({}, {})", element_count(shape), size_in_bytes(element));
  const Code start = std::exchange(kernel_->pool_end, out.name("pool_end"));
  kernel_->declarations +=
      fmt::format("  const int {} = {} + {};\n", kernel_->pool_end, start, bytes);
  kernel_->pool_sizes.push_back(bytes);
  Value array =
      dense_view(element, "pool", fmt::format("({} / {})", start, size_in_bytes(element)), shape);
  array.space = Space::Shared;
  return array;
}

void Emitter::run_together(const std::function<void()>& contents) {
  declare_shared(Scalar::Bool, "stopped", "");
  const Temporarily label(kernel_->leave, out.name("leave"));
  const Temporarily in_step(kernel_->runs_together, true);
  out.line("RD_START_TOGETHER({});", kernel_->leave);
  out.block("", contents);
  out.line("{}:;", kernel_->leave);
}

void emit_blocks(Nest& nest) {
  Emitter& emitter = nest.emitter;
  const Code count = emitter.number("count", element_count(nest.widths));
  const Code threads =
      fmt::format("rd_threads_for(worker, {})", widest_nest(emitter, nest.last().body));
  emitter.launch({"rows", nest.location(), count, threads}, [&] {
    emitter.run_together([&] {
      emitter.for_share("RD_BLOCK", count, "RD_BLOCKS",
                        [&](const Code& row) { nest.run(emitter.unflatten(row, nest.widths)); });
    });
  });
}

void emit_in_block(Emitter& emitter, const Statement& soac) {
  const Nest nest(emitter, soac);
  Values reduced;
  emitter.together([&] {
    if (nest.combiners.empty()) {
      nest.for_stranded_checks(nest.levels.size(), [&](const Codes& widths) {
        emitter.for_each_in_block(widths, [&](const Codes& indices) { nest.enter(indices); });
      });
      emitter.for_each_in_block(nest.widths, [&](const Codes& indices) { nest.run(indices); });
      return;
    }
    BlockFold fold(nest, {}, "1");
    if (nest.prefixes.empty()) {
      reduced = fold.reduce("0", nest.widths[0], fold.iterations());
    } else {
      fold.scan("0", nest.widths[0], fold.variables(fold.identity()));
    }
  });
  auto next = reduced.begin();
  for (std::size_t position = 0; position < soac.results.size(); ++position) {
    Value result = soac.results[position]->is_array() ? nest.targets[position] : *next++;
    result.is_contended = false;
    emitter.bind(soac.results[position], result);
  }
}

}  // namespace raido::codegen::gpu
