#pragma once

// Reads the bodies of the IR's text, and the statements in them.
//
// Variables are made in the order in which they come into scope. Passes rely on that: they take a
// variable that is older than a SOAC's index to be bound outside the SOAC.

#include "ir/text/places.h"
#include "ir/text/scope.h"

namespace raido::ir {

/// Reads `#[inline, bound 3]`, if it is next.
Attributes read_attributes(Tokens& tokens);

class CodeReader {
 public:
  CodeReader(Tokens& tokens, Scope& scope, PlaceReader& places, Context& context)
      : tokens_(tokens), scope_(scope), places_(places), context_(context) {}

  /// Reads `{ statements in results }`, with the `parameters` in scope.
  Body read_body(OperandSpan parameters = {});

  /// The `let` of a statement that has been read.
  Span start_of(const Statement* statement) const { return starts_.at(statement); }

 private:
  /// What a statement has before its operation.
  struct Head {
    Operands results;
    Provenance provenance;
  };

  const Statement* read_statement();
  const Statement* read_operation(Head head);
  /// The operations that are written like a call, such as `copy(xs)`.
  const Statement* read_application(Head head);
  const Statement* read_subscripted(Head head);
  template <class T>
  const Statement* finish(T operation, Head& head);

  Operand read_only_argument();
  std::vector<Subscript> read_subscripts();
  Message read_message();
  Lambda read_lambda();
  Combiner read_combiner();

  Assert read_assert();
  Tuning read_tuning();
  Interior read_interior();
  Relayout read_relayout();
  Plan read_plan();
  Rearrange read_rearrange();
  Update read_update();
  Accumulate read_accumulate();
  If read_if();
  Loop read_loop();
  Soac read_soac(Schedule schedule);
  Output read_output();
  Prefix read_prefix();
  Differentiate read_derivative(Derivative mode);

  Tokens& tokens_;
  Scope& scope_;
  PlaceReader& places_;
  Context& context_;
  std::unordered_map<const Statement*, Span> starts_;
  int depth_ = 0;
};

}  // namespace raido::ir
