// Parses a file: its declarations, modules and module types.

#include <algorithm>
#include <utility>

#include "syntax/documentation.h"
#include "syntax/literals.h"
#include "syntax/parser.h"

#include "support/temporarily.h"

namespace raido::syntax {

ParseResult parse(const SourceFile& source, Arena& arena) {
  return ModuleParser(source, arena).file();
}

ParseResult ModuleParser::file() {
  file_documentation_ = file_documentation(input_.comments, peek());
  std::vector<const Declaration*> all = declarations(End);
  return {
      {std::move(all), file_documentation_, std::move(input_.tokens), std::move(input_.comments)},
      std::move(input_.errors)};
}

/// Text that is typed below a definition reads as more of it. If the definition or spec at
/// `start` is faulty, but whole up to a line that looks apart from it, this gives that much, so
/// that an editor still knows it. Otherwise it gives null. The errors and the parser's place stay
/// as they are.
template <class Node>
Node* ModuleParser::without_stray_lines(std::size_t start, TokenKind closing,
                                        Node* (ModuleParser::*parse)()) {
  const bool ends_well = at_declaration_keyword() || at(TokenKind::Let) || at(closing) ||
                         at(TokenKind::End) || peek().span.text().starts_with("#[");
  if (ends_well && !is_recovering_) {
    return nullptr;
  }
  const auto position = [&](std::size_t index) {
    const Span span = input_.tokens[index].span;
    return span.file->position(span.begin);
  };
  const auto looks_apart = [&](std::size_t index) {
    const int lines_down = position(index).line - position(index - 1).line;
    return (lines_down > 0 && position(index).column <= position(start).column) ||
           (lines_down > 1 && input_.tokens[index].kind != TokenKind::Operator);
  };
  std::size_t stray = start + 1;
  while (stray < next_ && !looks_apart(stray)) {
    ++stray;
  }
  const TokenKind keyword =
      input_.tokens[start + (input_.tokens[start].kind == TokenKind::Local ? 1 : 0)].kind;
  if (stray >= next_ || (keyword != TokenKind::Def && keyword != TokenKind::Entry &&
                         keyword != TokenKind::Type && keyword != TokenKind::Val)) {
    return nullptr;
  }
  const Temporarily cut(input_.tokens[stray].kind, TokenKind::End);
  const Temporarily place(next_, start);
  const Temporarily recovering(is_recovering_, false);
  const Temporarily errors(input_.errors, std::vector<Diagnostic>());
  try {
    Node* shorter = (this->*parse)();
    return next_ == stray && !is_recovering_ ? shorter : nullptr;
  } catch (const CompileError&) {
    return nullptr;
  }
}

/// The declarations of a file or a structure, up to `closing`.
std::vector<const Declaration*> ModuleParser::declarations(TokenKind closing) {
  std::vector<const Declaration*> all;
  while (!at(closing) && !at(End)) {
    const std::size_t start = next_;
    try {
      Declaration* next = declaration();
      next->is_damaged = is_recovering_;
      all.push_back(next);
    } catch (const CompileError& error) {
      report(error.diagnostics().front());
      all.push_back(broken_declaration(start));
    }
    if (Declaration* shorter = without_stray_lines(start, closing, &ModuleParser::declaration)) {
      shorter->is_damaged = true;
      all.back() = shorter;
    }
    if (is_recovering_) {
      skip_to_declaration(start, closing);
    }
  }
  return all;
}

/// Tells from its first tokens what the declaration at `start` was meant to declare.
const Declaration* ModuleParser::broken_declaration(std::size_t start) {
  const std::size_t stop = std::exchange(next_, start);
  auto* node = make<BrokenDeclaration>();
  node->is_damaged = true;
  while (next_ < stop && !at(Let) && (at(Local) || !at_declaration_keyword())) {
    node->is_local |= advance().kind == Local;
  }
  if (next_ < stop) {
    const TokenKind keyword = advance().kind;
    if (keyword == Module) {
      node->meant = accept(Type) ? DeclarationKind::Signature : DeclarationKind::Module;
    } else if (keyword == Open || keyword == Import) {
      node->meant = DeclarationKind::Open;
    } else if (keyword == Type) {
      node->meant = DeclarationKind::Type;
      next_ += at(Tilde) || at_operator("^") ? 1 : 0;
    }
    node->name = at(Name) ? identifier("a name") : Identifier();
  }
  next_ = std::max(stop, start + 1);
  return finish(node, input_.tokens[start].span);
}

/// Skips the rest of the damaged declaration or spec at `start`, up to a keyword that starts a line
/// or to `closing`. Errors are reported again from a keyword that is indented no further than the
/// damaged one, since any other may be a part of it.
void ModuleParser::skip_to_declaration(std::size_t start, TokenKind closing) {
  const Token& damaged = input_.tokens[start];
  const SourceFile& source = *damaged.span.file;
  const int indentation = source.position(damaged.span.begin).column;
  next_ = std::max(next_, start + 1);
  for (int braces = 0; !at(End) && !(braces == 0 && at(closing)); advance()) {
    braces += at(LeftBrace) ? 1 : 0;
    braces -= at(RightBrace) ? 1 : 0;
    const bool is_old_definition = at(Let) && damaged.kind == Let;
    if (!at_declaration_keyword() && !is_old_definition) {
      continue;
    }
    const Position here = source.position(peek().span.begin);
    const bool starts_line = source.position(input_.tokens[next_ - 1].span.end).line < here.line;
    const bool is_outside = here.column <= indentation;
    if (starts_line && (is_outside || !is_old_definition)) {
      is_recovering_ = !is_outside;
      return;
    }
  }
}

/// The doc comment between the last token and the next.
Span ModuleParser::documentation_here() const {
  const std::uint32_t from =
      next_ > 0 ? input_.tokens[next_ - 1].span.end : file_documentation_.end;
  return documentation_between(input_.comments, from, peek().span.begin);
}

Declaration* ModuleParser::declaration() {
  const Span documentation = documentation_here();
  Declaration* node = undocumented_declaration();
  if (documentation.file != nullptr) {
    node->documentation = documentation;
  }
  return node;
}

Declaration* ModuleParser::undocumented_declaration() {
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
    attempt([&] {
      const Identifier name = identifier("the name of a module parameter");
      expect(Colon);
      function.parameters.push_back({name, signature()});
    });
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
  return or_broken<BrokenModule>([&] { return unguarded_module(); });
}

const Module* ModuleParser::unguarded_module() {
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
    node->declarations = declarations(RightBrace);
    close(first, RightBrace);
    return finish(node, first.span);
  }
  auto* node = make<NamedModule>();
  node->name = path("a module");
  return finish(node, first.span);
}

const Signature* ModuleParser::signature() {
  return or_broken<BrokenSignature>([&] { return unguarded_signature(); });
}

const Signature* ModuleParser::refinement(const Signature* inner) {
  auto* node = make<RefinedSignature>();
  node->inner = inner;
  node->name = path("the name of a type");
  node->parameters = type_parameters();
  expect(Equals);
  node->definition = type();
  return finish(node, inner->span);
}

const Signature* ModuleParser::unguarded_signature() {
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
      attempt([&] { result = refinement(result); });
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
  if (at(LeftBrace)) {
    return specs();
  }
  auto* node = make<NamedSignature>();
  node->name = path("a module type");
  return finish(node, first.span);
}

const Signature* ModuleParser::specs() {
  const Token& opening = advance();
  auto* node = make<SpecsSignature>();
  while (!at(RightBrace) && !at(End)) {
    const std::size_t start = next_;
    Spec* item = nullptr;
    try {
      item = spec();
    } catch (const CompileError& error) {
      report(error.diagnostics().front());
    }
    if (Spec* shorter = without_stray_lines(start, RightBrace, &ModuleParser::spec)) {
      node->specs.push_back(shorter);
    } else if (!is_recovering_) {
      node->specs.push_back(item);
    }
    if (is_recovering_) {
      node->is_damaged = true;
      // A definition shows that the closing brace is missing.
      if (at(Def) || at(Entry)) {
        break;
      }
      skip_to_declaration(start, RightBrace);
    }
  }
  close(opening, RightBrace);
  return finish(node, opening.span);
}

Spec* ModuleParser::spec() {
  const Span documentation = documentation_here();
  std::vector<Attribute> marks = attributes();
  Spec* item = undocumented_spec();
  item->documentation = documentation;
  item->attributes = std::move(marks);
  return item;
}

Spec* ModuleParser::undocumented_spec() {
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
