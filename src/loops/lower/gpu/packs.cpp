#include "loops/lower/gpu/packs.h"

#include <algorithm>

namespace raido::loops::gpu {
namespace {

constexpr int largest_packed_body = 48;

bool is_written_in_packs(const Value& target, std::size_t levels) {
  return !target.contention.is_shared && target.element != Scalar::Unit &&
         target.shape.size() == levels && target.strides.back()->is(1);
}

/// How many reads, at any depth, take neighbouring elements in neighbouring iterations.
std::size_t count_consecutive_reads(const ir::Soac& soac) {
  std::size_t count = 0;
  ir::for_each_statement(soac.body, [&](const ir::Statement& statement) {
    const auto* read = statement.as<ir::Index>();
    if (read == nullptr || statement.result()->is_array()) {
      return;
    }
    const Operand last = read->indices.back();
    const auto* shift = ir::defined_by<ir::Primitive>(last);
    const bool is_shifted = shift != nullptr && (shift->op == Op::Add || shift->op == Op::Sub) &&
                            ir::position_of(soac.index, shift->operands) >= 0;
    count += last == soac.index || is_shifted ? 1 : 0;
  });
  return count;
}

}  // namespace

Packs::Packs(const Nest& nest) : nest_(nest), lowering_(nest.lowering) {
  find_reads();
  const Values arrays = whole_arrays();
  const ir::Body& body = nest.last().body;
  const int widest_access = lowering_.target.gpu->widest_access;
  // Among packs, a read that is not packed itself would skip through memory.
  const bool has_loose_reads = count_consecutive_reads(nest.last()) > reads_.size();
  if (widest_access == 0 || arrays.empty() || has_loose_reads || schedule::has_loops(body) ||
      ir::size_of(body) > largest_packed_body) {
    return;
  }
  const auto bytes = [](const Value& array) { return size_in_bytes(array.element); };
  const auto [narrowest, widest] = std::ranges::minmax(arrays, {}, bytes);
  size = std::min(widest_access / bytes(narrowest), 2 * widest_access / bytes(widest));

  // The size is a power of two, so all these are multiples of it if their bits together are.
  Expression multiples = nest.levels.size() > 1 ? nest.widths.back() : 0;
  Expression starts_align = true;
  for (const Value& array : arrays) {
    for (std::size_t dimension = 0; dimension + 1 < array.strides.size(); ++dimension) {
      multiples = binary(Op::Or, multiples, array.strides[dimension]);
    }
    starts_align = both(starts_align, call(intrinsics::is_aligned,
                                           {memory_of(array), array.offset * bytes(array)}));
  }
  for (const Read& read : reads_) {
    multiples = binary(Op::Or, multiples, read.shift);
  }
  are_aligned = lowering_.builder.let(
      "aligned", both(starts_align, equal(binary(Op::And, multiples, size - 1), 0)));
  nest.remark("Packed", "each thread moves several elements at once");
}

void Packs::find_reads() {
  const Operand index = nest_.last().index;
  const ir::OperandSet outside = schedule::free_set(*nest_.levels[0]);
  const ir::OperandSet outside_last = schedule::free_set(*nest_.levels.back());
  const auto is_fixed = [&](Operand operand) { return schedule::is_from(outside_last, operand); };
  for (const ir::Statement* statement : nest_.last().body.statements) {
    const auto* read = statement->as<ir::Index>();
    if (read == nullptr || statement->result()->is_array() ||
        statement->result()->element() == Scalar::Unit || !outside.contains(read->array) ||
        !lowering_.value(read->array).strides.back()->is(1) ||
        !std::ranges::all_of(statement->certificates, is_fixed) ||
        !std::all_of(read->indices.begin(), read->indices.end() - 1, is_fixed)) {
      continue;
    }
    const auto* sum = ir::defined_by(Op::Add, read->indices.back());
    const int at = sum != nullptr ? ir::position_of(index, sum->operands) : -1;
    const Operand shift = at >= 0 ? sum->operands[1 - at] : nullptr;
    if (read->indices.back() == index) {
      reads_.push_back({statement, 0});
    } else if (shift != nullptr && schedule::is_from(outside, shift)) {
      reads_.push_back({statement, lowering_.scalar(shift)});
    }
  }
}

Values Packs::whole_arrays() const {
  Values arrays;
  for (const Read& read : reads_) {
    arrays.push_back(lowering_.value(read.statement->as<ir::Index>()->array));
  }
  std::ranges::copy_if(nest_.targets, std::back_inserter(arrays), [&](const Value& target) {
    return is_written_in_packs(target, nest_.levels.size());
  });
  return arrays;
}

Value Packs::place_of(const Read& read, Expression index) const {
  const ir::Index& operation = *read.statement->as<ir::Index>();
  return lowering_.value(operation.array)
      .row(lowering_.scalars(OperandSpan(operation.indices).first(operation.indices.size() - 1)))
      .row(index + read.shift);
}

void Packs::run(Kernel& kernel, Expression first, const Values& targets,
                const Lowering::Finish& reduce) const {
  Expressions loaded;
  for (const Read& read : reads_) {
    const Value place = place_of(read, first);
    loaded.push_back(kernel.private_array("pack", place.element, size));
    kernel.builder.run(intrinsics::move_pack, {loaded.back(), place.start(), size});
  }
  Expressions stored(targets.size());
  for (std::size_t position = 0; position < targets.size(); ++position) {
    if (is_written_in_packs(targets[position], 1)) {
      stored[position] = kernel.private_array("pack", targets[position].element, size);
    }
  }
  kernel.for_items(size, true, [&](Expression item) {
    Knowing knowing(lowering_);
    for (std::size_t position = 0; position < reads_.size(); ++position) {
      knowing.add(reads_[position].statement,
                  {Value::of(kernel.builder.let("element", element(loaded[position], item)))});
    }
    Values places = targets;
    for (std::size_t position = 0; position < places.size(); ++position) {
      if (stored[position]) {
        places[position] = Value::dense(stored[position], item, places[position].shape, 0);
      }
    }
    nest_.run_last(kernel.builder.let("i", first + item), places, reduce);
  });
  for (std::size_t position = 0; position < targets.size(); ++position) {
    if (stored[position]) {
      kernel.builder.run(intrinsics::move_pack,
                         {targets[position].row(first).start(), stored[position], size});
    }
  }
}

void Packs::run_share(Kernel& kernel, const Share& share, const Values& targets,
                      const Lowering::Finish& reduce) const {
  const Expression rest =
      kernel.builder.let("rest", select(are_aligned, share.end - share.end % size, share.begin));
  if (!are_aligned->is(0)) {
    // A reduction has few blocks, so each thread needs several loads under way at once.
    kernel.for_share(
        share.begin + share.thread * size, rest, share.threads * size,
        [&](Expression first) { run(kernel, first, targets, reduce); },
        reduce ? Unrolling::Slightly : Unrolling::Never);
  }
  // Starting early puts each warp's elements in one line of the cache.
  const Expression skew = reads_.empty() ? 0
                                         : binary(Op::And, place_of(reads_[0], rest).offset,
                                                  kernel.gpu.narrowest_warp - 1);
  kernel.for_share(rest + share.thread - skew, share.end, share.threads, [&](Expression index) {
    kernel.builder.branch(skew->is(0) ? true : at_most(rest, index),
                          [&] { nest_.run_last(index, targets, reduce); });
  });
}

}  // namespace raido::loops::gpu
