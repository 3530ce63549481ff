#include "schedule/cpu/disjoint.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

class BlockFinder {
 public:
  explicit BlockFinder(const Statement& soac)
      : index_(soac.as<Soac>()->index), outside_(free_set(soac)) {
    for (const Operand free : outside_) {
      sizes_.insert(free->type.shape.begin(), free->type.shape.end());
    }
    for_each_statement(soac.as<Soac>()->body, [&](const Statement& statement) {
      if (const auto* inner = statement.as<Soac>()) {
        trips_[inner->index] = inner->width;
      } else if (const auto* loop = statement.as<Loop>();
                 loop != nullptr && loop->index != nullptr) {
        trips_[loop->index] = loop->bound;
      }
    });
  }

  /// If each iteration has a block of the positions to itself, and this one is in it: what stands
  /// for the blocks. That is their length, or the SOAC's index if they are single positions.
  Operand blocks_of(Operand position) const {
    const auto* sum = defined_by(Op::Add, position);
    for (int side = 0; sum != nullptr && side < 2; ++side) {
      const Operand length = multiple_of_index(sum->operands[side]);
      if (length != nullptr && is_below(sum->operands[1 - side], length)) {
        return length;
      }
    }
    return position == index_ ? index_ : nullptr;
  }

 private:
  Operand multiple_of_index(Operand number) const {
    const auto* product = defined_by(Op::Mul, number);
    const int side = product != nullptr ? position_of(index_, product->operands) : -1;
    return side >= 0 && is_length(product->operands[1 - side]) ? product->operands[1 - side]
                                                               : nullptr;
  }

  /// Whether it is the same in each iteration, and too small for a product with it to wrap.
  bool is_length(Operand number) const {
    if (number->is_constant()) {
      return number->constant.bits <= INT32_MAX;
    }
    const auto* greater = defined_by(Op::Max, number);
    const auto is_small = [&](Operand each) {
      return sizes_.contains(each) || (each->is_constant() && is_length(each));
    };
    return outside_.contains(number) &&
           (sizes_.contains(number) || is_trip_count(number) ||
            (greater != nullptr && std::ranges::all_of(greater->operands, is_small)));
  }

  bool is_trip_count(Operand number) const {
    return std::ranges::any_of(trips_, [&](const auto& each) { return each.second == number; });
  }

  /// Whether it is from 0 below `length`: a constant, or an index that counts up or down.
  bool is_below(Operand offset, Operand length) const {
    if (offset->is_constant()) {
      return length->is_constant() && offset->constant.bits < length->constant.bits;
    }
    if (const auto* difference = defined_by(Op::Sub, offset)) {
      const auto* last = defined_by(Op::Add, difference->operands[0]);
      const auto trips = trips_.find(difference->operands[1]);
      return last != nullptr && last->operands[1]->is(-1) && trips != trips_.end() &&
             trips->second == last->operands[0] && is_at_most(trips->second, length);
    }
    return trips_.contains(offset) && is_at_most(trips_.at(offset), length);
  }

  /// For the trips of a loop that runs, which are above 0.
  bool is_at_most(Operand trips, Operand length) const {
    if (const auto* greater = defined_by(Op::Max, trips);
        greater != nullptr && greater->operands[1]->is(0) && trips != length) {
      return is_at_most(greater->operands[0], length);
    }
    const auto* lesser = defined_by(Op::Min, trips);
    return trips == length || (lesser != nullptr && position_of(length, lesser->operands) >= 0);
  }

  Operand index_;
  OperandSet outside_;
  OperandSet sizes_;
  OperandMap<Operand> trips_;  ///< Of the inner loops and SOACs, by their indices.
};

}  // namespace

bool writes_are_disjoint(const Statement& soac, const Output& output) {
  OperandMap<Operand> versions;
  for (const Operand parameter : output.parameters) {
    versions[parameter] = parameter;
  }
  const Body& body = soac.as<Soac>()->body;
  trace_accumulators(body, versions);
  const BlockFinder finder(soac);
  // All the writes must divide one dimension in the same way.
  std::optional<Operands> agreed;
  for_each_statement(body, [&](const Statement& statement) {
    const auto* write = statement.as<Accumulate>();
    const auto is_version = [&](Operand array) { return versions.contains(array); };
    if (write == nullptr || std::ranges::none_of(write->arrays, is_version)) {
      return;
    }
    Operands own(output.initial[0]->rank());
    for (std::size_t dimension = 0; dimension < std::min(own.size(), write->indices.size());
         ++dimension) {
      const Operand blocks = finder.blocks_of(write->indices[dimension]);
      own[dimension] = !agreed || (*agreed)[dimension] == blocks ? blocks : nullptr;
    }
    agreed = std::move(own);
  });
  return agreed && std::ranges::count(*agreed, nullptr) < std::ssize(*agreed);
}

}  // namespace raido::schedule::cpu
