#pragma once

// The first pass over a definition: names, sugar and Hindley-Milner type inference.
//
//     def f xs ok = ok && xs[0] > 0    =>    def f (xs: []i32) (ok: bool) : bool =
//                                              if ok then xs[0] > 0i32 else false
//
// Sizes are left to the second pass (sizes/infer_sizes.h), which is simpler for knowing the shape
// of every type beforehand.

#include "check/types/environment.h"
#include "check/types/unify_types.h"
#include "check/types/written_types.h"

namespace raido::check {

/// Builds the checked tree of one definition or written type. The types in that tree are inferred
/// as if arrays had no sizes. Most private methods turn one kind of syntax node into its checked
/// node, and report a fault by throwing a CompileError.
class Elaborator {
 public:
  Elaborator(Context& context, Scope& scope) : context_(context), scope_(scope), types_(context) {}

  /// Fills in `function`, whose symbol is set already, and settles its types. Checking goes on past
  /// a faulty expression, so the CompileError that this throws can hold several errors. If
  /// `may_recur`, a function's own name is in scope in its body.
  void definition(const syntax::Function& written, Function& function, bool may_recur);

  /// Elaborates a type outside any expression, such as the right side of a `type` declaration.
  Annotation* standalone_type(const syntax::Type& written);

  // What calls.h builds on.
  /// Elaborates an expression. If it has an error, records that and gives a hole of any type.
  Expression* expression(const syntax::Expression& written);
  /// Elaborates an operand that must have `type`, or gives null for one that was left out.
  /// `subject` names the operand in the message.
  Expression* expression(const syntax::Expression* written, Type* type, std::string_view subject);
  Literal* literal(const syntax::Constant& value, Span span);
  /// A use of the term, with a new variable for each of its type parameters.
  Variable* use(const Term& term, Span span);
  Expression* access(Expression* source, const syntax::Step& written, Span span);
  NamePattern* name_pattern(Name name, Span span, Type* type);
  Type* type_of(const Function& function);

 private:
  Annotation* annotation(const syntax::Type& written);

  // Patterns and functions (elaborate_bindings.cpp)
  Pattern* pattern(const syntax::Pattern& written);
  Pattern* record_pattern(const std::vector<syntax::RecordPattern::Field>& written, Span span);
  /// Brings the pattern's names into scope, and adds them to `siblings`.
  void bind_among(const Pattern& pattern, std::vector<syntax::Identifier>& siblings);
  /// Brings the pattern's names into scope. They must differ from each other and from `siblings`.
  void bind(const Pattern& pattern, std::vector<syntax::Identifier> siblings = {});
  void index_unannotated(const Pattern& pattern);
  void function(const syntax::Function& written, Function& function, bool may_recur);
  Expression* lambda(const syntax::Lambda& written);
  Expression* let(const syntax::Let& written);
  Expression* let_update(const syntax::LetUpdate& written);
  Expression* let_function(const syntax::LetFunction& written);
  Expression* match(const syntax::Match& written);
  Expression* loop(const syntax::Loop& written);
  /// The initial value of a loop that has none written: `loop (a, b) for ...` starts from the
  /// variables `a` and `b`.
  Expression* implicit_initial(const Pattern& pattern);
  void require_no_errors() const;
  /// Ends inference: settles the type variables (see `TypeUnifier::settle`), gives literals their
  /// values, and warns of unused names and holes. Returns the inferred type parameters.
  std::vector<Symbol*> settle(Type* generalised);

  // Expressions (elaborate.cpp)
  /// Like `expression`, but lets the error through.
  Expression* unguarded(const syntax::Expression& written);
  void record_error(const CompileError& error);
  /// Gives `value`, once the index has it as what is written at `span`.
  Expression* indexed(Span span, Expression* value);
  Expression* string(const syntax::String& written);
  Type* unsized_array(Type* element);
  /// A dotted name such as `m.r.x`, which may lead through modules and then select record fields.
  Expression* variable(const syntax::Path& path, Span span);
  Expression* local_open(const syntax::LocalOpen& written);
  Expression* record(const std::vector<syntax::Record::Field>& written, Span span);
  Expression* array(const syntax::Array& written);
  Expression* construct(const syntax::Constructor& written);
  /// A variable for some sum type that has at least this constructor.
  Type* variant_type(Name name, std::vector<Type*> payload, Span span);
  Type* field_type(Type* record, Name field, Span span);
  /// The type of the array's elements, or null if `array` cannot be an array.
  Type* element_type(Type* array, Span span);
  /// The type of what a field or an index selects from `source`. Fills in `subscripts`.
  Type* step(Type* source, const syntax::Step& written, std::vector<Subscript>& subscripts);
  Expression* update(Expression* source, const std::vector<syntax::Step>& steps,
                     const syntax::Expression& value, Span span);
  Expression* range(const syntax::Range& written);
  Expression* conditional(const syntax::If& written);
  Expression* ascription(const syntax::Ascription& written);
  Expression* assertion(const syntax::Assert& written);

  Context& context_;
  Scope& scope_;
  TypeUnifier types_;
  /// The literals with what was written for them. They get values once their types are settled.
  std::vector<std::pair<Literal*, syntax::Constant>> literals_;
  std::vector<const Symbol*> locals_;  ///< The names to warn of if they are never used.
  std::vector<Hole*> holes_;
  std::vector<Diagnostic> errors_;
  int faults_ = 0;  ///< The number of errors, including repeats that `errors_` leaves out.
  bool uses_faulty_term_ = false;
};

}  // namespace raido::check
