#pragma once

// What names mean: the types of modules, and the scope in which names are looked up.

#include "check/tree/context.h"

namespace raido::check {

struct ModuleType;
struct Signature;

/// A map from names that remembers the order of insertion, so that every run is the same.
template <class T>
class Table {
 public:
  const T* find(Name name) const {
    const auto found = positions_.find(name);
    return found != positions_.end() ? &entries_[found->second].second : nullptr;
  }

  void set(Name name, T value) {
    const auto [position, is_new] = positions_.try_emplace(name, entries_.size());
    if (is_new) {
      entries_.emplace_back(name, value);
    } else {
      entries_[position->second].second = value;
    }
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<std::pair<Name, T>> entries_;
  std::unordered_map<Name, std::size_t> positions_;
};

/// What a name in an expression or a module expression refers to: a value or a module.
struct Term {
  Symbol* symbol = nullptr;
  /// Null for a module, and for a size or a name bound by a pattern, whose type is `symbol->type`.
  const Scheme* scheme = nullptr;
  const ModuleType* module = nullptr;
  /// Its definition has an error, which has been reported. Any scheme is only good for showing.
  bool is_faulty = false;
};

/// What a name refers to, in any of the name spaces. One of the three is set.
struct Meaning {
  Term term;
  const TypeDefinition* type = nullptr;
  const Signature* signature = nullptr;

  Meaning() = default;
  explicit Meaning(const Term& term) : term(term) {}
  explicit Meaning(const TypeDefinition* type) : type(type) {}
  explicit Meaning(const Signature* signature) : signature(signature) {}

  /// Where its name is declared. It is empty for what the compiler provides.
  Span definition() const;
};

/// Thrown on meeting a faulty term, to give up on the definition without a second report.
struct FollowOnError {};

/// The members of a module or of one layer of the scope, in their three name spaces. A type or a
/// module type is null if its declaration has an error.
struct Environment {
  Table<Term> terms;
  Table<const TypeDefinition*> types;
  Table<const Signature*> signatures;
  /// An error may have lost some members, so a name that is missing here is no further error.
  bool is_incomplete = false;

  /// Adds all that `other` has, replacing what has the same name.
  void include(const Environment& other);
};

/// A structure's members, or a functor's parameter and result.
struct ModuleType {
  const Environment* members = nullptr;
  const Signature* parameter = nullptr;
  const Signature* result = nullptr;
};

/// What the language calls a module type. It says that there exist values, modules and abstract
/// types `bound` such that the module has the type `module`. For `{ type t val x : t }`, `bound`
/// holds the symbols of `t` and `x`.
struct Signature {
  std::vector<Symbol*> bound;
  const ModuleType* module = nullptr;
  Span span;  ///< Of its name, if a declaration gave it one.
};

/// The names in scope: a stack of environments, interleaved with the local names of expressions. A
/// failed lookup throws a CompileError, or a FollowOnError if the name's declaration was faulty.
class Scope {
 public:
  /// Records what it binds and what it is asked for, whenever the context has an index.
  explicit Scope(const Context& context) : context_(context) {}

  /// On destruction, undoes all that was opened or bound since its construction.
  class Block {
   public:
    /// `region` is the text in which its names can be used.
    Block(Scope& scope, Span region);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

   private:
    Scope& scope_;
    std::size_t layers_;
    std::size_t locals_;
    Span outer_region_;
  };

  /// Brings the environment's members into scope, including those that are added to it later.
  void open(const Environment& environment);
  void bind(Name name, Term term);

  /// Looks up `path` for as long as it names modules, and sets `length` to the number of names
  /// used. Any that remain are record fields.
  Term term(const syntax::Path& path, std::size_t& length) const;
  bool has_term(Name name) const { return find_term(name) != nullptr; }
  Term module(const syntax::Path& path) const;
  const TypeDefinition& type(const syntax::Path& path) const;
  const Signature& signature(const syntax::Path& path) const;

  /// The members of the module that is written at `span`; an error if it is a functor.
  static const Environment& members_of(const ModuleType& module, Span span);

 private:
  struct Local {
    Name name;
    Term term;
    std::size_t layers;    ///< How many environments it shadows.
    std::size_t shadowed;  ///< One more than the position of the local that it hides, or 0.
  };

  const Term* find_term(Name name) const;
  /// Gives `found`, once the index has it as the meaning of `name`.
  template <class T>
  T noted(const syntax::Identifier& name, T found) const;
  /// Throws a FollowOnError if a declaration in scope may have been lost.
  void require_complete() const;
  [[noreturn]] void fail_unknown_term(const syntax::Identifier& name) const;
  /// Looks up a type or a module type, whichever `table` holds. `error` names the diagnostic.
  template <class T>
  T find_static(const syntax::Path& path, Table<T> Environment::* table, std::string_view error,
                std::string_view what) const;

  const Context& context_;
  Span region_;  ///< Of the innermost block.
  std::vector<const Environment*> layers_;
  std::vector<Local> locals_;
  /// For each name, one more than the position in `locals_` of its newest binding, or 0 for none.
  std::unordered_map<Name, std::size_t> newest_;
};

/// A note that offers the candidate nearest to the name, if one is near. It has a fix if the name's
/// span holds just that name.
std::vector<Diagnostic::Note> suggest(const syntax::Identifier& name,
                                      const std::vector<Name>& candidates);

}  // namespace raido::check
