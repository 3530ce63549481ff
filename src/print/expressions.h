#pragma once

#include "print/names.h"

namespace raido::print {

/// How loosely a piece of C binds, which decides where it needs parentheses.
enum class Binding : std::uint8_t { Postfix, Prefix, Product, Sum, Loose };

struct Spelling {
  Code text;
  Binding binding = Binding::Postfix;

  /// The text, in parentheses if it binds more loosely than this.
  Code within(Binding loosest) const { return binding > loosest ? "(" + text + ")" : text; }
};

/// Spells the expressions of one function. C99 and the languages of kernels differ only in the
/// macros and functions of the run-time system.
class ExpressionPrinter {
 public:
  ExpressionPrinter(Names& names, const loops::Function& function);

  Code operator()(Expression expression) { return spell(expression).text; }
  Codes operator()(const Expressions& expressions);
  /// As an operand of a prefix operator.
  Code operand(Expression expression) { return spell(expression).within(Binding::Prefix); }
  /// The address of an `Element`, or of its first lane.
  Code address(Expression place);
  /// A call that stores a vector to an `Element`.
  Code vector_store(const loops::Store& store);
  Code type(loops::Type type) const;

 private:
  Spelling spell(Expression node);
  Spelling spell_primitive(Expression node);
  Spelling spell_exact(Expression node);
  Spelling spell_call(Expression node);
  Spelling spell_contents(Expression node);
  Spelling spell_vector(Expression node);
  Code indexed(Expression buffer, Expression index);
  Code vector_load(Expression place);

  Names& names_;
  bool is_kernel_;
  loops::ExpressionSet results_;  ///< They are reached through pointers.
};

}  // namespace raido::print
