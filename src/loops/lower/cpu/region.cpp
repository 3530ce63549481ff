#include "loops/lower/cpu/region.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/folds.h"
#include "loops/lower/memory.h"
#include "loops/lower/soacs.h"
#include "schedule/cpu/carries.h"
#include "schedule/cpu/disjoint.h"

namespace raido::loops::cpu {
namespace {

/// Histograms up to this size are always copied for each thread.
constexpr std::int64_t small_histogram = 1 << 16;

/// Calls `contents` on the elements that lie `depth` indices into the arrays, all at the same
/// place.
void for_each_element(Builder& builder, const Values& arrays, int depth,
                      const std::function<void(const Values&)>& contents) {
  if (depth == 0) {
    contents(arrays);
    return;
  }
  builder.count(0, arrays[0].shape[0], [&](Expression index) {
    Values rows;
    for (const Value& array : arrays) {
      rows.push_back(array.row(index));
    }
    for_each_element(builder, rows, depth - 1, contents);
  });
}

class Region {
 public:
  Region(Lowering& lowering, Processor& site, Sweep& whole)
      : lowering_(lowering),
        builder_(lowering.builder),
        site_(site),
        whole_(whole),
        soac_(whole.soac()) {}

  void lower() {
    Parallel parallel{plan_chunks(), new_variable(intrinsics::i64, "begin"),
                      new_variable(intrinsics::i64, "end"), new_variable(intrinsics::i64, "chunk")};
    plan_slots();
    parallel.body = builder_.body([&] {
      Processor thread = site_;
      thread.begin_function();
      const Temporarily in_task(lowering_.site, &thread);
      const Temporarily deeper(lowering_.soac_depth, lowering_.soac_depth + 1);
      chunk_ = parallel.chunk;
      lowering_.in_scope([&] { lower_task(thread, parallel.begin, parallel.end); });
    });
    builder_.add(std::move(parallel));
    for (std::size_t position = 0; position < shares_.size(); ++position) {
      collect(whole_.sinks[position], shares_[position]);
    }
  }

 private:
  /// An output's share of the chunks' state.
  struct Share {
    int first_slot = 0;  ///< Each of its values has a slot in turn, and then its count.
    Values dense;        ///< The arrays that it combines into, in row-major order.
    Expressions copies;  ///< For each of those, the block with the chunks' private copies.
    Expression is_contended;
  };

  Expression slot_number(Expression chunk, int slot) const { return chunk * slot_count_ + slot; }

  Value slot(Expression chunk, int number, Scalar type) const {
    return Value::dense(
        call(intrinsics::slot_scalar, {slots_, slot_number(chunk, number)}, Type::buffer(type)), 0,
        {});
  }

  Expression count_slot(Expression chunk, const Sink& sink, const Share& share) const {
    return slot(chunk, share.first_slot + sink.output->count, Scalar::I64).first();
  }

  Expression plan_chunks() {
    const auto estimate = [&](Operand cycles) {
      return cycles != nullptr ? lowering_.scalar(cycles) : Expression(Scalar::F32, 0);
    };
    const Intrinsic* sharing = &intrinsics::balanced;
    if (ir::is_stream(soac_) || std::ranges::any_of(whole_.sinks, &Sink::filters)) {
      sharing = &intrinsics::ordered;
    }
    Expression histogram_bytes(Scalar::U64, 0);
    for (const Sink& sink : whole_.sinks) {
      for (const Value& target : sink.merges() ? sink.targets : Values()) {
        sharing = target.is_array() ? &intrinsics::few : sharing;
        if (sink.output->kind == ir::OutputKind::Accumulate) {
          histogram_bytes = histogram_bytes + bytes_of(target.element, target.shape);
        }
      }
    }
    const bool may_contend = histogram_bytes->integer_or(INT64_MAX) > small_histogram;
    Expression work = estimate(soac_.plan.work);
    if (may_contend) {
      work = builder_.let("work",
                          call(intrinsics::histogram_work, {histogram_bytes, work, whole_.end}));
    }
    Expression granule = soac_.plan.strategy == ir::Strategy::Lanes ? lane_count() : 1;
    if (soac_.plan.in_pairs) {
      // Chunks have whole pairs of gangs, unless that would leave a thread without work.
      const Expression pairs = 2 * lane_count() * call(intrinsics::free_threads);
      granule = select(at_most(pairs, whole_.end), 2 * lane_count(), granule);
    }
    const Expression split = builder_.let(
        "split", call(intrinsics::plan, {whole_.end, granule, work, estimate(soac_.plan.inner_work),
                                         call(*sharing)}));
    chunks_ = builder_.let("chunks", call(intrinsics::chunks, {split}));
    if (may_contend) {
      const Expression is_large = call(intrinsics::is_too_large_to_copy, {histogram_bytes, work});
      is_contended_ = builder_.let("contended", both(is_large, less(1, chunks_)));
    }
    return split;
  }

  Share plan_share(const Sink& sink) {
    Share share{slot_count_};
    if (sink.count || (sink.merges() && sink.output->kind == ir::OutputKind::Reduce)) {
      slot_count_ += sink.output->result_count();
    }
    if (sink.output->kind == ir::OutputKind::Accumulate) {
      share.is_contended = is_contended_;
    }
    for (const Value& target : sink.merges() ? sink.targets : Values()) {
      share.dense.push_back(target.is_array() ? carriable(lowering_, target) : target);
      share.copies.emplace_back();
      if (target.is_array()) {
        const Expression users =
            share.is_contended ? select(share.is_contended, 1, chunks_) : chunks_;
        const Expression bytes = bytes_of(target.element, target.shape);
        share.copies.back() =
            builder_.let("copies", call(intrinsics::private_copies, {bytes, users}));
        lowering_.scope->own(share.copies.back());
      }
    }
    return share;
  }

  /// The carries of the prefixes come first.
  void plan_slots() {
    for (const ir::Statement* each : soac_.body.statements) {
      slot_count_ += each->is<ir::Prefix>() ? static_cast<int>(each->results.size()) : 0;
    }
    for (const Sink& sink : whole_.sinks) {
      shares_.push_back(plan_share(sink));
    }
    if (slot_count_ > 0) {
      const Expression own = builder_.array("own_slots", {Sort::Slots}, slot_count_);
      slots_ = builder_.let("slots", call(intrinsics::slots_for, {own, chunks_, slot_count_}));
    }
  }

  /// Waits until the chunk before has reached the next stage.
  void await_next_stage() {
    ++stages_;
    builder_.branch(less(0, chunk_), [&] { builder_.run(intrinsics::await, {chunk_, stages_}); });
  }

  /// Folds this chunk's part of the prefixes, and starts each from what the chunk before passes on.
  void carry(Processor& thread, const schedule::cpu::CarryRound& round, Expression begin,
             Expression end) {
    const Sweep folding = open_sweep(lowering_, *round.folding, begin, end);
    {
      // Earlier prefixes run again here, from copies of their carries.
      const Temporarily saved(lowering_.carries, lowering_.carries);
      for (const ir::Statement* each : folding.soac().body.statements) {
        if (each->is<ir::Prefix>()) {
          for (Value& state : lowering_.carries.at(each)) {
            state = new_state(lowering_, state, "carry");
          }
        }
      }
      lower_sweep(lowering_, thread, folding);
    }
    await_next_stage();
    for (std::size_t position = 0; position < round.prefixes.size(); ++position) {
      const Values state = lowering_.carries.at(round.prefixes[position]);
      Values received;
      Values passed_on;
      for (const Value& each : state) {
        received.push_back(slot(chunk_ - 1, carry_slots_, each.element));
        passed_on.push_back(slot(chunk_, carry_slots_++, each.element));
      }
      builder_.branch(less(0, chunk_), [&] { write_all(lowering_, state, received); });
      combine_into(lowering_, round.prefixes[position]->as<ir::Prefix>()->combiner.lambda,
                   passed_on, state, folding.sinks[position].targets);
    }
    builder_.run(intrinsics::publish, {chunk_, stages_});
  }

  /// Where a chunk leaves what it has combined: in slots, and in private copies of arrays. The
  /// first chunk has the real arrays.
  Values results_of(const Share& share, Expression chunk) {
    Values results;
    for (const Value& whole : share.dense) {
      const std::size_t position = results.size();
      if (!whole.is_array()) {
        results.push_back(
            slot(chunk, share.first_slot + static_cast<int>(position), whole.element));
        continue;
      }
      const Expression start =
          call(intrinsics::private_copy,
               {whole.start(), share.copies[position], bytes_of(whole.element, whole.shape), chunk},
               Type::buffer(whole.element));
      results.push_back(Value::dense(builder_.let("private", start), 0, whole.shape));
    }
    return results;
  }

  void open_private_totals(Sink& sink, const Share& share) {
    const Expression number = share.is_contended ? select(share.is_contended, 0, chunk_) : chunk_;
    sink.targets = results_of(share, number);
    for (std::size_t position = 0; position < sink.targets.size(); ++position) {
      Value& target = sink.targets[position];
      const Value neutral = lowering_.value(sink.output->combiner.neutral[position]);
      if (!target.is_array()) {
        target = new_state(lowering_, neutral, sink.output.results[position]->hint.text());
        continue;
      }
      builder_.branch(less(0, number), [&] {
        for_each_element(builder_, {target}, sink.output->depth,
                         [&](const Values& places) { write(lowering_, places[0], neutral); });
      });
      target.contention.is_shared = share.is_contended;
    }
  }

  /// A lone chunk's room is the result.
  Sink open_private_sink(Sink sink, const Share& share, Expression width) {
    if (sink.merges()) {
      open_private_totals(sink, share);
    }
    if (sink.count) {
      sink.count = builder_.declare("count", 0);
    }
    if (sink.concatenates()) {
      sink.slots = slots_;
      sink.first_slot = slot_number(chunk_, share.first_slot);
    }
    for (std::size_t array = 0; array < sink.rooms.size(); ++array) {
      const Expression room = sink.rooms[array] = builder_.declare("room", sink.rooms[array]);
      builder_.branch(less(1, chunks_), [&] {
        builder_.assign(
            room, call(intrinsics::open_room, {bytes_of_rows(lowering_, sink, array, width)}));
      });
    }
    return sink;
  }

  /// A chunk learns where its rows go from the one before.
  void hand_in_rows(const Sink& filter, const Sink& whole, const Share& share) {
    await_next_stage();
    const Expression before = builder_.declare("before", 0);
    builder_.branch(less(0, chunk_),
                    [&] { builder_.assign(before, count_slot(chunk_ - 1, filter, share)); });
    builder_.assign(count_slot(chunk_, filter, share), before + filter.count);
    builder_.branch(less(1, chunks_),
                    [&] { builder_.run(intrinsics::publish, {chunk_, stages_}); });
    for (std::size_t array = 0; array < filter.rooms.size(); ++array) {
      builder_.run(intrinsics::hand_in_rows,
                   {slots_, slot_number(chunk_, share.first_slot) + array, chunks_,
                    whole.rooms[array], bytes_of_rows(lowering_, filter, array, before),
                    filter.rooms[array], bytes_of_rows(lowering_, filter, array, filter.count)});
    }
  }

  void close_private_sink(const Sink& sink, const Sink& whole, const Share& share) {
    for (int position = 0; sink.merges() && position < sink.output->count; ++position) {
      const Value& total = sink.targets[position];
      if (!total.is_array()) {
        write(lowering_, slot(chunk_, share.first_slot + position, total.element), total);
      }
    }
    if (sink.concatenates()) {
      builder_.assign(count_slot(chunk_, sink, share), sink.count);
    } else if (sink.filters()) {
      hand_in_rows(sink, whole, share);
    }
  }

  void merge_pair(const Sink& sink, const Share& share, Expression left, Expression right) {
    Values both_sides = results_of(share, left);
    std::ranges::copy(results_of(share, right), std::back_inserter(both_sides));
    for_each_element(builder_, both_sides, sink.output->depth, [&](const Values& elements) {
      const auto middle = elements.begin() + sink.output->count;
      fold_into(lowering_, sink.output->combiner.lambda, {elements.begin(), middle},
                {middle, elements.end()});
    });
  }

  void merge_chunks() {
    const Expression pair = builder_.array("merge", Type::buffer(Scalar::I64), 3, {chunk_, 0, 1});
    const auto merge = [&] {
      for (std::size_t position = 0; position < shares_.size(); ++position) {
        const Share& share = shares_[position];
        if (whole_.sinks[position].merges()) {
          builder_.branch(share.is_contended ? negated(share.is_contended) : true, [&] {
            merge_pair(whole_.sinks[position], share, element(pair, 0), element(pair, 1));
          });
        }
      }
    };
    builder_.repeat([&] { return call(intrinsics::next_merge, {pair}); }, merge);
  }

  void lower_task(Processor& thread, Expression begin, Expression end) {
    start_prefixes(lowering_, soac_);
    for (const auto& round : schedule::cpu::carry_rounds(*whole_.statement, lowering_.context)) {
      builder_.branch(less(1, chunks_), [&] { carry(thread, round, begin, end); });
    }
    Sweep own{whole_.statement, begin, end};
    for (std::size_t position = 0; position < shares_.size(); ++position) {
      own.sinks.push_back(
          open_private_sink(whole_.sinks[position], shares_[position], end - begin));
    }
    lower_sweep(lowering_, thread, own);
    for (std::size_t position = 0; position < shares_.size(); ++position) {
      close_private_sink(own.sinks[position], whole_.sinks[position], shares_[position]);
    }
    if (std::ranges::any_of(whole_.sinks, &Sink::merges)) {
      builder_.branch(less(1, chunks_), [&] { merge_chunks(); });
    }
  }

  void collect(Sink& sink, const Share& share) {
    for (std::size_t position = 0; position < share.dense.size(); ++position) {
      const Value& dense = share.dense[position];
      write(lowering_, sink.targets[position],
            dense.is_array()
                ? dense
                : slot(0, share.first_slot + static_cast<int>(position), dense.element));
    }
    if (sink.filters()) {
      builder_.assign(sink.count, count_slot(chunks_ - 1, sink, share));
    }
    for (std::size_t array = 0; array < sink.rooms.size(); ++array) {
      builder_.assign(sink.rooms[array],
                      call(intrinsics::gather_rows,
                           {slots_, share.first_slot + array, chunks_, slot_count_,
                            sink.rooms[array], bytes_of_rows(lowering_, sink, array, sink.count)}));
    }
    if (sink.concatenates()) {
      builder_.count(0, chunks_, [&](Expression chunk) {
        builder_.assign(sink.count, sink.count + count_slot(chunk, sink, share));
      });
      sink.slots = slots_;
      sink.first_slot = share.first_slot;
      sink.piles = chunks_;
      sink.slot_stride = slot_count_;
    }
  }

  Lowering& lowering_;
  Builder& builder_;
  Processor& site_;
  Sweep& whole_;
  const ir::Soac& soac_;
  Expression chunks_;
  Expression is_contended_;  ///< Whether histograms are too large to copy, if they can be.
  std::vector<Share> shares_;
  Expression slots_;
  int slot_count_ = 0;  ///< For each chunk.
  // Within the task:
  Expression chunk_;
  int carry_slots_ = 0;
  int stages_ = 0;
};

}  // namespace

void lower_region(Lowering& lowering, Processor& site, Sweep& whole) {
  for (Sink& sink : whole.sinks) {
    sink.is_disjoint = sink.merges() && sink.output->kind == ir::OutputKind::Accumulate &&
                       schedule::cpu::writes_are_disjoint(*whole.statement, *sink.output.output);
  }
  Region(lowering, site, whole).lower();
}

}  // namespace raido::loops::cpu
