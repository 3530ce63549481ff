#include "editor/type_hints.h"

#include "check/tree/size_expressions.h"
#include "editor/describe.h"
#include "editor/references.h"
#include "editor/tokens.h"

namespace raido::editor {
namespace {

/// A place that lacks an annotation.
struct Gap {
  Span name;
  std::uint32_t offset;
  check::Type* type;
  bool is_result = false;
};

std::vector<Gap> gaps_in(const Unit& unit, Span range) {
  std::vector<Gap> gaps;
  for (const check::Symbol* variable : unit.index.unannotated) {
    const Span name = variable->span;
    if (name.end < range.begin || name.begin > range.end) {
      continue;
    }
    // A name that is also used here, as in `let xs[i] = 0`, has the type that it had.
    const auto first = unit.index.first_from(name.begin);
    if (first != unit.index.occurrences.end() && first->is_binder) {
      gaps.push_back({name, name.end, variable->type});
    }
  }
  for (const auto& [written, checked] : unit.index.functions) {
    const Token* equals = token_before(unit, written->body->span.begin);
    if (written->result != nullptr || checked->result == nullptr || equals == nullptr ||
        equals->kind != TokenKind::Equals) {
      continue;
    }
    const std::uint32_t offset = equals[-1].span.end;
    if (offset >= range.begin && written->name.span.begin <= range.end) {
      gaps.push_back({written->name.span, offset, checked->result, true});
    }
  }
  std::ranges::stable_sort(gaps, {}, &Gap::offset);
  return gaps;
}

/// The innermost module around an offset, or null.
const syntax::Heading* module_around(const std::vector<syntax::Heading>& outline,
                                     std::uint32_t offset) {
  const auto next = std::ranges::lower_bound(
      outline, offset, {}, [](const syntax::Heading& each) { return each.span.end; });
  if (next == outline.end() || next->span.begin > offset ||
      next->kind != syntax::NameKind::Module) {
    return nullptr;
  }
  const syntax::Heading* inner = module_around(next->members, offset);
  return inner != nullptr ? inner : &*next;
}

/// One describer serves a whole module, so that the work is linear in the number of hints.
Describer describer_for(const Unit& unit, const syntax::Heading* module) {
  const std::uint32_t end =
      module != nullptr ? module->span.end : unit.syntax.tokens.back().span.end;
  return {unit, scope_at(unit, end)};
}

/// Sizes that have no name are left blank, as the user would leave them.
std::string source_text(check::Printer printer, check::Type* type) {
  printer.number_no_more_sizes();
  return printer.type(type);
}

void add_type_parameters(check::Type* type, std::vector<const check::Symbol*>& found) {
  type = check::resolve(type);
  if (const auto* named = type->try_as<check::NamedType>();
      named != nullptr && !check::contains(found, named->symbol)) {
    found.push_back(named->symbol);
  }
  check::for_each_part(type, [&](check::Type* part) { add_type_parameters(part, found); });
}

/// The edits that declare the inferred type parameters which the gap's type mentions.
std::vector<Edit> parameter_declarations(const Unit& unit, const Gap& gap) {
  std::vector<const check::Symbol*> mentioned;
  add_type_parameters(gap.type, mentioned);
  std::vector<Edit> edits;
  for (const auto& [written, checked] : unit.index.functions) {
    const std::vector<check::Symbol*>& parameters = checked->scheme.parameters;
    const Span after_name{unit.source.get(), written->name.span.end, written->name.span.end};
    for (std::size_t index = written->type_parameters.size(); index < parameters.size(); ++index) {
      if (check::contains(mentioned, parameters[index])) {
        check::Printer printer;
        edits.push_back({after_name, " " + parameter_text(*parameters[index], printer)});
      }
    }
  }
  return edits;
}

Edit annotation_of(const Unit& unit, const Gap& gap, const std::string& type) {
  if (gap.is_result) {
    return {{unit.source.get(), gap.offset, gap.offset}, " : " + type};
  }
  const Token& name = token_at(unit, gap.name);
  const TokenKind next = (&name)[1].kind;
  const bool is_listed = follows(unit, name, TokenKind::Comma) ||
                         follows(unit, name, TokenKind::LeftParenthesis) ||
                         follows(unit, name, TokenKind::LeftBrace);
  const bool stands_alone =
      is_listed || (follows(unit, name, TokenKind::Let) && next == TokenKind::Equals);
  const std::string text = fmt::format("{}: {}", gap.name.text(), type);
  return {gap.name, stands_alone ? text : "(" + text + ")"};
}

}  // namespace

std::vector<TypeHint> type_hints(const Unit& unit, Span range) {
  std::map<const syntax::Heading*, Describer> describers;
  std::vector<TypeHint> hints;
  for (const Gap& gap : gaps_in(unit, range)) {
    const syntax::Heading* module = module_around(unit.outline, gap.offset);
    if (!describers.contains(module)) {
      describers.emplace(module, describer_for(unit, module));
    }
    std::string type = source_text(describers.at(module).printer(), gap.type);
    if (type != "_") {
      hints.push_back({gap.name, gap.offset, std::move(type), gap.is_result});
    }
  }
  return hints;
}

std::vector<Edit> annotation(const check::Workspace& workspace, const Unit& unit,
                             const TypeHint& hint) {
  const std::vector<Gap> gaps = gaps_in(unit, hint.name);
  const auto gap = std::ranges::find(gaps, hint.name, &Gap::name);
  if (gap == gaps.end() || !unit.errors.empty()) {
    return {};
  }
  const Describer describer(unit, scope_at(unit, hint.offset));
  for (const std::string& type : {hint.type, source_text(describer.printer(), gap->type),
                                  source_text(describer.printer(false), gap->type)}) {
    std::vector<Edit> edits = parameter_declarations(unit, *gap);
    edits.push_back(annotation_of(unit, *gap, type));
    check::Workspace trial = workspace;
    trial.set_text(unit.path, edited(*unit.source, edits));
    if (trial.check(unit.path)->errors.empty()) {
      return edits;
    }
  }
  return {};
}

}  // namespace raido::editor
