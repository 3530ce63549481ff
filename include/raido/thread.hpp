// A thread of an explicit kernel: where it is, how it meets the others, and its statements.
#pragma once

#include "raido/control.hpp"
#include "raido/maths.hpp"
#include "raido/mutable.hpp"

namespace raido {

struct Index3 {
  Index x, y, z;
};

class Thread {
 public:
  /// A *warp* is this many threads with consecutive numbers, on every device.
  static constexpr int warp_size = 32;

  const Index3 index = along_axes(detail::Coordinate::ThreadIndex);  ///< In its block.
  const Index3 block = along_axes(detail::Coordinate::BlockIndex);
  const Index3 block_size = along_axes(detail::Coordinate::BlockSize);
  const Index3 grid_size = along_axes(detail::Coordinate::GridSize);
  /// Its index among all the grid's threads.
  const Index3 global = {index.x + (block.x * block_size.x), index.y + (block.y * block_size.y),
                         index.z + (block.z * block_size.z)};
  /// Its number in its block, in which x varies fastest.
  const Index number = index.x + block_size.x * (index.y + block_size.y * index.z);
  const Index warp = number / warp_size;
  const Index lane = number % warp_size;

  /// A new array that the block's threads share. Its sizes may depend on `block_size`.
  template <class T, class... Sizes>
  Mutable<T, 1 + sizeof...(Sizes)> shared(detail::Position size, const Sizes&... more) const {
    return new_array<T>(true, size, more...);
  }
  /// The same, for this thread alone.
  template <class T, class... Sizes>
  Mutable<T, 1 + sizeof...(Sizes)> local(detail::Position size, const Sizes&... more) const {
    return new_array<T>(false, size, more...);
  }

  // These need no state, but belong to a thread, so that only a kernel can call them.
  // NOLINTBEGIN(readability-convert-member-functions-to-static)

  /// Waits for all the block's threads, after which each sees what the others have written.
  void barrier(Location where = {}) const { detail::barrier(where); }

  /// The value that the warp's thread in the lane `source`, modulo 32, gives here. It is zero if
  /// that thread does not come here with this one.
  template <class Value>
  auto shuffle(const Value& value, detail::Position source) const {
    return detail::value_of<detail::Lifted<Value>>(
        detail::shuffle(detail::nodes_of(detail::lift(value)), source.node, source.where));
  }
  /// A bit for each of the warp's threads that comes here with the condition true.
  Exp<std::uint32_t> ballot(Exp<bool> condition, Location where = {}) const {
    return Exp<std::uint32_t>(detail::vote(condition.node(), where));
  }
  // NOLINTEND(readability-convert-member-functions-to-static)

  /// The value of the thread that many lanes later, or this thread's own if the warp has none.
  template <class Value>
  auto shuffle_down(const Value& value, Index distance, Location where = {}) const {
    const Index source = lane + distance;
    return shuffle(value, {select(source < warp_size, source, lane), where});
  }
  template <class Value>
  auto shuffle_up(const Value& value, Index distance, Location where = {}) const {
    return shuffle(value, {select(distance <= lane, lane - distance, lane), where});
  }
  template <class Value>
  auto shuffle_xor(const Value& value, Index mask, Location where = {}) const {
    return shuffle(value, {lane ^ mask, where});
  }

  /// Of the warp's threads that come here.
  Exp<bool> any(Exp<bool> condition, Location where = {}) const {
    return ballot(condition, where) != 0;
  }
  Exp<bool> all(Exp<bool> condition, Location where = {}) const { return !any(!condition, where); }

 private:
  static Index3 along_axes(detail::Coordinate which) {
    return {Index(detail::coordinate(which, 0)), Index(detail::coordinate(which, 1)),
            Index(detail::coordinate(which, 2))};
  }

  template <class T, class... Sizes>
  static auto new_array(bool is_shared, detail::Position size, const Sizes&... more) {
    return Mutable<T, 1 + sizeof...(Sizes)>(
        detail::mutable_array(is_shared, detail::nodes_of(Traced<T>()),
                              {size.node, detail::Position(more).node...}, size.where));
  }
};

/// Runs `then()` if the condition holds, and otherwise `otherwise()`.
template <class Then, class Otherwise>
  requires(!std::is_same_v<Otherwise, Location>)
void when(Exp<bool> condition, const Then& then, const Otherwise& otherwise, Location where = {}) {
  const auto as_value = [](const auto& side) {
    return [&side] {
      side();
      return std::tuple();
    };
  };
  cond(condition, as_value(then), as_value(otherwise), where);
}

template <class Then>
void when(Exp<bool> condition, const Then& then, Location where = {}) {
  when(condition, then, [] {}, where);
}

/// Runs `step(i)` for each `i` from 0 below `end`.
template <class Step>
void for_range(Index end, const Step& step, Location where = {}) {
  const auto trip = [&](Index index, std::tuple<> nothing) {
    step(index);
    return nothing;
  };
  for_loop(end, std::tuple(), trip, where);
}

/// The same from `begin` on, in strides, which must be positive.
template <class Step>
void for_range(Index begin, Index end, Index stride, const Step& step, Location where = {}) {
  const Index checked = require(stride > 0, "A stride must be positive.", max(stride, 1), where);
  const auto more_trips = cast<std::uint64_t>(end - begin - 1) / cast<std::uint64_t>(checked);
  const Index trips = select(begin < end, cast<std::int64_t>(more_trips) + 1, 0);
  for_range(trips, [&](Index trip) { step(begin + trip * stride); }, where);
}

/// Runs `step()` as long as `condition()` holds.
template <class Condition, class Step>
void repeat_while(const Condition& condition, const Step& step, Location where = {}) {
  const auto trip = [&](std::tuple<> nothing) {
    step();
    return nothing;
  };
  while_loop(std::tuple(), [&](std::tuple<> /*nothing*/) { return condition(); }, trip, where);
}

}  // namespace raido
