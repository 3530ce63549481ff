#pragma once

// The syntax of FutharkScript. It is a subset of Futhark but for its `$` procedures and
// `empty(...)`, so once those are rewritten, the compiler's parser reads it.

#include <optional>

#include "support/arena.h"
#include "support/text.h"
#include "syntax/tree.h"

namespace raido::tools {

/// One parsed expression, which has only the forms that a script may have.
class Script {
 public:
  /// Throws a UserError that says what is wrong, but not where the script came from.
  explicit Script(std::string_view text);
  Script(const Script&) = delete;

  const syntax::Expression& expression() const { return *expression_; }
  /// The names that it uses but does not bind. They must be entry points of the program.
  const Words& functions() const { return functions_; }

 private:
  void visit(const syntax::Expression& expression);
  void visit_all(const std::vector<const syntax::Expression*>& expressions);
  void visit_access(const syntax::Access& access);
  void bind(const syntax::Pattern& pattern);

  SourceFile file_;
  Arena arena_;
  const syntax::Expression* expression_ = nullptr;
  Words functions_;
  Words bound_;  ///< The names that are in scope while visiting.
};

/// If the expression names a procedure, that name without its `$`. The text `empty([0]i32)` is
/// parsed as a call of the procedure `value` on that text.
std::optional<std::string> procedure_named_by(const syntax::Expression& expression);

/// Whether the expression is a number, a truth value or an array of those, so that its text is in
/// the textual data format.
bool is_written_as_data(const syntax::Expression& expression);

}  // namespace raido::tools
