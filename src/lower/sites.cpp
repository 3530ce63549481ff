// Records and looks up the sites of sites.h.

#include "lower/sites.h"

#include <algorithm>

namespace raido::lower {

const Site* Sites::of(const ir::Statement& statement) const {
  if (statement.results.empty()) {
    return nullptr;
  }
  const auto next = std::ranges::lower_bound(moves_, statement.result()->id, {}, &Move::last_id);
  return std::prev(next)->site;
}

void Sites::add_breakpoint(ir::Builder& builder) {
  breakpoints_.insert(builder.emit(ir::Opaque{builder.context.unit()}, {})->id);
}

const Site* Sites::move_to(const Site* site) {
  const Site* before = current();
  if (moves_.back().last_id == context_.last_id()) {
    moves_.back().site = site;
  } else if (site != before) {
    moves_.push_back({context_.last_id(), site});
  }
  return before;
}

const Site* Sites::enter(const check::Expression& expression, Frame* frame) {
  // Built-in code, and a size that a type has brought from elsewhere, keep the current site.
  const Site* around = current();
  if (around == nullptr || !encloses(around->function->body->span, expression.span)) {
    return around;
  }
  return move_to(arena_.make<Site>(expression.span, frame, around->function, around->caller));
}

const Site* Sites::enter(const check::Function& function, Frame* frame) {
  return move_to(arena_.make<Site>(function.body->span, frame, &function, current()));
}

}  // namespace raido::lower
