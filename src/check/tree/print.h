#pragma once

// Types, sizes and expressions as they are worded in error messages.

#include <string>

#include "check/tree/context.h"

namespace raido::check {

/// Writes types for one message. Sizes that have no name are numbered `?1`, `?2` and so on, and
/// `notes` says where each comes from.
class Printer {
 public:
  explicit Printer(bool shows_sizes = true) : shows_sizes_(shows_sizes) {}

  /// In backticks, or in words such as "a number" for a type that is not yet known.
  std::string describe(Type* type);
  std::string type(Type* type);
  std::string size(Size size);
  std::string symbol(const Symbol& symbol);
  std::vector<Diagnostic::Note> notes() const;

  /// From now on, leaves blank any nameless size that has not been given a number yet.
  void number_no_more_sizes() { numbers_sizes_ = false; }
  /// From now on, calls nameless sizes `d₁`, `d₂` and so on, for text that has no notes.
  void name_sizes() { names_sizes_ = true; }
  /// From now on, writes a record or a sum by the name that `name_of` gives it, if that is not
  /// empty.
  void abbreviate(std::function<std::string(Type*)> name_of) { abbreviation_ = std::move(name_of); }
  /// Gives a note with one type above the other and carets under what differs, or no note if they
  /// differ nowhere or everywhere. A size is marked only if its text contains one of `sizes`.
  std::vector<Diagnostic::Note> side_by_side(Type* expected, Type* actual,
                                             std::vector<std::string> sizes = {});

 private:
  std::string abbreviation(Type* type) const;
  /// Writes a type without marking it as a whole, though its parts may be marked.
  std::string unmarked(Type* type);
  /// Writes the outer size of an array, in brackets.
  std::string rows(const ArrayType& array);
  /// Writes a type, in parentheses if it is compound.
  std::string atom(Type* type);
  std::string operand(Size size);
  std::string fields(const std::vector<Field>& fields);
  std::string variants(const std::vector<Variant>& variants);
  std::string function(const FunctionType& function);
  std::string variable(const TypeVariable& variable);
  std::string application(const Apply& apply);

  bool shows_sizes_;
  bool numbers_sizes_ = true;
  bool names_sizes_ = false;
  std::function<std::string(Type*)> abbreviation_;
  /// During `side_by_side`, the parts of the other type that correspond to the parts still to be
  /// written, with the next one last.
  std::vector<Type*> counterparts_;
  Type* counterpart_ = nullptr;  ///< What the other type has in place of the one being written.
  std::vector<std::string> marked_sizes_;
  /// How many more nodes to write. Types share parts, so in full they can be exponentially long.
  int room_ = 2000;
  std::vector<const Symbol*> nameless_;
  std::vector<const Symbol*> named_;
};

/// "an integer", "a number" and so on.
std::string describe(ScalarSet scalars);

/// "`f`", or "this function" for one without a name.
std::string describe_function(const Expression& function);

/// "argument 2 of `f`", "the left operand of `+`".
std::string describe_argument(const Apply& call, std::size_t position);

/// The last expression of a chain of `let`s: the best place to report its type.
Span result_span(const Expression& expression);

/// "1 argument", "2 arguments".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace raido::check
