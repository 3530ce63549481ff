// The passes `unroll-kernel-loops` and `mark-trips`, which passes.h describes.

#include <algorithm>

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// The most statements that a loop may have once it is unrolled.
constexpr std::int64_t longest_unrolled = 256;

/// Whether a statement waits for other threads or asks the run-time system for something.
bool has_calls(const Statement& statement) {
  bool found = statement.is<While>() || statement.is<Leave>() || statement.is<Do>();
  for_each_node(statement, [&](Expression node) {
    found |= node->intrinsic != nullptr && node->intrinsic->has_effect();
  });
  return found;
}

/// Chooses how to unroll each of the body's loops. Gives its length afterwards, in which a loop
/// that stays one counts as long, so that no loop around it is unrolled.
std::int64_t unroll(Body& body) {
  std::int64_t length = 0;
  for (Statement& statement : body) {
    std::int64_t own = has_calls(statement) ? longest_unrolled : 1;
    for (Body* inner : parts_of(statement).bodies) {
      own += unroll(*inner);
    }
    if (auto* loop = statement.as<For>()) {
      const std::int64_t trips =
          loop->step->is(1) ? (loop->end - loop->begin)->integer_or(INT64_MAX) : INT64_MAX;
      const bool fits = trips <= longest_unrolled / own;
      if (loop->unrolling == Unrolling::Free && fits) {
        loop->unrolling = Unrolling::Fully;
      } else if (loop->unrolling == Unrolling::Free && own <= longest_unrolled / 16) {
        loop->unrolling = Unrolling::Slightly;
      }
      own = fits && loop->unrolling == Unrolling::Fully ? own * std::max<std::int64_t>(trips, 0)
                                                        : longest_unrolled;
    }
    length = std::min(length + own, longest_unrolled);
  }
  return length;
}

bool launches_in_trips(const Statement& statement) {
  const auto launches = [](const Body* body) {
    return contains(*body, &Statement::is<StartKernel>);
  };
  return is_loop(statement) && std::ranges::any_of(parts_of(statement).bodies, launches);
}

void mark_trips_in(Body& body, bool is_in_loop) {
  Body marked;
  for (Statement& statement : body) {
    const bool launches = launches_in_trips(statement);
    const Span location = statement.location;
    const std::vector<Body*> bodies = parts_of(statement).bodies;
    for (Body* inner : bodies) {
      mark_trips_in(*inner, is_in_loop || launches);
    }
    if (launches) {
      bodies[0]->insert(bodies[0]->begin(), {Do{call(intrinsics::begin_trip)}, location});
    }
    marked.push_back(std::move(statement));
    if (launches && !is_in_loop) {
      marked.push_back({Do{call(intrinsics::end_trips)}, location});
    }
  }
  body = std::move(marked);
}

}  // namespace

void unroll_kernel_loops(Program& program) {
  for (Function& function : program.functions) {
    if (function.role == Function::Role::Kernel) {
      unroll(function.body);
    }
  }
}

void mark_trips(Program& program) {
  for (Function& function : program.functions) {
    if (program.target->gpu && program.target->gpu->has_graphs) {
      mark_trips_in(function.body, false);
    }
  }
}

}  // namespace raido::loops
