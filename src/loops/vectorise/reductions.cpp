#include "loops/vectorise/reductions.h"

#include <algorithm>

namespace raido::loops {

void fold_alone(Builder& builder, const Operator& combine, Expression lane,
                const Expressions& totals, const Expressions& values) {
  ExpressionMap<Expression> substitution = {{lane, 0}};
  for (std::size_t position = 0; position < totals.size(); ++position) {
    substitution[combine.left[position]] = builder.let("left", totals[position]);
    substitution[combine.right[position]] = builder.let("right", values[position]);
  }
  builder.splice(clone(combine.body, substitution));
  for (std::size_t position = 0; position < totals.size(); ++position) {
    builder.assign(totals[position], substitute(combine.results[position], substitution));
  }
}

Reducer::Reducer(Builder& builder, const target::Processor& processor, const Independent& loop,
                 int sets)
    : builder_(builder), processor_(processor), loop_(loop) {
  for (const Reduction& reduction : loop.reductions) {
    partials_.emplace_back(reduction.commutes ? sets : 0);
    buffers_.emplace_back();
    for (const Expression neutral : reduction.neutral) {
      for (Expressions& set : partials_.back()) {
        set.push_back(builder.declare("partial", broadcast(neutral)));
      }
      if (!reduction.commutes) {
        // The last pair of vectors may reach beyond the block.
        const Type type{
            .sort = Sort::Buffer, .element = neutral->element(), .is_interleaved = true};
        buffers_.back().push_back(
            builder.array("terms", type, processor.cached_iterations + 2 * lane_count()));
      }
    }
  }
}

bool Reducer::needs_blocks() const {
  return !std::ranges::all_of(loop_.reductions, &Reduction::commutes);
}

void Reducer::fold_into(Gang& gang, const Operator& combine, const Expressions& totals,
                        const Lanewises& values) {
  Lanewises left;
  for (const Expression total : totals) {
    left.push_back({.vector = total});
  }
  const Expressions combined = gang.apply(combine, left, values);
  for (std::size_t position = 0; position < totals.size(); ++position) {
    builder_.assign(totals[position],
                    select(gang.values.mask, combined[position], totals[position]));
  }
}

void Reducer::add_gang(Gang& gang, std::size_t reduction, const Lanewises& values, int set,
                       Expression offset) {
  if (loop_.reductions[reduction].commutes) {
    fold_into(gang, loop_.reductions[reduction].combine, partials_[reduction][set], values);
    return;
  }
  for (std::size_t position = 0; position < values.size(); ++position) {
    builder_.assign(
        vector_element(Access::Consecutive, buffers_[reduction][position], offset, 1, all_lanes()),
        values[position].as_vector());
  }
}

void Reducer::add_alone(const Reduce& contribution, Expression offset) {
  const Reduction& reduction = loop_.reductions[contribution.reduction];
  if (reduction.commutes) {
    fold_alone(builder_, reduction.combine, loop_.lane, reduction.totals, contribution.values);
    return;
  }
  for (std::size_t position = 0; position < contribution.values.size(); ++position) {
    builder_.assign(element(buffers_[contribution.reduction][position], offset),
                    contribution.values[position]);
  }
}

/// Combines `count` pairs of neighbours, and puts the results from `first` on.
void Reducer::fold_pairs(std::size_t reduction, Expression first, Expression count) {
  const auto at = [](Expression buffer, Expression index) {
    return vector_element(Access::Consecutive, buffer, index, 1, all_lanes());
  };
  const Expressions& buffers = buffers_[reduction];
  Gang gang(builder_, processor_, loop_.lane, count);
  Lanewises evens;
  Lanewises odds;
  for (const Expression buffer : buffers) {
    const Expression low = builder_.let("low", at(buffer, 2 * first));
    const Expression high = builder_.let("high", at(buffer, 2 * first + lane_count()));
    evens.push_back({.vector = alternate(low, high, false)});
    odds.push_back({.vector = alternate(low, high, true)});
  }
  const Expressions combined = gang.apply(loop_.reductions[reduction].combine, evens, odds);
  for (std::size_t position = 0; position < buffers.size(); ++position) {
    builder_.assign(at(buffers[position], first), combined[position]);
  }
}

/// Halves the values in each round, which keeps their order and every lane busy. A round with an
/// odd number is made even with the neutral element.
void Reducer::fold_block(std::size_t reduction, Expression size) {
  const Reduction& own = loop_.reductions[reduction];
  const Expressions& buffers = buffers_[reduction];
  const Expression left = builder_.declare("left", size);
  const auto round = [&] {
    for (std::size_t position = 0; position < buffers.size(); ++position) {
      builder_.assign(element(buffers[position], left), own.neutral[position]);
    }
    builder_.assign(left, (left + 1) / 2);
    builder_.stride(0, left, lane_count(), [&](Expression first) {
      fold_pairs(reduction, first, builder_.let("count", minimum(lane_count(), left - first)));
    });
  };
  builder_.repeat([&] { return less(1, left); }, round);
  Expressions folded;
  for (const Expression buffer : buffers) {
    folded.push_back(element(buffer, 0));
  }
  fold_alone(builder_, own.combine, loop_.lane, own.totals, folded);
}

void Reducer::finish_block(Expression size) {
  for (std::size_t reduction = 0; reduction < loop_.reductions.size(); ++reduction) {
    if (!loop_.reductions[reduction].commutes) {
      fold_block(reduction, size);
    }
  }
}

void Reducer::fold_partials(std::size_t reduction) {
  const Reduction& own = loop_.reductions[reduction];
  const Expressions& totals = partials_[reduction][0];
  Gang gang(builder_, processor_, loop_.lane, lane_count());
  const auto take_in = [&](const Expressions& vectors, Expression distance) {
    Lanewises others;
    for (const Expression vector : vectors) {
      others.push_back({.vector = distance ? rotate(vector, distance) : vector});
    }
    fold_into(gang, own.combine, totals, others);
  };
  for (std::size_t set = 1; set < partials_[reduction].size(); ++set) {
    take_in(partials_[reduction][set], {});
  }
  // Each lane takes in the one a half, a quarter, an eighth of the way round.
  const auto round = [&](Expression number) {
    take_in(totals, binary(Op::Shr, lane_count() / 2, number));
  };
  builder_.count(0, call(intrinsics::lane_bits), round, Unrolling::Fully);
  Expressions folded;
  for (const Expression total : totals) {
    folded.push_back(lane_of(total, 0));
  }
  fold_alone(builder_, own.combine, loop_.lane, own.totals, folded);
}

void Reducer::finish() {
  for (std::size_t reduction = 0; reduction < loop_.reductions.size(); ++reduction) {
    if (loop_.reductions[reduction].commutes) {
      fold_partials(reduction);
    }
  }
}

}  // namespace raido::loops
