// Launches thread code on a GPU, with a block of the device for each block of the grid.

#include "loops/explicit/warps.h"
#include "loops/lower/gpu/host.h"
#include "loops/lower/gpu/kernel.h"
#include "loops/vectorise/uniformity.h"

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

/// A thread goes on after it has failed, with zeros for what it could not read or divide. So it
/// must leave any loop that such values could keep going.
class LoopStopper {
 public:
  LoopStopper(const ThreadCode& code, BlockTeam& block, Expression has_failed)
      : block_(block), has_failed_(has_failed) {
    uniformity_.analyse(code.body, sources_of_variety(code));
    doubt_.analyse(code.body, doubtful_variables(code.body));
  }

  /// If all the block's threads run the body alike, they must also leave its loops together.
  void stop_loops(Body& body, bool is_alike) {
    for (Statement& statement : body) {
      const bool stays_alike = is_alike && !uniformity_.diverges(statement);
      for (Body* inner : parts_of(statement).bodies) {
        stop_loops(*inner, stays_alike);
      }
      auto* loop = statement.as<While>();
      if (loop != nullptr && doubt_.varies(loop->condition)) {
        Builder builder;
        loop->head = builder.body([&] {
          builder.splice(std::move(loop->head));
          const Expression stops = stays_alike ? block_.any(builder, has_failed_) : has_failed_;
          loop->condition = both(loop->condition, negated(stops));
        });
      }
    }
  }

 private:
  static Expressions doubtful_variables(const Body& body) {
    Expressions variables;
    for_each_statement(body, [&](const Statement& statement) {
      bool is_doubtful = false;
      for_each_node(statement, [&](Expression node) {
        const bool divides = node->form == Form::Primitive && ir::is_division(node->op) &&
                             !node->operands[1]->is_constant();
        is_doubtful |= divides || node->form == Form::Element;
      });
      const Parts parts = parts_of(statement);
      for (const auto* written : {&parts.binds, &parts.assigns}) {
        for (const Expression* variable : is_doubtful ? *written : std::vector<Expression*>()) {
          variables.push_back(*variable);
        }
      }
    });
    return variables;
  }

  BlockTeam& block_;
  Expression has_failed_;
  Uniformity uniformity_;
  Uniformity doubt_;  ///< In place of what differs between threads, what a failure can change.
};

/// The host holds the message, so a thread reports only its number and the values in it.
void report(Builder& builder, Program& program, const Fail& fail) {
  program.failures.push_back(fail.format->text);
  builder.branch(call(intrinsics::claim_failure, {program.failures.size()}), [&] {
    for (std::size_t position = 0; position < fail.values.size(); ++position) {
      builder.run(intrinsics::report_value, {position, fail.values[position]});
    }
  });
}

void emit_kernel(gpu::Kernel& kernel, ThreadCode& code) {
  Builder& builder = kernel.builder;
  const Expression has_failed = builder.declare("has_failed", false);
  BlockTeam block(code);
  WarpTeam warp(kernel);
  const bool can_fail = contains(code.body, &Statement::is<Fail>);
  // Whether a thread has failed is its own matter, wherever the analyses meet it.
  code.varying = {has_failed};
  if (can_fail) {
    LoopStopper(code, block, has_failed).stop_loops(code.body, true);
  }
  converge(code, kernel.gpu.has_shuffles ? static_cast<Team&>(warp) : block);
  rewrite_statements(code.body, [&](Builder& inner, Statement& statement) {
    const auto* atomic = statement.as<Atomic>();
    const bool swaps =
        atomic != nullptr && !target::has_device_atomic(atomic->op, atomic->place->element());
    if (swaps) {
      emit_by_swapping(inner, *atomic);
    } else if (const auto* fail = statement.as<Fail>()) {
      report(inner, kernel.lowering.program, *fail);
      inner.assign(has_failed, true);
    }
    return swaps || statement.is<Fail>();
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
