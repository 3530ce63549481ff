#pragma once

// Size variables and unification for the second pass. Unifying `[n + 1][a]i32` with
// `[b + 1][3]i32`, where `a` and `b` are variables, gives `a = 3` and `b = n`.
//
// `n + 1` and `1 + n` unify only under `SizeRule::Arithmetic`. Arithmetic solves no variable, so
// comparing `a - 2` with `(n - 1) - 1` is *postponed*, in the hope that something else solves `a`.

#include <tuple>
#include <unordered_set>

#include "check/sizes/arithmetic.h"

namespace raido::check {

/// Unifies sized types. Their unsized forms agree already, except when a definition is matched
/// against the spec in a module type.
///
/// A type whose sizes are all open is one variable over its unsized *skeleton*, and is *exposed*
/// one constructor at a time when its structure is needed. Until then it can be solved as a whole
/// type, such as `(n: i64) -> [n]i32`, which no choice of separate size variables could express.
class SizeUnifier {
 public:
  SizeUnifier(Context& context, SizeRule rule) : context_(context), rule_(rule) {}

  /// Whether the sizes are the same already, with no variable to be solved.
  bool same(Size left, Size right) const { return same_size(left, right, rule_); }
  /// Under arithmetic, drops the `unwanted` symbols from each size in which they cancel.
  Type* cancel(Type* type, const SymbolPredicate& unwanted);

  Size fresh_size(Span span, const char* origin);
  /// A variable that may be solved by any size, even one that is out of scope.
  Size placeholder(Span span);
  /// A type with the shape of `skeleton` and all its sizes open. Only a `limit` above `Unlifted`
  /// admits existential sizes.
  Type* fresh_type(Type* skeleton, Span span, Liftedness limit = Liftedness::Unlifted,
                   bool is_parameter = false);

  /// Gives the type with its outermost constructor known. An open variable is solved as that
  /// constructor around new variables.
  Type* expose(Type* type);
  /// Exposes every part of the type for which `wanted` holds.
  void expose_all(Type* type, const std::function<bool(const TypeVariable&)>& wanted);

  /// Whether a value of `actual` may be used as `expected`; if not, `reason` says why. With
  /// `may_postpone`, a comparison may wait for the rest of the two types, but no longer.
  bool unify(Type* expected, Type* actual, bool may_postpone = true);
  bool unify(Size expected, Size actual);
  /// Why `unify` failed, where the two types do not show it; may be empty.
  std::string reason(Printer& printer);

  /// That a value of `actual` be usable as `expected`, with the wording for an error.
  struct Demand {
    Type* expected;
    Type* actual;
    Span span;
    std::function<std::string()> subject;
    std::vector<Diagnostic::Note> advice;
  };
  /// Fails unless the types unify. What is postponed waits for `check_postponed`.
  void expect(const Demand& demand);
  void expect(Type* expected, Type* actual, Span span, const char* subject);
  /// Fails if a postponed comparison does not hold. Until `is_final`, it passes over those that
  /// still have an open variable.
  void check_postponed(bool is_final);

  /// The state of joining the types of two branches.
  struct Join {
    Span span;
    std::uint32_t start;           ///< When the first branch began.
    bool links_parameters = true;  ///< Whether a parameter's open type takes on the other branch's.
    /// Each pair of sizes that differ, with the unknown size that stands for the pair.
    std::vector<std::tuple<Size, Size, Size>> differences;
  };
  /// The type that covers both branches, with an unknown size for each pair of sizes that differ.
  /// Joining `([n]t, [n]t)` with `([m]t, [m]t)` gives `([k]t, [k]t)`.
  Type* join(Type* left, Type* right, Join& state);

 private:
  struct Postponed {
    Size expected;
    Size actual;
    Demand demand;
  };

  [[noreturn]] void report(const Demand& demand);
  /// Records that these sizes differ, and returns false.
  bool refuse(Size expected, Size actual);
  /// Futhark's rule: a variable takes the other side, and anything else must have the same form.
  bool unify_by_spelling(Size expected, Size actual);
  /// After two sizes have failed to unify: puts off comparing them, if that could help.
  bool postpone(Size expected, Size actual);
  /// Records the name of the diagnostic and the reason for `report`, and returns false.
  bool refuse(std::string_view name, std::string reason);
  /// `is_flipped` holds inside an odd number of function parameters. There the roles swap, and
  /// `expected` is the type of the value that is supplied.
  bool unify_types(Type* expected, Type* actual, bool is_flipped);
  bool unify_parts(Type* expected, Type* actual, bool is_flipped);
  bool unify_functions(const FunctionType& expected, const FunctionType& actual, bool is_flipped);
  /// Prepares a type with existential `sizes` for unification. The side that receives a value
  /// accepts any sizes, so with `is_chosen_freely` they become placeholders. The side that supplies
  /// it promises nothing about them, so there they stay as they are.
  Type* open_existentials(Type* type, const std::vector<Symbol*>& sizes, bool is_chosen_freely);
  bool solve(TypeVariable& variable, Type* type);
  bool solve(Symbol& variable, Size size);
  /// Whether the symbol is in scope for a variable of that level.
  bool is_visible(std::uint32_t level, const Symbol& symbol) const;
  /// Whether a variable of that level may have the symbol in its solution; if not, records why. A
  /// size variable is allowed, and is lowered to that level.
  bool may_mention(std::uint32_t level, Symbol& symbol);
  /// Whether the type is at most as lifted as `limit`. Only matching a module against its module
  /// type needs this, since the first pass checks it everywhere else.
  bool is_within_limit(Type* type, Liftedness limit);
  Size join(Size left, Size right, Join& state);
  /// Tries to solve one branch's open type as the other branch's type.
  bool join_variable(TypeVariable& variable, Type* other, const Join& state);

  Context& context_;
  SizeRule rule_;
  std::vector<Postponed> postponed_;
  /// The parameters and existential sizes of the function types around the types being unified.
  std::vector<Symbol*> bound_;
  std::unordered_set<const Symbol*> placeholders_;
  std::string_view failure_;  ///< The name of the diagnostic for the last failure.
  std::string reason_;
  std::pair<Size, Size> difference_;  ///< The sizes that differed, if that was the failure.
  const Symbol* escapee_ = nullptr;   ///< The symbol that would have left its scope, if any.
};

/// Whether each part of `type` that is `required` to be fresh is `given` as fresh.
bool is_fresh_enough(Type* type, const Uniqueness* required, const Uniqueness* given);

}  // namespace raido::check
