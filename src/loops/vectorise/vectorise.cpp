// Builds the loops over gangs. The interior runs in whole gangs, without masks, where its body is
// small enough to gain from a copy, and otherwise under one. Other iterations take the edges' code.
//
//     while (next < end) {
//       if (next is in the interior) { whole gangs...; masked gangs... }
//       the edges' code, for one gang or one iteration
//     }

#include "loops/vectorise/vectorise.h"

#include <algorithm>

#include "loops/vectorise/pairs.h"
#include "loops/vectorise/reductions.h"

namespace raido::loops {
namespace {

// The weights up to which a body gains from more sets of partials, from whole gangs, and from whole
// gangs if they let it shuffle where it would gather.
constexpr int tiny_body = 10;
constexpr int small_body = 16;
constexpr int medium_body = 150;

/// About the number of operations in a body.
int weight_of(const Body& body) {
  int weight = 0;
  for_each_statement(body, [&](const Statement& statement) {
    const bool computes = statement.is<Bind>() && statement.as<Bind>()->value;
    weight += computes || statement.is<If>() || statement.is<Call>() ? 1 : 0;
  });
  return weight;
}

/// Emits one iteration as scalar code. `reduce` takes its `Reduce` statements.
void emit_alone(Builder& builder, const Independent& loop, Expression index,
                const std::function<void(const Reduce&)>& reduce) {
  ExpressionMap<Expression> substitution = {{loop.index, index}, {loop.lane, 0}};
  for (Statement& statement : clone(loop.interior_begin ? loop.edges : loop.body, substitution)) {
    builder.location = statement.location;
    if (const auto* contribution = statement.as<Reduce>()) {
      reduce(*contribution);
    } else if (const auto* scan = statement.as<Scan>()) {
      fold_alone(builder, scan->combine, loop.lane, scan->carries, scan->values);
      for (std::size_t position = 0; position < scan->results.size(); ++position) {
        builder.add(Bind{scan->results[position], scan->carries[position]});
      }
    } else {
      builder.add(std::move(statement.operation));
    }
  }
}

void emit_plain_loop(Builder& builder, const Independent& loop) {
  builder.count(loop.begin, loop.end, [&](Expression index) {
    emit_alone(builder, loop, index, [&](const Reduce& contribution) {
      const Reduction& reduction = loop.reductions[contribution.reduction];
      fold_alone(builder, reduction.combine, loop.lane, reduction.totals, contribution.values);
    });
  });
}

class VectorLoop {
 public:
  VectorLoop(Builder& builder, const target::Processor& processor, const Independent& loop)
      : builder_(builder),
        processor_(processor),
        loop_(loop),
        width_((loop.end - loop.begin)->integer_or(INT64_MAX)),
        weight_(weight_of(loop.body)),
        has_loops_(contains(loop.body, is_loop)),
        sets_(count_sets()),
        reducer_(builder, processor, loop, sets_) {}

  void emit() {
    if (reducer_.needs_blocks()) {
      const Expression size = processor_.cached_iterations;
      const auto block = [&](Expression begin) {
        const Expression count = builder_.let("count", minimum(size, loop_.end - begin));
        emit_range(begin, builder_.let("end", begin + count));
        reducer_.finish_block(count);
      };
      builder_.stride(loop_.begin, loop_.end, size, block, Unrolling::Free, "block");
    } else {
      emit_range(loop_.begin, loop_.end);
    }
    reducer_.finish();
  }

 private:
  /// How many sets of partials it takes to hide the latency of the reductions.
  int count_sets() const {
    constexpr int short_loop = 128;
    int registers = 0;
    for (const Reduction& reduction : loop_.reductions) {
      for (const Expression total : reduction.totals) {
        registers += reduction.commutes ? processor_.registers_for(total->element()) : 0;
      }
    }
    if (registers == 0 || width_ < short_loop || weight_ > tiny_body || has_loops_) {
      return 1;
    }
    return std::max(1, processor_.sums_in_flight / registers);
  }

  void start(Gang& gang, const Body& body, Expression first, int set) {
    gang.reduce = [this, &gang, first, set](std::size_t reduction, const Lanewises& values) {
      reducer_.add_gang(gang, reduction, values, set, first - begin_);
    };
    gang.start(body, loop_.index, first);
  }

  /// Runs `count` iterations from `next_`. Says whether any access was spaced.
  bool emit_gang(const Body& body, Expression count, int set) {
    const Expression first = builder_.let(loop_.index->text, next_);
    Gang gang(builder_, processor_, loop_.lane, count);
    start(gang, body, first, set);
    gang.emit(body);
    builder_.assign(next_, next_ + count);
    return gang.values.has_spaced_access;
  }

  /// No gang may be empty, so if only one iteration is left, both run it.
  void emit_two_gangs(Expression end) {
    const Expression count = builder_.let("count", minimum(2 * lane_count(), end - next_));
    // The second gang starts this far ahead of the first, and has the rest of the iterations.
    const Expression ahead = builder_.let("ahead", minimum(lane_count(), count - 1));
    const Expression next = builder_.let(loop_.index->text, next_);
    Gang first(builder_, processor_, loop_.lane, builder_.let("count", maximum(ahead, 1)));
    Gang second(builder_, processor_, loop_.lane, builder_.let("count", count - ahead));
    second.is_original = less(1, count);
    start(first, loop_.body, next, 0);
    start(second, loop_.body, builder_.let(loop_.index->text, next + ahead), 0);
    emit_pair(builder_, first, second, loop_.body);
    builder_.assign(next_, next_ + count);
  }

  void emit_masked_gang(const Body& body, Expression end) {
    emit_gang(body, builder_.let("count", minimum(lane_count(), end - next_)), 0);
  }

  void emit_whole_gangs(Expression end, bool is_required) {
    const bool is_small = weight_ <= small_body && !has_loops_;
    if (!is_required && (width_ < processor_.lanes || weight_ > medium_body)) {
      return;
    }
    bool shuffles = false;
    const auto gangs = [&] {
      for (int set = 0; set < sets_; ++set) {
        shuffles = emit_gang(loop_.body, lane_count(), set);
      }
    };
    Body whole = builder_.body([&] {
      builder_.repeat([&] { return at_most(next_, end - sets_ * lane_count()); }, gangs);
    });
    if (is_required || is_small || shuffles) {
      builder_.splice(std::move(whole));
    }
  }

  void emit_interior(Expression end) {
    // General vector code can take the interior's last gang too.
    const bool edges_take_rest = loop_.interior_begin && !loop_.has_scalar_edges;
    if (loop_.in_pairs && suits_pairs(loop_)) {
      builder_.repeat([&] { return less(next_, end); }, [&] { emit_two_gangs(end); });
      return;
    }
    const bool has_no_rest = !loop_.interior_begin && sets_ == 1 && width_ % processor_.lanes == 0;
    emit_whole_gangs(end, edges_take_rest || has_no_rest);
    if (!edges_take_rest && !has_no_rest) {
      builder_.repeat([&] { return less(next_, end); }, [&] { emit_masked_gang(loop_.body, end); });
    }
  }

  void emit_edge(Expression end) {
    if (!loop_.has_scalar_edges) {
      emit_masked_gang(loop_.edges, end);
      return;
    }
    const Expression index = builder_.let(loop_.index->text, next_);
    emit_alone(builder_, loop_, index, [&](const Reduce& contribution) {
      reducer_.add_alone(contribution, index - begin_);
    });
    builder_.assign(next_, next_ + 1);
  }

  void emit_range(Expression begin, Expression end) {
    begin_ = begin;
    next_ = builder_.declare("next", begin);
    if (!loop_.interior_begin) {
      emit_interior(end);
      return;
    }
    const Expression inner_end = builder_.let("interior_end", minimum(end, loop_.interior_end));
    const auto head = [&] {
      builder_.branch(at_most(loop_.interior_begin, next_), [&] { emit_interior(inner_end); });
      return less(next_, end);
    };
    builder_.repeat(head, [&] { emit_edge(end); });
  }

  Builder& builder_;
  const target::Processor& processor_;
  const Independent& loop_;
  std::int64_t width_;  ///< Or a large number, if it is not known.
  int weight_;
  bool has_loops_;
  int sets_;
  Reducer reducer_;
  Expression begin_;  ///< Of the current block.
  Expression next_;   ///< The first iteration that has not run.
};

/// A scalar is stored whether or not it is kept, which saves an unpredictable branch.
void expand_append(Builder& builder, const Append& append) {
  for (std::size_t position = 0; position < append.buffers.size(); ++position) {
    builder.assign(element(append.buffers[position], append.count), append.values[position]);
  }
  builder.assign(append.count, append.count + convert(append.keeps, Scalar::I64));
}

Body vectorised(const Independent& loop, Span location, Program& program) {
  const auto build = [&](const std::function<void(Builder&)>& emit) {
    Builder builder;
    builder.location = location;
    return builder.body([&] { emit(builder); });
  };
  try {
    return build(
        [&](Builder& builder) { VectorLoop(builder, program.target->processor, loop).emit(); });
  } catch (const Refusal& refusal) {
    program.remarks.push_back(
        {location, "not vectorised after all: " + std::string(refusal.reason), "Refused"});
    return build([&](Builder& builder) { emit_plain_loop(builder, loop); });
  }
}

/// Outer statements come first, since a gang must see what its body holds.
void vectorise_in(Builder& builder, Body body, Program& program) {
  for (Statement& statement : body) {
    builder.location = statement.location;
    if (const auto* loop = statement.as<Independent>()) {
      vectorise_in(builder, vectorised(*loop, statement.location, program), program);
    } else if (auto* turn = statement.as<InTurn>()) {
      vectorise_in(builder, std::move(turn->body), program);
    } else if (const auto* append = statement.as<Append>()) {
      expand_append(builder, *append);
    } else {
      for (Body* inner : parts_of(statement).bodies) {
        *inner = builder.body([&] { vectorise_in(builder, std::move(*inner), program); });
      }
      builder.location = statement.location;
      builder.add(std::move(statement.operation));
    }
  }
}

}  // namespace

void vectorise(Program& program) {
  Builder builder;
  for (Function& function : program.functions) {
    function.body = builder.body([&] { vectorise_in(builder, std::move(function.body), program); });
  }
}

}  // namespace raido::loops
