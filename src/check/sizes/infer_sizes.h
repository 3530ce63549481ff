#pragma once

// The second pass over a definition: size inference. The first pass has found the shape of each
// type, and this one fills in the sizes of its arrays.
//
//     def f (xs: []i32) = (xs ++ xs, filter (> 0) xs)
//
//     f : [n]i32 -> ?[m].([n + n]i32, [m]i32)
//
// A size is an expression, whose symbols include three special kinds:
//
// - A *size variable* is yet to be solved by unification. One that is still open in a function's
//   type at the end becomes a parameter.
// - A *size parameter*, such as `n`, is chosen by the caller.
// - An *unknown size*, such as that of the `filter`, has a value only once some expression has been
//   evaluated. In a function's result it becomes *existential*, as `m` is.

#include "check/sizes/unify_sizes.h"

namespace raido::check {

/// Replaces the unsized type of each node by a sized one, and records which node reveals each
/// unknown size. Afterwards no type holds a variable. Most private methods give the sized type of
/// one kind of node. A parameter called `start` is the time (see `Context::tick`) at which the
/// enclosing function, branch or loop was entered.
class SizeInference {
 public:
  /// What settles the sizes that a field's new value leaves open, as in `r with rows = []`.
  enum class FieldSizes : std::uint8_t { FromOldValue, FromUse };

  SizeInference(Context& context, SizeRule rule, FieldSizes field_sizes = FieldSizes::FromOldValue)
      : context_(context), sizes_(context, rule), field_sizes_(field_sizes) {}

  void definition(Function& function);
  /// Whether the other choice of `FieldSizes` could have made a difference so far.
  bool has_replaced_sized_field() const { return has_replaced_sized_field_; }
  /// Infers the sizes of a type outside any expression. Its anonymous sizes stay unknown.
  void standalone_type(Annotation& annotation);

 private:
  // Expressions (infer_sizes.cpp)
  /// Finds the sized type with `type_of`, and stores it in the node.
  Type* infer(Expression& expression);
  Type* type_of(Expression& expression);
  Type* variable(Variable& variable);
  Type* record(Record& record);
  Type* array(Array& array);
  Type* construct(Construct& construct);
  /// The type of `array[subscripts]`. `slice_size` gives the length of a slice of a dimension.
  Type* subscripted(Type* array, const std::vector<Subscript>& subscripts,
                    const std::function<Size(const Subscript&, Size)>& slice_size);
  /// The length of a slice: `j - i` for `xs[i:j]`, or an unknown size if it cannot be expressed.
  Size slice_size(Index& index, const Subscript& slice, Size rows);
  Type* update(Update& update);
  /// The type of `record` once a field has the type of the update's new value. The update's steps,
  /// from `step` on, lead to that field.
  Type* with_field(Type* record, const Update& update, std::size_t step);
  /// The length of a range: `n` for `0..<n`, or an unknown size if it cannot be expressed.
  Size range_size(Range& range);
  Type* apply(Apply& apply);
  /// The result of a function whose parameter has been unified with the argument. The argument
  /// replaces the parameter's name in it, and new unknown sizes replace its existential ones.
  Type* apply_once(Apply& apply, const FunctionType& arrow, Argument& argument);
  /// Replaces each witnessed size that `is_too_heavy` by an unknown size that `owner` reveals.
  Type* lightened(Type* type, Expression& owner);
  /// The type of `value : type` or `value :> type`.
  Type* coercion(Ascription& coercion);
  /// Makes an unknown size that evaluating `owner` reveals.
  Size unknown_size(Expression& owner, const char* origin);

  // Binding forms (infer_bindings.cpp)
  /// Makes the annotation's anonymous sizes into variables, and infers its written sizes.
  void prepare(Annotation& annotation);
  /// Gives the pattern a sized type. `given` is the type of the value, or null for a parameter.
  void pattern(Pattern& pattern, Type* given);
  /// Gives the pattern's symbols their sized types, and notes that they are in scope from now.
  void bind(const Pattern& pattern);
  Type* let(Let& let);
  Type* let_function(LetFunction& let);
  Type* conditional(If& conditional);
  Type* match(Match& match);
  /// The type as it is seen from outside a scope. New unknown sizes replace the sizes that mention
  /// `names`, or an unknown size newer than `start` that the type does not witness.
  Type* leave_scope(Type* type, std::uint32_t start, const std::vector<Symbol*>& names, Span span);
  /// Replaces the sizes that depend on `names` by unknown sizes, which `owner` reveals.
  Type* without_names(Type* type, const std::vector<Symbol*>& names, Expression& owner);
  Type* loop(Loop& loop);
  struct LoopSize;
  /// Fills in `loop.variant_sizes`, and solves the other `sizes` as their initial values.
  void find_variant_sizes(Loop& loop, std::vector<LoopSize>& sizes, std::uint32_t start);
  /// The type of the loop's state, with a new `replacement()` for each size that varies.
  Type* with_variant_sizes(const Loop& loop, const std::function<Size()>& replacement);

  // Functions (infer_functions.cpp)
  void function(Function& function);
  Type* lambda(Lambda& lambda);
  /// Builds `recursive_scheme_`. To a recursive call, every size of the result that was not written
  /// out is existential.
  void prepare_recursion(Function& function);
  Type* type_of(const Function& function, Type* result, std::vector<Symbol*> existentials);
  /// Removes the `hidden` names from the result's type, and makes its unknown sizes existential.
  void close_result(Function& function, const std::vector<Symbol*>& hidden, std::uint32_t start);
  /// Makes `size` existential in each function inside `type` whose result has it.
  Type* bind_further_in(Type* type, Symbol* size);
  /// Where a local function ignores a parameter, or only passes on the result of a function
  /// parameter, each use may choose the sizes there, even existential ones. This expresses that
  /// freedom by adding a size-lifted type parameter in place of each such part of `type`.
  void abstract_over_results(Function& function, Type* type, std::uint32_t start);
  /// Turns the size variables that are still open in the function's type into size parameters.
  void generalise(Function& function, std::uint32_t start);

  Context& context_;
  SizeUnifier sizes_;
  FieldSizes field_sizes_;
  bool has_replaced_sized_field_ = false;
  const Function* definition_ = nullptr;  ///< The top-level definition being inferred.
  Scheme* recursive_scheme_ = nullptr;    ///< Its type as its own recursive calls see it.
};

/// The unknown sizes in `type` that came into being after `start`.
std::vector<Symbol*> unknown_since(Type* type, std::uint32_t start);

/// The symbols that a pattern binds.
std::vector<Symbol*> symbols_of(const Pattern& pattern);

}  // namespace raido::check
