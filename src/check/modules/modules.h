#pragma once

// The checker for the module language. A functor's body is checked once, against the module type of
// its parameter. Applying it only substitutes in the type of its result:
//
//     module F (P: { type t  val x : t }) = { def y = P.x }       y : P.t
//     module M = F { type t = i32  def x = 1i32 }                 M.y : i32
//
// No code is copied. Lowering evaluates the functor's body for each application.

#include <span>

#include "check/modules/module_types.h"
#include "syntax/modules.h"

namespace raido::check {

/// A module expression after checking: its tree and its type.
struct CheckedModule {
  const Module* code;
  const ModuleType* type;
};

/// Checks the declarations of one file.
class ModuleChecker {
 public:
  /// Gives the checked file that an import refers to.
  using Importer = std::function<Term(const syntax::ImportModule&)>;

  /// Errors are added to `errors`, and checking goes on at the next declaration or spec.
  ModuleChecker(Context& context, Scope& scope, Importer importer, std::vector<Diagnostic>& errors)
      : context_(context), scope_(scope), importer_(std::move(importer)), errors_(errors) {}

  CheckedModule file(const syntax::File& written, Span span);

  /// The file's top-level values that have no errors.
  const auto& definitions() const { return definitions_; }

 private:
  /// A structure whose declarations are being checked.
  struct Builder {
    Structure& code;
    Environment& exported;  ///< What it shows outside, which leaves out `local` declarations.
    Environment* visible;   ///< Its layer of the scope.
    bool is_file;
    /// Where each name was declared, in each name space, to catch a second declaration.
    std::unordered_map<Name, Span> terms;
    std::unordered_map<Name, Span> types;
    std::unordered_map<Name, Span> signatures;
  };

  // Modules (modules.cpp)
  CheckedModule structure(const std::vector<const syntax::Declaration*>& declarations, Span span,
                          bool is_file);
  /// Runs `work`, records its errors, and returns whether it had none.
  bool succeeds(const std::function<void()>& work);
  /// Keeps later uses of what a faulty declaration was to declare from being further errors.
  void mark_faulty(const syntax::Declaration& written, Builder& builder);
  void declaration(const syntax::Declaration& written, Builder& builder);
  void note_binder(const syntax::Identifier& name, const Meaning& meaning);
  Term value(const syntax::ValueDeclaration& written, Builder& builder);
  Term module_binding(const syntax::ModuleDeclaration& written, Builder& builder);
  void open(const syntax::Module& written, bool is_exported, Builder& builder);
  CheckedModule module(const syntax::Module& written);
  CheckedModule reference(const Term& term, Span span);
  CheckedModule ascription(const syntax::Module& body, const syntax::Signature& written, Span span);
  /// Checks a module with any number of parameters, of which those before `first_parameter` are in
  /// scope already. Each further parameter gives one `Functor`.
  CheckedModule functor(const syntax::ModuleFunction& written, std::size_t first_parameter,
                        Span span);
  CheckedModule application(const syntax::AppliedModule& written);

  // Module types and types (signatures.cpp)
  /// Checks a module type. Each call gives a signature with symbols of its own.
  Signature signature(const syntax::Signature& written);
  Signature specs(const syntax::SpecsSignature& written);
  void spec(const syntax::Spec& written, Signature& result, Environment& members);
  void include(const syntax::IncludeSpec& written, Signature& result, Environment& members);
  /// Checks `signature with t = type`, which gives an abstract type a definition.
  Signature refinement(const syntax::RefinedSignature& written);
  Signature functor_signature(const syntax::FunctorSignature& written);
  /// Brings a module of that signature into the current block of the scope.
  Term bind_parameter(const syntax::Identifier& name, const Signature& signature);
  Term value_spec(const syntax::ValueSpec& written);
  TypeDefinition* type_definition(const std::vector<syntax::TypeParameter>& parameters,
                                  const syntax::Type& written, Span name);
  /// Checks `type t = ...`, or `type t` in a module type, which declares an abstract type.
  const TypeDefinition* type_binding(const syntax::TypeBinding& written);

  Context& context_;
  Scope& scope_;
  Importer importer_;
  std::vector<Diagnostic>& errors_;
  /// The module-level symbols that the innermost functor's body has bound so far.
  std::vector<Symbol*> generated_;
  std::vector<std::pair<const syntax::ValueDeclaration*, const Function*>> definitions_;
};

/// Records a name, and fails if `seen` has it already.
void declare_once(std::unordered_map<Name, Span>& seen, const syntax::Identifier& name);

/// Puts `module.` before the names of the abstract types among `symbols`, for messages.
void qualify(Name module, std::span<Symbol* const> symbols);

}  // namespace raido::check
