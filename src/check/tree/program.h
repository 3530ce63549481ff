#pragma once

// The checked program: modules, files and entry points.
//
// Every use of a value, a module or an abstract type names one symbol, never a path, so `open`,
// `import` and shadowing have left no trace. An evaluator needs one frame for the whole program
// and one more for each application of a functor, whose parent is the frame that defined the
// functor. A structure binds its symbols in the current frame. Where a module is seen through a
// module type or comes out of a functor, its members get new symbols, and the node lists them.

#include <memory>
#include <string>
#include <vector>

#include "check/tree/expressions.h"
#include "support/arena.h"
#include "support/error.h"

namespace raido::check {

/// A new symbol for a value, a module or an abstract type (see its kind) inside a module value.
struct Member {
  Symbol* symbol;
  /// The names that lead to it: modules first, then its own. Empty if it has no name there, as for
  /// a local definition that occurs in an exported type.
  std::vector<Name> path;
  /// For an empty path: the symbol that means the same in the frame of the functor's body.
  Symbol* renames = nullptr;
};

enum class ModuleKind : std::uint8_t { Reference, Structure, Ascription, Functor, Application };

struct Module : Tagged<ModuleKind> {
  Span span;
};

/// Exactly one of `function` and `module` is set.
struct Declaration {
  const Function* function = nullptr;
  const Module* module = nullptr;
  Symbol* symbol = nullptr;  ///< What it binds; null for an opened module.
};

/// A module by name, or an imported file.
struct ModuleReference : Node<Module, ModuleKind::Reference> {
  Symbol* symbol = nullptr;
};

struct Structure : Node<Module, ModuleKind::Structure> {
  struct Export {
    Name name;
    Symbol* symbol;
  };
  struct TypeExport {
    Name name;
    const TypeDefinition* definition;
  };
  std::vector<Declaration> declarations;
  std::vector<Export> exports;  ///< Values and modules, which share one name space.
  std::vector<TypeExport> types;
};

/// Has the value of `inner`, and binds `members` from it.
struct ModuleAscription : Node<Module, ModuleKind::Ascription> {
  const Module* inner = nullptr;
  std::vector<Member> members;
};

/// Applying it binds `parameter` to the argument and `members` from the argument, in a new frame.
struct Functor : Node<Module, ModuleKind::Functor> {
  Symbol* parameter = nullptr;
  std::vector<Member> members;
  const Module* body = nullptr;
};

/// Has the value of the functor's body, and binds `members` from it.
struct Application : Node<Module, ModuleKind::Application> {
  const Module* functor = nullptr;
  const Module* argument = nullptr;
  std::vector<Member> members;
};

struct File {
  const SourceFile* source;
  Symbol* symbol;  ///< The module that importing it refers to.
  const Structure* structure;
  bool is_built_in;  ///< Part of the prelude or the standard library.
};

struct EntryPoint {
  struct Value {
    Name name;  ///< Of a parameter that is a plain name; otherwise empty.
    Type* type = nullptr;
    const Uniqueness* uniqueness = nullptr;
    const syntax::Type* written = nullptr;  ///< Null where the type was inferred.
  };
  Name name;
  const Function* function;
  /// One for each arrow of the function's type, so there may be more than it has patterns.
  std::vector<Value> parameters;
  Value result;
};

struct Unit;

struct Program {
  std::vector<File> files;  ///< Each after those it imports; the user's own file is the last.
  std::vector<EntryPoint> entry_points;
  std::vector<Diagnostic> warnings;
  std::unique_ptr<Arena> arena;      ///< For nodes that the program's users add.
  std::shared_ptr<const Unit> root;  ///< Owns the checked files.
};

}  // namespace raido::check
