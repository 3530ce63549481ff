// `sweep_loops`, which phases.h describes.

#include <algorithm>

#include "loops/explicit/phases.h"
#include "loops/vectorise/uniformity.h"

namespace raido::loops::kernels {
namespace {

class Sweeper {
 public:
  explicit Sweeper(ThreadCode& code) : code_(code) {
    uniformity_.analyse(code.body, sources_of_variety(code));
    for_each_statement(code.body, [&](const Statement& statement) {
      if (const auto* bind = statement.as<Bind>(); bind != nullptr && !bind->variable->is_mutable) {
        learn(*bind);
      }
    });
    for (const Statement& statement : code.shared) {
      own_arrays_.insert(statement.as<Array>()->variable);
    }
  }

  /// All of the block's threads run the body.
  void sweep(Body& body) {
    Builder builder;
    body = builder.body([&] {
      for (Statement& statement : body) {
        builder.location = statement.location;
        if (auto* loop = statement.as<For>(); loop != nullptr && should_sweep(*loop)) {
          emit_sweeps(builder, *loop);
          continue;
        }
        if (!uniformity_.diverges(statement)) {
          std::ranges::for_each(parts_of(statement).bodies, [&](Body* inner) { sweep(*inner); });
        }
        builder.add(std::move(statement.operation));
      }
    });
  }

 private:
  void learn(const Bind& bind) {
    if (is_consecutive(bind.value)) {
      consecutive_.insert(bind.variable);
    }
  }

  /// Whether it grows by one from each thread to the next along x.
  bool is_consecutive(Expression index) const {
    if (index->form != Form::Primitive || index->op != Op::Add) {
      return index->is_variable() &&
             (index == code_.position.thread[0] || consecutive_.contains(index));
    }
    return is_consecutive(index->operands[0]) != is_consecutive(index->operands[1]);
  }

  /// Whether each trip goes on to other consecutive elements of an argument.
  bool should_sweep(const For& loop) const {
    if (uniformity_.varies(loop.begin) || contains(loop.body, [](const Statement& each) {
          return is_loop(each) || is_barrier(each) || is_warp_operation(each);
        })) {
      return false;
    }
    Uniformity trips;  // What differs between trips, where it is usually between lanes.
    trips.analyse(loop.body, {loop.index});
    bool walks = false;
    for_each_statement(loop.body, [&](const Statement& statement) {
      for_each_node(statement, [&](Expression node) {
        walks |= node->form == Form::Element && !own_arrays_.contains(node->operands[0]) &&
                 is_consecutive(node->operands[1]) && trips.varies(node->operands[1]);
      });
    });
    return walks;
  }

  void emit_sweeps(Builder& builder, For& loop) {
    if (!uniformity_.varies(loop.end)) {
      loop.body.push_back({Do{call(intrinsics::barrier)}, builder.location});
      builder.add(std::move(loop));
      return;
    }
    const Expression goes_on = element(code_.shared_array("goes_on", Scalar::U32, 1), 0);
    const Expression next = builder.declare("next", loop.begin);
    const Expression end = builder.let("end", loop.end);
    builder.repeat([&] {
      builder.add(Bind{loop.index, next});
      builder.assign(next, loop.index + loop.step);
      builder.assign(goes_on, 0);
      builder.run(intrinsics::barrier);
      builder.branch(less(loop.index, end), [&] {
        builder.assign(goes_on, 1);
        builder.splice(std::move(loop.body));
      });
      builder.run(intrinsics::barrier);
      return builder.let("goes_on", binary(Op::Ne, goes_on, 0));
    });
  }

  ThreadCode& code_;
  Uniformity uniformity_;
  ExpressionSet consecutive_;
  ExpressionSet own_arrays_;
};

}  // namespace

void sweep_loops(ThreadCode& code) {
  Sweeper(code).sweep(code.body);
}

}  // namespace raido::loops::kernels
