#pragma once

// The simplifier's machinery, for the rules in rules/ and the passes that build on it.
// simplifier.cpp describes the pass.

#include <optional>

#include "optimise/analysis.h"
#include "optimise/passes.h"
#include "optimise/ranges.h"

namespace raido::optimise {

class Simplifier;

/// The operands that stand for a statement's results; none if a rule does not apply.
using Replacement = std::optional<Operands>;

/// A rewrite rule. It sees a statement whose operands and bodies are simplified already, and emits
/// its replacement through the simplifier, whose provenance is then the statement's. The provenance
/// is restored after each rule, so one may add certificates to it and still decline.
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

/// Never defined: `rule` uses its return type to learn which operation a function takes.
template <class Result, class Operation>
Operation operation_of(Result (*)(Simplifier&, const Statement&, const Operation&));

/// Makes a `Rule` of `function`. It applies to the kind of operation that the function's last
/// parameter has.
template <auto function>
Rule rule(std::string_view name, RuleBook book = RuleBook::Early) {
  using Operation = decltype(operation_of(function));
  const auto apply = [](Simplifier& simplifier, const Statement& statement) {
    return as_replacement(function(simplifier, statement, *statement.as<Operation>()));
  };
  return {name, Operation::kind, apply, book};
}

// Each is defined in its own file of rules/. The first rule that applies to a statement wins.
std::vector<Rule> scalar_rules();
std::vector<Rule> index_rules();
std::vector<Rule> array_rules();
std::vector<Rule> control_rules();
std::vector<Rule> recurrence_rules();
std::vector<Rule> soac_rules();

/// A builder that applies the rules to each statement, and reuses equal scalars and views.
class Simplifier : public ir::Builder {
 public:
  Simplifier(Workspace& workspace, RuleBook book, const ir::FunctionTable& functions,
             const ir::Program& old);

  Ranges ranges;
  /// Covers the old program and what has been emitted so far. For a new array, `is_consumed`
  /// therefore says whether it has been consumed by this point, and may no longer be read.
  ir::Ownership ownership;
  /// The results of maps that are to be computed where they are read, whatever they cost.
  ir::OperandSet pulled;
  int loop_depth = 0;  ///< The loops and SOACs around the current statement.

  /// How many more loops there are around the current statement than around the SOAC, concatenation
  /// or reshape that made the array. It is -1 for any other array.
  int loops_since(Operand array) const;

  bool is_for_gpu() const { return !workspace_.has_cache(); }

  Operands add(const Statement* statement) override;
  void open_body() override;
  ir::Body close_body(Operands results) override;

  /// The rows at `index` of a pulled map's results, if the current body has computed them, and
  /// otherwise an empty list to fill.
  Operands& pulled_rows(const Statement& map, Operand index) {
    return pulled_rows_.back()[{&map, index}];
  }
  /// Notes that a map is computed where the current statement reads it.
  void note_fusion(const Statement& map);
  /// If an `Alias` defines the operand, gives the aliased value and adds the alias's certificates
  /// to the provenance. Gives null otherwise, or if the alias has very many certificates.
  Operand through_alias(Operand operand);
  /// Adds to the provenance the certificates of the statement that defines `operand`.
  void inherit_certificates(Operand operand);

 private:
  Operands fit(const Statement& statement, Operands replacements);
  /// Emits a statement as it is, and records what follows from it.
  Operands commit(const Statement* statement);

  Workspace& workspace_;
  std::vector<std::vector<Rule>> rules_;  ///< By kind.
  /// The reusable statements in scope, by `structural_key`, and the keys that each open body added.
  std::unordered_map<std::string, const Statement*> available_;
  std::vector<std::vector<std::string>> scopes_;
  /// For each open body, what `pulled_rows` gives.
  std::vector<std::map<std::pair<const Statement*, Operand>, Operands>> pulled_rows_;
  ir::OperandMap<int> loop_depths_;  ///< The `loop_depth` at which arrays were made.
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
  /// Assumes what holds in `body`: the condition of its branch, or the range of its loop's index.
  void enter(const ir::Body& body, const Statement& owner);

  OperandSpan parameters_;  ///< Of the function whose body comes next.
};

/// Walks the program once, applying the book's rules. `pulled` has the results of the maps in
/// `program` that are to be computed where they are read.
ir::Program apply_rules(const ir::Program& program, Workspace& workspace, RuleBook book,
                        const ir::OperandSet& pulled = {});

}  // namespace raido::optimise
