#include "editor/describe.h"

#include "syntax/documentation.h"

namespace raido::editor {
namespace {

std::string_view mark_of(check::Liftedness liftedness) {
  switch (liftedness) {
    case check::Liftedness::Lifted: return "^";
    case check::Liftedness::SizeLifted: return "~";
    case check::Liftedness::Unlifted: break;
  }
  return "";
}

std::string parameters_text(const std::vector<check::Symbol*>& parameters,
                            check::Printer& printer) {
  std::string text;
  for (const check::Symbol* parameter : parameters) {
    text += " " + parameter_text(*parameter, printer);
  }
  return text;
}

}  // namespace

bool is_operator(Name name) {
  return name.text().find_first_of("+-*/%=!><|&^") == 0;
}

std::string as_binder(Name name) {
  return is_operator(name) ? "(" + name.str() + ")" : name.str();
}

std::string parameter_text(const check::Symbol& parameter, check::Printer& printer) {
  return parameter.kind == check::SymbolKind::TypeParameter
             ? fmt::format("'{}{}", mark_of(parameter.liftedness), printer.symbol(parameter))
             : fmt::format("[{}]", printer.symbol(parameter));
}

Arrows arrows_of(check::Type* type, check::Printer& printer) {
  Arrows arrows;
  while (const auto* arrow = check::resolve(type)->try_as<check::FunctionType>()) {
    std::string parameter = (arrow->consumes ? "*" : "") + printer.type(arrow->parameter);
    if (arrow->name != nullptr && !arrow->name->name.empty()) {
      parameter = fmt::format("({}: {})", as_binder(arrow->name->name), parameter);
    } else if (check::resolve(arrow->parameter)->is<check::FunctionType>()) {
      parameter = "(" + parameter + ")";
    }
    arrows.parameters.push_back(std::move(parameter));
    arrows.result = arrow->existentials.empty() ? "" : "?";
    for (const check::Symbol* size : arrow->existentials) {
      arrows.result += parameter_text(*size, printer);
    }
    arrows.result += arrow->existentials.empty() ? "" : ".";
    arrows.result += check::is_unique(arrow->fresh) ? "*" : "";
    type = arrow->result;
  }
  arrows.result += printer.type(type);
  return arrows;
}

Describer::Describer(const check::Unit& unit, const std::vector<Named>& scope)
    : units_(check::with_imports(unit)) {
  // Of two names for one type, the later is more likely to be for a special use.
  for (auto each = scope.rbegin(); each != scope.rend(); ++each) {
    add_abbreviation(each->name.str(), each->meaning.type);
  }
  for (auto each = scope.rbegin(); each != scope.rend(); ++each) {
    const check::ModuleType* module = each->meaning.term.module;
    if (module != nullptr && module->members != nullptr) {
      for (const auto& [name, definition] : module->members->types) {
        add_abbreviation(each->name.str() + "." + name.str(), definition);
      }
    }
  }
}

void Describer::add_abbreviation(const std::string& name, const check::TypeDefinition* definition) {
  if (definition == nullptr || !definition->parameters.empty() ||
      !definition->existentials.empty()) {
    return;
  }
  // A pair of numbers is too often something else than the one that has a name.
  const auto* record = definition->type->try_as<check::RecordType>();
  if (record != nullptr ? !record->is_tuple() : definition->type->is<check::SumType>()) {
    abbreviations_.try_emplace(check::Printer().type(definition->type), name);
  }
}

check::Printer Describer::printer(bool shows_sizes) const {
  check::Printer result(shows_sizes);
  result.name_sizes();
  if (!abbreviations_.empty()) {
    result.abbreviate([this](check::Type* type) {
      const auto found = abbreviations_.find(check::Printer().type(type));
      return found != abbreviations_.end() ? found->second : "";
    });
  }
  return result;
}

std::string Describer::after_name(const check::Meaning& meaning) const {
  check::Printer types = printer();
  if (const check::TypeDefinition* definition = meaning.type) {
    std::string text = parameters_text(definition->parameters, types);
    if (definition->declares != nullptr || definition->span.file == nullptr) {
      return text;
    }
    // The type itself must be spelled out, though its parts may go by their names.
    types.abbreviate([&](check::Type* type) {
      const auto found = abbreviations_.find(check::Printer().type(type));
      return type != definition->type && found != abbreviations_.end() ? found->second : "";
    });
    return text + " = " + types.type(definition->type);
  }
  check::Type* type = type_of(meaning.term);
  if (type == nullptr) {
    return "";
  }
  const check::Scheme* scheme = meaning.term.scheme;
  std::string text = (scheme != nullptr ? parameters_text(scheme->parameters, types) : "") + " : ";
  const Arrows arrows = arrows_of(type, types);
  for (const std::string& parameter : arrows.parameters) {
    text += parameter + " -> ";
  }
  return text + arrows.result;
}

std::string Describer::declaration(const Named& named) const {
  const auto& [name, meaning] = named;
  switch (role_of(meaning)) {
    case Role::Module: return "module " + name.str();
    case Role::Signature: return "module type " + name.str();
    case Role::TypeParameter:
      return fmt::format("'{}{}", mark_of(meaning.type->liftedness), name.text());
    case Role::Type:
      return fmt::format("type{} {}{}", mark_of(meaning.type->liftedness), name.text(),
                         after_name(meaning));
    default: break;
  }
  return (meaning.term.scheme != nullptr ? "val " : "") + as_binder(name) + after_name(meaning);
}

const check::Unit* Describer::unit_of(Span span) const {
  const auto found = std::ranges::find(units_, span.file,
                                       [](const check::Unit* unit) { return unit->source.get(); });
  return found != units_.end() ? *found : nullptr;
}

std::string Describer::own_documentation(Span definition) const {
  const check::Unit* unit = unit_of(definition);
  const syntax::Heading* heading =
      unit != nullptr ? syntax::heading_at(unit->outline, definition.begin) : nullptr;
  return heading != nullptr ? syntax::documentation_text(heading->documentation) : "";
}

std::string Describer::documentation(const check::Meaning& meaning) const {
  const Span definition = meaning.definition();
  if (std::string own = own_documentation(definition); !own.empty() || definition.file == nullptr) {
    return own;
  }
  Span counterpart;
  for (const check::Unit* unit : units_) {
    for (const auto& [spec, implementation] : unit->index.implementations) {
      if (spec != definition && implementation != definition) {
        continue;
      }
      const Span other = spec == definition ? implementation : spec;
      if (counterpart.file != nullptr && counterpart != other) {
        return "";
      }
      counterpart = other;
    }
  }
  return own_documentation(counterpart);
}

}  // namespace raido::editor
