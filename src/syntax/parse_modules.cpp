// Parses a file: its declarations, modules and module types.

#include <algorithm>

#include "syntax/literals.h"
#include "syntax/parser.h"

namespace raido::syntax {

ParseResult parse(const SourceFile& source, Arena& arena) {
  return ModuleParser(source, arena).file();
}

ParseResult ModuleParser::file() {
  ParseResult result{{{}, std::move(input_.comments)}, std::move(input_.errors)};
  const bool has_bad_tokens = !result.errors.empty();
  while (!at(End)) {
    const std::size_t start = next_;
    try {
      result.file.declarations.push_back(declaration());
    } catch (const CompileError& error) {
      // After an error in the lexer, a syntax error would most likely report the same fault again.
      if (!has_bad_tokens) {
        result.errors.push_back(error.diagnostics().front());
      }
      next_ = std::max(next_, start + 1);
      skip_to_declaration();
    }
  }
  return result;
}

/// Recovers from an error by skipping to a declaration's keyword in the first column of a line.
void ModuleParser::skip_to_declaration() {
  for (; !at(End); advance()) {
    const bool is_keyword =
        at(Def) || at(Entry) || at(Type) || at(Module) || at(Open) || at(Import) || at(Local);
    const Span span = peek().span;
    if (is_keyword && span.file->text()[span.begin - 1] == '\n') {
      return;
    }
  }
}

Declaration* ModuleParser::declaration() {
  const Depth depth(*this);
  const Span start = peek().span;
  if (accept(Local)) {
    Declaration* inner = declaration();
    inner->is_local = true;
    return finish(inner, start);
  }
  if (at(AttributeStart)) {
    const Attribute first = attribute();
    Declaration* inner = declaration();
    inner->attributes.insert(inner->attributes.begin(), first);
    return finish(inner, start);
  }
  if (at(Def) || at(Entry) || at(Let)) {
    return value_declaration();
  }
  if (at(Module)) {
    return module_declaration();
  }
  if (at(Type)) {
    auto* node = make<TypeDeclaration>();
    node->binding = type_binding(false);
    return finish(node, start);
  }
  if (accept(Open)) {
    auto* node = make<OpenDeclaration>();
    node->module = module();
    return finish(node, start);
  }
  if (!at(Import)) {
    fail("a declaration such as `def`, `entry`, `type` or `module`");
  }
  auto* node = make<ImportDeclaration>();
  node->module = import();
  return finish(node, start);
}

/// Either `def f x y = ...`, or an operator defined between its operands: `def x +^ y = ...`.
Declaration* ModuleParser::value_declaration() {
  const Token& keyword = advance();
  auto* node = make<ValueDeclaration>();
  node->is_entry = keyword.kind == Entry;
  Function& function = node->function;
  const bool is_prefix = at(Name) ? !at_infix_binder(1) : at(LeftParenthesis) && at_infix_binder(1);
  if (is_prefix || !at_pattern_atom()) {
    function.name = binder();
    function_after_name(function);
    return finish(node, keyword.span);
  }
  const Pattern* left = pattern_atom();
  if (!at_infix_binder() || at_operator("!")) {
    fail("an infix operator to define");
  }
  function.name = infix_binder();
  function_after_name(function);
  function.parameters.insert(function.parameters.begin(), left);
  return finish(node, keyword.span);
}

TypeBinding ModuleParser::type_binding(bool may_be_abstract) {
  expect(Type);
  TypeBinding binding;
  binding.liftedness = accept(Tilde)          ? Liftedness::SizeLifted
                       : accept_operator("^") ? Liftedness::Lifted
                                              : Liftedness::Unlifted;
  binding.name = identifier("the name of a type");
  binding.parameters = type_parameters();
  if (at(Equals) || !may_be_abstract) {
    expect(Equals);
    binding.definition = type();
  }
  return binding;
}

Declaration* ModuleParser::module_declaration() {
  const Span start = advance().span;
  if (accept(Type)) {
    auto* node = make<SignatureDeclaration>();
    node->name = identifier("the name of a module type");
    expect(Equals);
    node->signature = signature();
    return finish(node, start);
  }
  auto* node = make<ModuleDeclaration>();
  node->name = identifier("the name of a module");
  node->function = module_function(Equals);
  return finish(node, start);
}

/// `separator` comes before the body: `=` in a declaration, and `->` in a module lambda.
ModuleFunction ModuleParser::module_function(TokenKind separator) {
  ModuleFunction function;
  while (at(LeftParenthesis)) {
    const Token& opening = advance();
    const Identifier name = identifier("the name of a module parameter");
    expect(Colon);
    function.parameters.push_back({name, signature()});
    close(opening, RightParenthesis);
  }
  if (accept(Colon)) {
    function.signature = separator == Arrow ? signature_atom() : signature();
  }
  expect(separator);
  function.body = module();
  return function;
}

const ImportModule* ModuleParser::import() {
  const Span start = advance().span;
  if (!at(String)) {
    fail("the path of a file, in quotes");
  }
  auto* node = make<ImportModule>();
  node->path = read_string(advance().span);
  return finish(node, start);
}

const Module* ModuleParser::module() {
  Depth depth(*this);
  const Span start = peek().span;
  if (accept(Backslash)) {
    auto* node = make<FunctorModule>();
    node->function = module_function(Arrow);
    return finish(node, start);
  }
  const syntax::Module* result = at(Import) ? import() : module_atom();
  while (at(Name) || at(LeftParenthesis) || at(LeftBrace)) {
    depth.add();
    auto* node = make<AppliedModule>();
    node->functor = result;
    node->argument = module_atom();
    result = finish(node, start);
  }
  while (accept(Colon)) {
    depth.add();
    auto* node = make<AscribedModule>();
    node->inner = result;
    node->signature = signature();
    result = finish(node, start);
  }
  return result;
}

const Module* ModuleParser::module_atom() {
  const Token& first = peek();
  if (accept(LeftParenthesis)) {
    auto* node = make<ParenthesisedModule>();
    node->inner = module();
    close(first, RightParenthesis);
    return finish(node, first.span);
  }
  if (accept(LeftBrace)) {
    auto* node = make<StructureModule>();
    while (!at(RightBrace) && !at(End)) {
      node->declarations.push_back(declaration());
    }
    close(first, RightBrace);
    return finish(node, first.span);
  }
  auto* node = make<NamedModule>();
  node->name = path("a module");
  return finish(node, first.span);
}

const Signature* ModuleParser::signature() {
  Depth depth(*this);
  const Token& first = peek();
  Identifier name;
  const Signature* result = nullptr;
  if (at(LeftParenthesis) && at(Name, 1) && at(Colon, 2)) {
    advance();
    name = identifier("a name");
    advance();
    result = signature();
    close(first, RightParenthesis);
  } else {
    result = signature_atom();
    while (accept(With)) {
      depth.add();
      auto* node = make<RefinedSignature>();
      node->inner = result;
      node->name = path("the name of a type");
      node->parameters = type_parameters();
      expect(Equals);
      node->definition = type();
      result = finish(node, first.span);
    }
    if (!at(Arrow)) {
      return result;
    }
  }
  expect(Arrow);
  auto* node = make<FunctorSignature>();
  node->parameter_name = name;
  node->parameter = result;
  node->result = signature();
  return finish(node, first.span);
}

const Signature* ModuleParser::signature_atom() {
  const Token& first = peek();
  if (accept(LeftParenthesis)) {
    auto* node = make<ParenthesisedSignature>();
    node->inner = signature();
    close(first, RightParenthesis);
    return finish(node, first.span);
  }
  if (accept(LeftBrace)) {
    auto* node = make<SpecsSignature>();
    while (!at(RightBrace) && !at(End)) {
      std::vector<Attribute> marks = attributes();
      Spec* item = spec();
      item->attributes = std::move(marks);
      node->specs.push_back(item);
    }
    close(first, RightBrace);
    return finish(node, first.span);
  }
  auto* node = make<NamedSignature>();
  node->name = path("a module type");
  return finish(node, first.span);
}

Spec* ModuleParser::spec() {
  const Span start = peek().span;
  if (accept(Val)) {
    auto* node = make<ValueSpec>();
    node->name = at_infix_binder() ? infix_binder() : binder();
    node->type_parameters = type_parameters();
    expect(Colon);
    node->type = type();
    return finish(node, start);
  }
  if (at(Type)) {
    auto* node = make<TypeSpec>();
    node->binding = type_binding(true);
    return finish(node, start);
  }
  if (accept(Module)) {
    auto* node = make<ModuleSpec>();
    node->name = identifier("the name of a module");
    expect(Colon);
    node->signature = signature();
    return finish(node, start);
  }
  if (!accept(Include)) {
    fail("`val`, `type`, `module`, `include` or `}`");
  }
  auto* node = make<IncludeSpec>();
  node->signature = signature();
  return finish(node, start);
}

}  // namespace raido::syntax
