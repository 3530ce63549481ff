#include "loops/layout.h"
#include "loops/lower/gpu/histograms.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/gpu/packs.h"
#include "loops/lower/gpu/transposes.h"
#include "loops/lower/memory.h"
#include "schedule/gpu/layouts.h"

namespace raido::loops::gpu {
namespace {

void run_elements(Kernel& kernel, const Nest& nest, const Packs& packs, Expression count) {
  if (nest.levels.size() == 1) {
    kernel.guarded([&] {
      packs.run_share(kernel, {0, count, kernel.thread, kernel.all_threads}, nest.targets, nullptr);
    });
    return;
  }
  const auto in_packs = [&] {
    Expressions shape = nest.widths;
    shape.back() = kernel.builder.let("packs", shape.back() / packs.size);
    kernel.for_each_in_grid(count / packs.size, [&](Expression flat) {
      const Expressions indices = kernel.unflatten(flat, shape);
      packs.run(kernel, indices.back() * packs.size, nest.enter(indices), nullptr);
    });
  };
  kernel.builder.branch(packs.are_aligned, in_packs, [&] {
    kernel.for_each_in_grid(
        count, [&](Expression flat) { nest.run(kernel.unflatten(flat, nest.widths)); });
  });
}

void launch_elements(Host& host, Nest& nest) {
  const Expression count = nest.lowering.builder.let("count", element_count(nest.widths));
  Histogram histogram(host, nest, count);
  const Packs packs(nest);
  const Expression blocks =
      call(intrinsics::blocks_for, {count, select(packs.are_aligned, packs.size, 1)});
  host.launch({.purpose = "map", .blocks = histogram.blocks(blocks), .iterations = count},
              [&](Kernel& kernel) {
                histogram.run(kernel, [&] { run_elements(kernel, nest, packs, count); });
              });
  histogram.merge_global_copies();
}

}  // namespace

void launch_map(Host& host, Nest& nest) {
  if (nest.plan().by_columns == nullptr) {
    launch_elements(host, nest);
    return;
  }
  const Expression by_columns = nest.planned(nest.plan().by_columns);
  std::vector<std::pair<Value, Value>> copies;
  for (const Operand result : schedule::gpu::results_with_long_rows(nest.levels)) {
    Value& target = nest.targets[ir::position_of(result, nest.levels[0]->results)];
    const Columns columns(nest.lowering, target, static_cast<int>(nest.levels.size()) - 1,
                          by_columns);
    copies.emplace_back(std::exchange(target, columns.chosen), columns.moved);
  }
  launch_elements(host, nest);
  nest.lowering.builder.branch(by_columns, [&] {
    for (const auto& [rows, columns] : copies) {
      copy(nest.lowering, rows, columns);
    }
  });
}

}  // namespace raido::loops::gpu
