#pragma once

// The syntax tree of declarations, modules and module types. A module type is called a *signature*,
// each item in a signature is a *spec*, and a parametric module is a *functor*.

#include "syntax/lexer.h"
#include "syntax/tree.h"

namespace raido::syntax {

struct Signature;

/// `type name parameters = definition`
struct TypeBinding {
  Identifier name;
  Liftedness liftedness = Liftedness::Unlifted;
  std::vector<TypeParameter> parameters;
  const Type* definition = nullptr;  ///< Null for an abstract type.
};

// Module types

enum class SpecKind : std::uint8_t { Value, Type, Module, Include };

struct Spec : Tagged<SpecKind> {
  Span span;
  Span documentation;  ///< The doc comment above it, if there is one.
  std::vector<Attribute> attributes;
};

struct ValueSpec : Node<Spec, SpecKind::Value> {
  Identifier name;
  std::vector<TypeParameter> type_parameters;
  const Type* type = nullptr;
};

struct TypeSpec : Node<Spec, SpecKind::Type> {
  TypeBinding binding;
};

struct ModuleSpec : Node<Spec, SpecKind::Module> {
  Identifier name;
  const Signature* signature = nullptr;
};

struct IncludeSpec : Node<Spec, SpecKind::Include> {
  const Signature* signature = nullptr;
};

enum class SignatureKind : std::uint8_t {
  Named,
  Parenthesised,
  Specs,
  Refinement,
  Functor,
  Broken
};

struct Signature : Tagged<SignatureKind> {
  Span span;
};

struct NamedSignature : Node<Signature, SignatureKind::Named> {
  Path name;
};

struct ParenthesisedSignature : Node<Signature, SignatureKind::Parenthesised> {
  const Signature* inner = nullptr;
};

struct SpecsSignature : Node<Signature, SignatureKind::Specs> {
  std::vector<const Spec*> specs;
  bool is_damaged = false;  ///< A spec with a syntax error is left out.
};

/// `inner with name parameters = definition`
struct RefinedSignature : Node<Signature, SignatureKind::Refinement> {
  const Signature* inner = nullptr;
  Path name;
  std::vector<TypeParameter> parameters;
  const Type* definition = nullptr;
};

struct FunctorSignature : Node<Signature, SignatureKind::Functor> {
  Identifier parameter_name;  ///< May be empty.
  const Signature* parameter = nullptr;
  const Signature* result = nullptr;
};

/// Stands where a syntax error leaves no module type.
struct BrokenSignature : Node<Signature, SignatureKind::Broken> {};

// Modules

enum class ModuleKind : std::uint8_t {
  Named,
  Parenthesised,
  Import,
  Structure,
  Ascription,
  Functor,
  Application,
  Broken
};

struct Module : Tagged<ModuleKind> {
  Span span;
};

struct ModuleParameter {
  Identifier name;
  const Signature* signature;
};

/// `parameters : signature = body`: the part that a module declaration and a module lambda share.
/// It has no parameters if the module is not parametric.
struct ModuleFunction {
  std::vector<ModuleParameter> parameters;
  const Signature* signature = nullptr;  ///< May be null.
  const Module* body = nullptr;
};

struct NamedModule : Node<Module, ModuleKind::Named> {
  Path name;
};

struct ParenthesisedModule : Node<Module, ModuleKind::Parenthesised> {
  const Module* inner = nullptr;
};

struct ImportModule : Node<Module, ModuleKind::Import> {
  std::string path;
};

struct StructureModule : Node<Module, ModuleKind::Structure> {
  std::vector<const Declaration*> declarations;
};

struct AscribedModule : Node<Module, ModuleKind::Ascription> {
  const Module* inner = nullptr;
  const Signature* signature = nullptr;
};

struct FunctorModule : Node<Module, ModuleKind::Functor> {
  ModuleFunction function;
};

struct AppliedModule : Node<Module, ModuleKind::Application> {
  const Module* functor = nullptr;
  const Module* argument = nullptr;
};

/// Stands where a syntax error leaves no module.
struct BrokenModule : Node<Module, ModuleKind::Broken> {};

// Declarations

enum class DeclarationKind : std::uint8_t { Value, Type, Module, Signature, Open, Import, Broken };

struct Declaration : Tagged<DeclarationKind> {
  Span span;
  Span documentation;  ///< The doc comment above it, if there is one.
  bool is_local = false;
  bool is_damaged = false;  ///< It has a syntax error, so its tree is only a guess.
  std::vector<Attribute> attributes;
};

struct ValueDeclaration : Node<Declaration, DeclarationKind::Value> {
  bool is_entry = false;
  Function function;
};

struct TypeDeclaration : Node<Declaration, DeclarationKind::Type> {
  TypeBinding binding;
};

struct ModuleDeclaration : Node<Declaration, DeclarationKind::Module> {
  Identifier name;
  ModuleFunction function;
};

struct SignatureDeclaration : Node<Declaration, DeclarationKind::Signature> {
  Identifier name;
  const Signature* signature = nullptr;
};

struct OpenDeclaration : Node<Declaration, DeclarationKind::Open> {
  const Module* module = nullptr;
};

struct ImportDeclaration : Node<Declaration, DeclarationKind::Import> {
  const ImportModule* module = nullptr;
};

/// A declaration that a syntax error leaves no tree of.
struct BrokenDeclaration : Node<Declaration, DeclarationKind::Broken> {
  DeclarationKind meant = DeclarationKind::Value;  ///< By its keyword.
  Identifier name;                                 ///< May be empty.
};

struct File {
  std::vector<const Declaration*> declarations;
  Span documentation;          ///< The doc comment of the file as a whole, if there is one.
  std::vector<Token> tokens;   ///< The last is `End`.
  std::vector<Span> comments;  ///< In order, each from its `--` to the end of its line.
};

}  // namespace raido::syntax
