#pragma once

#include <optional>

#include "optimise/analysis.h"
#include "optimise/passes.h"
#include "optimise/ranges.h"

namespace raido::optimise {

class Simplifier;

/// The operands that stand for a statement's results; none if a rule does not apply.
using Replacement = std::optional<Operands>;

/// A top-down rule. It sees a statement whose operands and bodies are simplified already, and
/// emits its replacement through the simplifier, which holds the statement's provenance.
struct Rule {
  std::string_view name;
  ir::Kind kind;
  Replacement (*apply)(Simplifier&, const Statement&);
  RuleBook book = RuleBook::Early;  ///< The first book that has it.
};

inline Replacement as_replacement(Replacement replacement) {
  return replacement;
}

/// A rule for a statement with one result gives that operand, or null.
inline Replacement as_replacement(Operand result) {
  return result != nullptr ? Replacement(Operands{result}) : std::nullopt;
}

template <class Result, class Operation>
Operation operation_of(Result (*)(Simplifier&, const Statement&, const Operation&));

/// The rule that calls `function`, for the operation that its last parameter takes.
template <auto function>
Rule rule(std::string_view name, RuleBook book = RuleBook::Early) {
  using Operation = decltype(operation_of(function));
  const auto apply = [](Simplifier& simplifier, const Statement& statement) {
    return as_replacement(function(simplifier, statement, *statement.as<Operation>()));
  };
  return {name, Operation::kind, apply, book};
}

// Each is defined in its own file of rules/.
std::vector<Rule> scalar_rules();
std::vector<Rule> index_rules();
std::vector<Rule> array_rules();
std::vector<Rule> control_rules();
std::vector<Rule> soac_rules();

/// A builder that applies the rules to each statement, and reuses equal scalars and views.
class Simplifier : public ir::Builder {
 public:
  Simplifier(Workspace& workspace, RuleBook book, const ir::FunctionTable& functions,
             const ir::Program& old);

  Ranges ranges;
  /// Of the old program and of what has been emitted, so that for a new array `is_consumed` says
  /// whether it is dead by now.
  ir::Ownership ownership;
  /// The results of maps that are to be computed where they are read, whatever they cost.
  ir::OperandSet pulled;
  int loop_depth = 0;  ///< The loops and SOACs around the current statement.

  /// Whether more loops have begun since the array was made than it has dimensions.
  bool is_read_repeatedly(Operand array) const;

  Operands add(const Statement* statement) override;
  void open_body() override;
  ir::Body close_body(Operands results) override;

  /// Notes that a map is computed where the current statement reads it.
  void note_fusion(const Statement& map);
  /// The value behind an `Alias`, whose certificates join the provenance; null for other operands.
  Operand through_alias(Operand operand);
  /// Adds to the provenance the certificates of the statement that defines `operand`.
  void inherit_certificates(Operand operand);

 private:
  Operands fit(const Statement& statement, Operands replacements);
  Operands commit(const Statement* statement);

  Workspace& workspace_;
  std::vector<std::vector<Rule>> rules_;  ///< By kind.
  std::unordered_map<std::string, const Statement*> available_;
  std::vector<std::vector<std::string>> scopes_;
  ir::OperandMap<int> loop_depths_;  ///< Of the results of SOACs.
};

/// Copies code through a simplifier, telling it what holds inside each branch and loop.
class Walk : public ir::Rewriter {
 public:
  explicit Walk(Simplifier& simplifier) : Rewriter(simplifier), simplifier(simplifier) {}
  using Rewriter::rewrite;

  Simplifier& simplifier;

  void rewrite(const Statement& statement) override;
  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override;
  ir::Function rewrite(const ir::Function& function) override;

 private:
  void enter(const ir::Body& body, const Statement& owner);

  OperandSpan parameters_;  ///< Of the function whose body comes next.
};

/// One walk with the top-down rules. `pulled` are arrays of `program`.
ir::Program apply_rules(const ir::Program& program, Workspace& workspace, RuleBook book,
                        const ir::OperandSet& pulled = {});

}  // namespace raido::optimise
