#pragma once

// What lowering records for the debugger: the place in the source that each statement is for, and
// the evaluator's frame there, which says which operands hold the source's variables.
//
// The record is kept beside the IR. Variables are numbered in order of creation, so it is enough to
// note the newest id whenever the evaluator moves, and a statement is looked up by its result.

#include <unordered_set>

#include "ir/builder.h"
#include "lower/value.h"

namespace raido::lower {

/// An expression of the user's, at one of the times that the evaluator met it.
struct Site {
  Span span;
  Frame* frame;
  const check::Function* function;  ///< The innermost definition or lambda around it.
  /// Where that function was expanded in place. Null if it is an IR function or a constant.
  const Site* caller;
};

class Sites {
 public:
  explicit Sites(const ir::Context& context) : context_(context) {}

  /// Null for a statement that no expression of the user's made. Built-in code counts as the
  /// expression that led to it.
  const Site* of(const ir::Statement& statement) const;

  /// Emits a statement that does nothing, to stand for a `#[break]`.
  void add_breakpoint(ir::Builder& builder);
  bool is_breakpoint(const ir::Statement& statement) const {
    return breakpoints_.contains(statement.result()->id);
  }

 private:
  friend class AtSite;

  /// The variables with greater ids than `last_id`, up to the next move, belong to `site`.
  struct Move {
    std::uint32_t last_id;
    const Site* site;
  };

  const Site* current() const { return moves_.back().site; }
  /// Each of these gives the site that the evaluator has left.
  const Site* move_to(const Site* site);
  const Site* enter(const check::Expression& expression, Frame* frame);
  const Site* enter(const check::Function& function, Frame* frame);

  const ir::Context& context_;
  Arena arena_;
  std::vector<Move> moves_ = {{0, nullptr}};
  std::unordered_set<std::uint32_t> breakpoints_;
};

/// Records that the evaluator is at a site until the end of the scope, unless `sites` is null.
class AtSite {
 public:
  /// For an expression, or for a call of one of the user's functions.
  template <class Node>
  AtSite(Sites* sites, const Node& node, Frame* frame)
      : sites_(sites), before_(sites != nullptr ? sites->enter(node, frame) : nullptr) {}
  /// For the start of an IR function or a constant, whose caller is not known until it runs.
  explicit AtSite(Sites* sites)
      : sites_(sites), before_(sites != nullptr ? sites->move_to(nullptr) : nullptr) {}
  AtSite(const AtSite&) = delete;
  ~AtSite() {
    if (sites_ != nullptr) {
      sites_->move_to(before_);
    }
  }

 private:
  Sites* sites_;
  const Site* before_;
};

inline bool encloses(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

}  // namespace raido::lower
