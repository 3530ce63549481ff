// The `add-polls` pass, which passes.h describes.

#include <algorithm>

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// This many statements take a few milliseconds at most.
constexpr std::int64_t longest_stretch = 1 << 18;

/// At most this many times does a loop run, or more than `longest_stretch` if that is not known.
std::int64_t most_trips(const Statement& statement) {
  constexpr std::int64_t unknown = longest_stretch + 1;
  const auto* loop = statement.as<For>();
  if (loop == nullptr) {
    return unknown;
  }
  // No vector has more lanes than this.
  const std::int64_t end = loop->end == lane_count() ? 64 : loop->end->integer_or(unknown);
  return loop->begin->integer_or(-1) >= 0 && end >= 0 ? std::min(end, unknown) : unknown;
}

/// Whether a loop does so little to each vector of an array that it takes about as long as a copy.
/// A poll would be a large share of such a loop.
bool is_one_quick_pass(const Statement& statement) {
  constexpr int few_statements = 40;
  if (!gang_counter(statement)) {
    return false;
  }
  const Body& body = statement.as<While>()->body;
  bool streams = false;
  for (const Statement& each : body) {
    for_each_node(each, [&](Expression node) {
      streams |= node->access == Access::Consecutive && !node->operands[0]->type.is_interleaved;
    });
  }
  return streams && size_of(body) <= few_statements && !contains(body, is_loop) &&
         !contains(body, &Statement::is<Call>);
}

void poll_first(Body& body, Span location) {
  body.insert(body.begin(), {Do{call(intrinsics::poll)}, location});
}

/// Adds polls to the body's loops. Gives a bound on the statements that it runs without one.
std::int64_t poll_in_loops(Body& body) {
  std::int64_t stretch = 0;
  for (Statement& statement : body) {
    const std::vector<Body*> bodies = parts_of(statement).bodies;
    std::int64_t own = 1;
    for (Body* inner : bodies) {
      own += poll_in_loops(*inner);
    }
    if (is_one_quick_pass(statement)) {
      own = longest_stretch;
    } else if (is_loop(statement) && most_trips(statement) * own > longest_stretch) {
      poll_first(*bodies.back(), statement.location);
    } else if (is_loop(statement)) {
      own *= most_trips(statement);
    }
    const bool runs_other_code = statement.is<Call>() || statement.is<RunTask>();
    stretch = std::min(stretch + (runs_other_code ? longest_stretch : own), longest_stretch);
  }
  return stretch;
}

}  // namespace

void add_polls(Program& program) {
  for (Function& function : program.functions) {
    if (program.callers.may_cancel && function.role != Function::Role::Kernel) {
      poll_in_loops(function.body);
      if (contains(function.body, &Statement::is<Call>)) {
        poll_first(function.body, function.location);
      }
    }
  }
}

}  // namespace raido::loops
