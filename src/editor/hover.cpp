#include "editor/hover.h"

#include <utility>

#include "editor/describe.h"
#include "editor/tokens.h"
#include "syntax/documentation.h"

namespace raido::editor {
namespace {

/// The first few members of a module or a module type, in braces.
std::string summary_of(const check::ModuleType& module, const Describer& describer) {
  constexpr std::size_t most_shown = 12;
  if (module.members == nullptr) {
    return " -- parametric";
  }
  const std::vector<Named> members = members_of(*module.members);
  std::string text = " {\n";
  for (std::size_t index = 0; index < std::min(members.size(), most_shown); ++index) {
    text += "  " + describer.declaration(members[index]) + "\n";
  }
  if (members.size() > most_shown) {
    text += fmt::format("  -- and {} more\n", members.size() - most_shown);
  }
  return text + "}";
}

Hover hover_on(const check::Occurrence& name, const Describer& describer) {
  const check::Meaning& meaning = name.meaning;
  Hover result{name.span, describer.declaration({name.name, meaning}), "",
               describer.documentation(meaning), meaning.definition()};
  if (meaning.term.module != nullptr) {
    result.code += summary_of(*meaning.term.module, describer);
  } else if (meaning.signature != nullptr) {
    result.code += summary_of(*meaning.signature->module, describer);
  } else if (name.use != nullptr && !name.use->instances.empty()) {
    result.type = describer.printer().type(name.use->type);
    result.general_code = std::exchange(result.code, as_binder(name.name) + " : " + result.type);
  } else if (check::Type* type = type_of(meaning.term)) {
    result.type = describer.printer().type(type);
  }
  return result;
}

}  // namespace

const check::Unit::Import* import_at(const check::Unit& unit, std::uint32_t offset) {
  const auto found = std::ranges::find_if(unit.imports, [&](const check::Unit::Import& each) {
    return each.unit != nullptr && each.span.file != nullptr && each.span.touches(offset);
  });
  return found != unit.imports.end() ? &*found : nullptr;
}

std::optional<Hover> hover(const check::Unit& unit, std::uint32_t offset) {
  if (const check::Occurrence* name = unit.index.occurrence_at(offset)) {
    return hover_on(*name, Describer(unit, scope_at(unit, name->span.end)));
  }
  if (const check::Unit::Import* import = import_at(unit, offset)) {
    return Hover{import->span,
                 fmt::format("import \"{}\"", import->path),
                 "",
                 syntax::documentation_text(import->unit->syntax.documentation),
                 {import->unit->source.get(), 0, 0}};
  }
  for (const Token* token : {token_before(unit, offset + 1), token_before(unit, offset)}) {
    const auto* faulty =
        token != nullptr ? syntax::heading_at(unit.outline, token->span.begin) : nullptr;
    if (faulty != nullptr && token->span.touches(offset)) {
      // The checker made nothing of the declaration, so it is shown as it is written.
      const std::string_view text = faulty->span.text();
      return Hover{token->span, std::string(text.substr(0, text.find_first_of("\r\n"))), "",
                   syntax::documentation_text(faulty->documentation), token->span};
    }
    const auto* part = token != nullptr ? unit.index.part_ending_at(token->span.end) : nullptr;
    if (part != nullptr && part->span == token->span && token->span.touches(offset)) {
      const Describer describer(unit, scope_at(unit, token->span.end));
      const std::string type = describer.printer().type(part->value->type);
      return Hover{.span = token->span,
                   .code = fmt::format(".{} : {}", token->span.text(), type),
                   .type = type};
    }
  }
  return std::nullopt;
}

}  // namespace raido::editor
