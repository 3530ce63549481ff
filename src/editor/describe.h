#pragma once

// Words for what a name means: its declaration, with types as the user would write them, and its
// doc comment.

#include "check/tree/print.h"
#include "editor/scope.h"

namespace raido::editor {

/// Describes things for a reader at one place in a file. The checker expands abbreviations, so a
/// record or a sum is given back the name that it has there.
class Describer {
 public:
  /// `scope` holds the names that may be used for types.
  Describer(const check::Unit& unit, const std::vector<Named>& scope);

  /// It refers to this object.
  check::Printer printer(bool shows_sizes = true) const;

  /// `val f [n] : [n]i32 -> i32`, `x : f32`, `type point = {x: f32}` or `module m`.
  std::string declaration(const Named& named) const;
  /// What follows the name in the declaration of a value or a type.
  std::string after_name(const check::Meaning& meaning) const;

  /// The text of its doc comment. A spec without one has that of its only definition, and the other
  /// way round.
  std::string documentation(const check::Meaning& meaning) const;

  /// The file that a span is in, among those that the unit imports; or null.
  const check::Unit* unit_of(Span span) const;

 private:
  void add_abbreviation(const std::string& name, const check::TypeDefinition* definition);
  std::string own_documentation(Span definition) const;

  std::vector<const check::Unit*> units_;
  std::unordered_map<std::string, std::string> abbreviations_;  ///< By their expansions.
};

/// A function's type, cut at its arrows. Each parameter has its name, if it has one.
struct Arrows {
  std::vector<std::string> parameters;
  std::string result;
};

Arrows arrows_of(check::Type* type, check::Printer& printer);

/// `[n]`, `'t`, `'~t` or `'^t`.
std::string parameter_text(const check::Symbol& parameter, check::Printer& printer);

/// The name, in parentheses if it is an operator.
std::string as_binder(Name name);

bool is_operator(Name name);

}  // namespace raido::editor
