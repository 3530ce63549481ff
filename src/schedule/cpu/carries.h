#pragma once

#include "schedule/flow.h"

namespace raido::schedule::cpu {

/// When threads share a stream, each chunk first folds its own part of the prefixes, so that it can
/// pass a carry on to the next. A *round* does that for prefixes that do not depend on each other.
struct CarryRound {
  Statements prefixes;
  /// A SOAC over the stream's index that reduces their values. It shares the stream's statements,
  /// so it can be analysed and lowered, but must not join the program.
  const Statement* folding;
};

/// The rounds of a stream, each of which depends only on those before it.
std::vector<CarryRound> carry_rounds(const Statement& stream, ir::Context& context);

}  // namespace raido::schedule::cpu
