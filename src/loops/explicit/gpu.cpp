// Launches thread code on a GPU, with a block of the device for each block of the grid.

#include "loops/explicit/stops.h"
#include "loops/lower/gpu/host.h"
#include "loops/lower/gpu/thread.h"

namespace raido::loops::kernels {
namespace {

/// The device's own warp, which may hold two of the kernel's.
class WarpTeam : public Team {
 public:
  explicit WarpTeam(const gpu::Kernel& kernel)
      : first_(binary(Op::And, kernel.lane, binary(Op::And, kernel.warp - 1, -warp_threads))) {}

  Expression shuffle(Builder& builder, Expression value, Expression lane) override {
    const Expression source = first_ + convert(lane, Scalar::I32);
    return builder.let("shuffled", call(intrinsics::shuffle, {value, source}, value->type));
  }
  Expression vote(Builder& builder, Expression condition) override {
    return binary(Op::Shr, builder.let("votes", call(intrinsics::vote, {condition})),
                  convert(first_, Scalar::U64));
  }
  Expression any(Builder& builder, Expression condition) override {
    return binary(Op::Ne, builder.let("votes", call(intrinsics::vote, {condition})), 0);
  }
  bool skips_branches() const override { return true; }

 private:
  Expression first_;  ///< Of the thread's own 32, in the device's warp.
};

/// Emits what replaces an atomic update that the device lacks, and says whether the statement was
/// one.
bool replace_atomic(Builder& builder, const Statement& statement) {
  const auto* atomic = statement.as<Atomic>();
  if (atomic == nullptr && !statement.is<CompareSwap>()) {
    return false;
  }
  const Expression place = *parts_of(statement).uses[0];
  if (place->operands[0]->type.space == Space::Private) {
    emit_alone(builder, statement);
    return true;
  }
  if (atomic == nullptr || target::has_device_atomic(atomic->op, place->element())) {
    return false;
  }
  emit_by_swapping(builder, *atomic);
  return true;
}

void emit_kernel(gpu::Kernel& kernel, ThreadCode& code) {
  Builder& builder = kernel.builder;
  BlockTeam block(code);
  WarpTeam warp(kernel);
  stop_loops_after_failure(code, block);
  converge(code, kernel.gpu.has_shuffles ? static_cast<Team&>(warp) : block);
  rewrite_statements(code.body, [&](Builder& inner, Statement& statement) {
    if (const auto* fail = statement.as<Fail>()) {
      auto& failures = kernel.lowering.program.failures;
      failures.push_back(fail->format->text);
      gpu::report_failure(inner, failures.size(), fail->values);
      return true;
    }
    return replace_atomic(inner, statement);
  });
  const Position& position = code.position;
  builder.splice(std::move(code.shared));
  Position::bind(builder, position.thread, convert(kernel.lane, Scalar::U32), position.block_size);
  Position::bind(builder, position.block, convert(call(intrinsics::block_number), Scalar::U32),
                 position.grid_size);
  builder.splice(std::move(code.body));
}

}  // namespace

void launch_on_gpu(Lowering& lowering, ThreadCode code) {
  const Coordinates& grid = code.position.grid_size;
  static_cast<gpu::Host*>(lowering.host)
      ->launch({"kernel", grid[0] * grid[1] * grid[2]},
               [&](gpu::Kernel& kernel) { emit_kernel(kernel, code); });
}

}  // namespace raido::loops::kernels
