#pragma once

// The recursive-descent parser behind `parse`, private to this folder. It is in layers, and each
// uses only those before it.
//
// A method named after a piece of the grammar takes that piece from the input; `Cursor` says
// what happens if it is not there. An *atom* is a piece that can be an argument without more
// parentheses.

#include "syntax/cursor.h"

namespace raido::syntax {

/// Types and patterns.
class TypeParser : public Cursor {
 public:
  using Cursor::Cursor;
  virtual ~TypeParser() = default;

 protected:
  /// A size in a type is any expression, which only the next layer can take.
  virtual const Expression* size_expression() = 0;

  const syntax::Type* type();
  const syntax::Type* type_term();
  const syntax::Type* type_atom();
  const syntax::Type* named_type(bool takes_arguments);
  const syntax::Type* sum_type();
  const syntax::Type* payload_type();
  const Expression* bracketed_size();
  bool at_type_atom() const;
  /// `before_arrow` is for the pattern of a `case`, whose type annotation must not take the `->`.
  const Pattern* pattern(bool before_arrow = false);
  const Pattern* pattern_atom();
  const Pattern* record_pattern();
  const Pattern* ascribed(const Pattern* inner, bool before_arrow);
  bool at_pattern_atom() const;
  std::vector<const Pattern*> pattern_atoms();
};

class ExpressionParser : public TypeParser {
 public:
  using TypeParser::TypeParser;

 protected:
  /// Stops before the first operator that binds more loosely than `lowest_precedence`.
  const Expression* expression(int lowest_precedence = 0);
  void function_after_name(Function& function);

 private:
  const Expression* size_expression() override { return expression(); }
  const Expression* continuation(const Expression* left, int precedence);
  int precedence_here() const;
  std::size_t operator_length() const;
  const Variable* operator_name();
  const Expression* range(const Expression* first);
  const Expression* operand();
  const Expression* unguarded_operand();
  const Expression* prefix();
  const Expression* application();
  bool at_atom() const;
  const Expression* atom();
  const Expression* primary();
  const Expression* variable();
  const Expression* parenthesised();
  const Expression* record();
  Step subscripts();
  Step field_step();
  std::vector<Step> steps(std::vector<Step> taken);
  std::vector<Step> update_steps();
  const Expression* let();
  const Expression* let_body(Span let_span);
  const Expression* conditional();
  const Expression* match();
  const Expression* loop();
  const Expression* lambda();
};

/// Declarations, modules and module types.
class ModuleParser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  ParseResult file();

 private:
  std::vector<const Declaration*> declarations(TokenKind closing);
  const Declaration* broken_declaration(std::size_t start);
  template <class Node>
  Node* without_stray_lines(std::size_t start, TokenKind closing, Node* (ModuleParser::*parse)());
  void skip_to_declaration(std::size_t start, TokenKind closing);
  Span documentation_here() const;
  Declaration* declaration();
  Declaration* undocumented_declaration();
  Declaration* value_declaration();
  Declaration* module_declaration();
  TypeBinding type_binding(bool may_be_abstract);
  ModuleFunction module_function(TokenKind separator);
  const syntax::Module* module();
  const syntax::Module* unguarded_module();
  const syntax::Module* module_atom();
  const ImportModule* import();
  const Signature* signature();
  const Signature* unguarded_signature();
  const Signature* refinement(const Signature* inner);
  const Signature* signature_atom();
  const Signature* specs();
  Spec* spec();
  Spec* undocumented_spec();

  Span file_documentation_;
};

}  // namespace raido::syntax
