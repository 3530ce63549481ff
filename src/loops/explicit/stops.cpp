#include "loops/explicit/stops.h"

#include <algorithm>

#include "loops/vectorise/uniformity.h"

namespace raido::loops::kernels {
namespace {

constexpr std::int64_t trips_between_questions = 1024;

class LoopStopper {
 public:
  LoopStopper(ThreadCode& code, BlockTeam& block) : code_(code), block_(block) {
    uniformity_.analyse(code.body, sources_of_variety(code));
  }

  /// `is_in_step` says that all the block's threads run the body alike, and meet at barriers.
  void stop_loops(Body& body, bool is_in_step) {
    Builder builder;
    body = builder.body([&] {
      for (Statement& statement : body) {
        const bool stays_in_step = is_in_step && !uniformity_.diverges(statement) &&
                                   (!is_loop(statement) || matters_to_barriers(statement));
        for (Body* inner : parts_of(statement).bodies) {
          stop_loops(*inner, stays_in_step);
        }
        builder.location = statement.location;
        if (auto* repeated = statement.as<While>()) {
          emit_loop(builder, *repeated, stays_in_step);
        } else if (auto* counted = statement.as<For>();
                   counted != nullptr && may_be_long(*counted)) {
          emit_loop(builder, *counted, stays_in_step);
        } else {
          builder.add(std::move(statement.operation));
        }
      }
    });
  }

 private:
  static bool may_be_long(const For& loop) {
    return size_in_bytes(loop.index->element()) >= 4 &&
           loop.end->integer_or(INT64_MAX) > trips_between_questions;
  }

  /// Whether the loop holds a barrier, or computes something that may decide whether one is
  /// reached.
  bool matters_to_barriers(const Statement& loop) const {
    const ExpressionSet assigned = assigned_variables({loop});
    return has_barrier(loop) ||
           std::ranges::any_of(free_variables(Body{loop}), [&](Expression each) {
             return assigned.contains(each) && !uniformity_.varies(each);
           });
  }

  /// Threads that are in step must get the same answer.
  Expression ask(Builder& builder, bool is_in_step) {
    const Expression has_failed = builder.let("has_failed", call(intrinsics::has_failed));
    code_.varying.push_back(has_failed);
    return is_in_step ? block_.any(builder, has_failed) : has_failed;
  }

  void emit_loop(Builder& builder, While& loop, bool is_in_step) {
    const Expression stops = builder.declare("stops", false);
    const Expression trips = builder.declare("trips", Expression(Scalar::I32, 0));
    const auto head = [&] {
      builder.splice(std::move(loop.head));
      return both(loop.condition, negated(stops));
    };
    builder.repeat(head, [&] {
      builder.splice(std::move(loop.body));
      builder.assign(trips, binary(Op::And, trips + 1, trips_between_questions - 1));
      builder.branch(equal(trips, 0), [&] { builder.assign(stops, ask(builder, is_in_step)); });
    });
  }

  /// It runs in stretches, so that the inner loop stays as it was.
  void emit_loop(Builder& builder, For& loop, bool is_in_step) {
    const Expression end = builder.let("end", loop.end);
    const Expression next = builder.declare("next", loop.begin);
    builder.repeat([&] { return less(next, end); },
                   [&] {
                     loop.begin = builder.let("begin", next);
                     const Expression last = loop.end =
                         builder.let("last", next + minimum(end - next, trips_between_questions));
                     builder.add(std::move(loop));
                     builder.assign(next, last);
                     builder.branch(less(last, end), [&] {
                       builder.assign(next, select(ask(builder, is_in_step), end, last));
                     });
                   });
  }

  ThreadCode& code_;
  BlockTeam& block_;
  Uniformity uniformity_;
};

}  // namespace

void stop_loops_after_failure(ThreadCode& code, BlockTeam& block) {
  if (contains(code.body, &Statement::is<Fail>)) {
    LoopStopper(code, block).stop_loops(code.body, contains(code.body, is_barrier));
  }
}

}  // namespace raido::loops::kernels
