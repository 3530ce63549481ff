#pragma once

// What the checker learns about the text of one file, kept for editors and for `raido doc`. It is
// recorded as checking goes, so it also covers the sound parts of a definition that has errors.

#include "check/types/environment.h"

namespace raido::check {

/// A name where it is bound or used.
struct Occurrence {
  Span span;  ///< Of just the name, without the parentheses of an operator.
  Name name;
  Meaning meaning;
  bool is_binder = false;
  const Variable* use = nullptr;  ///< For the use of a value, which has its type at this place.
};

struct SourceIndex {
  /// A local name, or else an environment, that is in scope in a region of the text.
  struct Layer {
    Span region;
    const Environment* environment = nullptr;
    Name name;
    Term term;
  };

  /// A field's name, an index or a parenthesised expression, with what has its type.
  struct Part {
    Span span;
    const Expression* value;
  };

  struct Definition {
    const syntax::Function* written;
    const Function* checked;
  };

  /// The members of an `import` or an `open`.
  struct Opening {
    Span span;
    const Environment* members;
  };

  std::vector<Occurrence> occurrences;     ///< In the order of the text, once finished.
  std::vector<Layer> layers;               ///< Likewise by the start of their regions.
  std::vector<Part> parts;                 ///< Likewise by their ends.
  std::vector<Definition> functions;       ///< Those with names, at any depth; likewise by name.
  std::vector<const Symbol*> unannotated;  ///< What patterns bind without a type; likewise.
  std::vector<Opening> openings;
  /// The definitions of a spec and of what matches it, which must have one name.
  std::vector<std::pair<Span, Span>> implementations;

  void add_use(const syntax::Identifier& name, const Meaning& meaning);
  void add_binder(const syntax::Identifier& name, const Meaning& meaning);
  /// Sorts the records. A definition may be checked several times, and the last time counts.
  void finish();

  /// The name that a cursor at `offset` touches, or null. Where one name is both used and bound, as
  /// in `let xs[i] = 0`, this gives the use.
  const Occurrence* occurrence_at(std::uint32_t offset) const;
  /// The first occurrence that starts at `offset` or later.
  std::vector<Occurrence>::const_iterator first_from(std::uint32_t offset) const;
  const Part* part_ending_at(std::uint32_t offset) const;
};

}  // namespace raido::check
