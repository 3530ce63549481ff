// The first pass, for types that the user wrote. It expands abbreviations, and gives each size that
// was left out a symbol: `[][n]i32` becomes `[?1][n]i32`, with `?1` among the anonymous sizes.

#include "check/types/written_types.h"

#include "check/tree/print.h"
#include "check/tree/substitution.h"
#include "check/types/source_index.h"

namespace raido::check {
namespace {

/// The limit lets a tag fit in a byte.
constexpr std::size_t most_constructors = 256;

const char* meaning_of(Liftedness liftedness) {
  return liftedness == Liftedness::Lifted ? "is or may hide a function" : "may hide a size";
}

/// Whether the type parameter occurs inside an array in `type`.
bool is_array_element(Type* type, const Symbol* parameter, bool is_inside_array = false) {
  bool found =
      is_inside_array && type->is<NamedType>() && type->as<NamedType>().symbol == parameter;
  for_each_part(type, [&](Type* part) {
    found = found || is_array_element(part, parameter, is_inside_array || type->is<ArrayType>());
  });
  return found;
}

}  // namespace

void require_distinct(const std::vector<syntax::Identifier>& names, std::string_view what) {
  std::unordered_map<Name, Span> seen;
  for (const auto& [name, span] : names) {
    if (const auto [first, is_new] = seen.try_emplace(name, span); !is_new) {
      fail("duplicate-name", span, fmt::format("there is already a {} `{}`", what, name.text()),
           {{first->second, "the first is here"}});
    }
  }
}

std::vector<Symbol*> bind_type_parameters(Context& context, Scope& scope,
                                          const std::vector<syntax::TypeParameter>& written) {
  std::vector<Symbol*> symbols;
  Environment* types = nullptr;
  for (const auto& [name, is_size, liftedness] : written) {
    const SymbolKind kind = is_size ? SymbolKind::SizeParameter : SymbolKind::TypeParameter;
    for (const Symbol* earlier : symbols) {
      if (earlier->name == name.name && earlier->kind == kind) {
        require_distinct({{earlier->name, earlier->span}, name}, "parameter");
      }
    }
    Symbol* symbol = symbols.emplace_back(context.symbol(kind, name.name, name.span));
    symbol->liftedness = liftedness;
    if (is_size) {
      scope.bind(name.name, {symbol});
      continue;
    }
    if (types == nullptr) {
      types = context.make<Environment>();
      scope.open(*types);
    }
    const TypeDefinition* definition = context.copy(TypeDefinition{
        .type = context.named_type(symbol), .liftedness = liftedness, .span = name.span});
    types->types.set(name.name, definition);
    if (context.index != nullptr) {
      context.index->add_binder(name, Meaning(definition));
    }
  }
  return symbols;
}

Annotation* WrittenTypes::annotation(const syntax::Type& written) {
  auto* result = context_.make<Annotation>();
  std::unordered_map<Name, Span> parameters;
  const WrittenType resolved = type(written, {*result, result->anonymous, parameters});
  result->written = &written;
  result->type = resolved.type;
  result->uniqueness = resolved.uniqueness;
  result->liftedness = resolved.liftedness;
  return result;
}

WrittenTypes::WrittenType WrittenTypes::type(const syntax::Type& written, SizeSinks sinks) {
  switch (written.kind) {
    case syntax::TypeKind::Named: return named_type(written.as<syntax::NamedType>(), sinks);
    case syntax::TypeKind::Parenthesised:
      return type(*written.as<syntax::ParenthesisedType>().inner, sinks);
    case syntax::TypeKind::Array: return array_type(written.as<syntax::ArrayType>(), sinks);
    case syntax::TypeKind::Tuple:
      return record_type(
          numbered<syntax::RecordType::Field>(written.as<syntax::TupleType>().elements), sinks);
    case syntax::TypeKind::Record:
      require_distinct(names_of(written.as<syntax::RecordType>().fields), "field");
      return record_type(written.as<syntax::RecordType>().fields, sinks);
    case syntax::TypeKind::Sum: return sum_type(written.as<syntax::SumType>(), sinks);
    case syntax::TypeKind::Function:
      return function_type(written.as<syntax::FunctionType>(), sinks);
    case syntax::TypeKind::Existential:
      return existential_type(written.as<syntax::ExistentialType>(), sinks);
    case syntax::TypeKind::Unique: break;
  }
  WrittenType inner = type(*written.as<syntax::UniqueType>().inner, sinks);
  inner.uniqueness = Context::wholly_unique();
  return inner;
}

Size WrittenTypes::size(const syntax::Expression* written, Span span, SizeSinks sinks) {
  Expression* size = elaborate_size_(written);
  if (size != nullptr && !has_binding(*size)) {
    return sinks.annotation.sizes.emplace_back(size);
  }
  Symbol* anonymous = context_.invent_size(SymbolKind::UnknownSize, span, "this");
  sinks.anonymous.push_back(anonymous);
  if (size != nullptr) {
    context_.warn("size-with-binding", size->span,
                  "a size with binding in it cannot be tracked, and is left to inference");
    // A size that may mention a function type's parameter has no value until that function is
    // called, so it cannot be evaluated for a coercion.
    if (sinks.parameters.empty()) {
      sinks.annotation.untracked.push_back({size, anonymous});
    }
  }
  return context_.size_of(anonymous);
}

WrittenTypes::WrittenType WrittenTypes::named_type(const syntax::NamedType& written,
                                                   SizeSinks sinks) {
  const TypeDefinition& definition = scope_.type(written.name);
  const std::string_view name = written.name.back().name.text();
  if (written.arguments.size() != definition.parameters.size()) {
    fail("type-arguments", written.span,
         fmt::format("the type `{}` takes {}, but is given {}", name,
                     counted(definition.parameters.size(), "argument"), written.arguments.size()));
  }
  const auto is_size = [](const syntax::TypeArgument& argument) {
    return argument.type == nullptr;
  };
  // Note in the syntax tree what the abbreviation stands for. Lowering reads that to name the types
  // of entry points.
  if (written.name.size() == 1 && std::ranges::all_of(written.arguments, is_size)) {
    written.definition = definition.written;
  }
  // An asterisk counts only where it is written, not inside an abbreviation.
  WrittenType result{nullptr, nullptr, definition.liftedness};
  std::vector<TypeArgument> arguments;
  for (const syntax::TypeArgument& argument : written.arguments) {
    const Symbol& parameter = *definition.parameters[arguments.size()];
    const bool wants_size = parameter.kind == SymbolKind::SizeParameter;
    if (wants_size != (argument.type == nullptr)) {
      fail("type-arguments", argument.span,
           fmt::format(
               "the parameter `{}` of `{}` takes {}", parameter.name.text(), name,
               wants_size ? "a size in brackets" : "a type; put an array type in parentheses"));
    }
    if (wants_size) {
      arguments.push_back({nullptr, size(argument.size, argument.span, sinks)});
      continue;
    }
    const WrittenType given = type(*argument.type, sinks);
    if (given.liftedness > parameter.liftedness && is_array_element(definition.type, &parameter)) {
      fail("lifted-type", argument.span,
           fmt::format("`{}` puts this type in an array, but it {}", name,
                       meaning_of(given.liftedness)));
    }
    result.liftedness = std::max(result.liftedness, given.liftedness);
    arguments.push_back({given.type, nullptr});
  }
  Substitution substitution(context_);
  result.type = substitution.expand(definition, arguments);
  for (Symbol* hidden : substitution.hoisted) {
    hidden->span = written.span;
    hidden->origin = "an array inside this type";
    sinks.anonymous.push_back(hidden);
  }
  return result;
}

WrittenTypes::WrittenType WrittenTypes::array_type(const syntax::ArrayType& written,
                                                   SizeSinks sinks) {
  Size rows = size(written.size, written.span, sinks);
  const WrittenType element = type(*written.element, sinks);
  if (element.liftedness != Liftedness::Unlifted) {
    fail("lifted-type", written.element->span,
         fmt::format("an array cannot hold `{}`, which {}", written.element->span.text(),
                     meaning_of(element.liftedness)));
  }
  return {context_.array_type(rows, element.type)};
}

WrittenTypes::WrittenType WrittenTypes::record_type(
    const std::vector<syntax::RecordType::Field>& written, SizeSinks sinks) {
  WrittenType result{};
  std::vector<Field> fields;
  std::unordered_map<Name, const Uniqueness*> starred;
  for (const auto& [name, part] : written) {
    const WrittenType field = type(*part, sinks);
    fields.push_back({name.name, field.type});
    result.liftedness = std::max(result.liftedness, field.liftedness);
    if (field.uniqueness != nullptr) {
      starred[name.name] = field.uniqueness;
    }
  }
  sort_fields(fields);
  if (!starred.empty()) {
    std::vector<const Uniqueness*> parts;
    for (const Field& field : fields) {
      parts.push_back(starred[field.name]);
    }
    result.uniqueness = context_.uniqueness_of_parts(std::move(parts));
  }
  result.type = context_.record_type(std::move(fields));
  return result;
}

WrittenTypes::WrittenType WrittenTypes::sum_type(const syntax::SumType& written, SizeSinks sinks) {
  require_distinct(names_of(written.constructors), "constructor");
  if (written.constructors.size() > most_constructors) {
    fail("too-many-constructors", written.constructors[most_constructors].name.span,
         fmt::format("a sum type can have at most {} constructors", most_constructors));
  }
  WrittenType result{};
  std::vector<Variant> variants;
  for (const auto& [name, payload] : written.constructors) {
    variants.push_back({name.name, {}});
    for (const syntax::Type* part : payload) {
      const WrittenType carried = type(*part, sinks);
      variants.back().payload.push_back(carried.type);
      result.liftedness = std::max(result.liftedness, carried.liftedness);
      if (carried.uniqueness != nullptr) {
        result.uniqueness = Context::wholly_unique();
      }
    }
  }
  std::sort(variants.begin(), variants.end(),
            [](const Variant& left, const Variant& right) { return left.name < right.name; });
  result.type = context_.sum_type(std::move(variants));
  return result;
}

WrittenTypes::WrittenType WrittenTypes::function_type(const syntax::FunctionType& written,
                                                      SizeSinks sinks) {
  const auto& [name, span] = written.parameter_name;
  if (!name.empty()) {
    if (const auto [first, is_new] = sinks.parameters.try_emplace(name, span); !is_new) {
      require_distinct({{name, first->second}, {name, span}}, "parameter");
    }
  }
  // The caller chooses the anonymous sizes of a parameter, and the function those of its result.
  const WrittenType parameter =
      type(*written.parameter, {sinks.annotation, sinks.annotation.anonymous, sinks.parameters});
  FunctionType* function = context_.function_type(parameter.type, nullptr);
  function->consumes = parameter.uniqueness != nullptr;
  const Scope::Block block(scope_, written.span);
  if (!name.empty()) {
    function->name = context_.symbol(SymbolKind::Local, name, span);
    function->name->type = parameter.type;
    scope_.bind(name, {function->name});
  }
  const WrittenType result =
      type(*written.result, {sinks.annotation, function->existentials, sinks.parameters});
  sinks.parameters.erase(name);
  function->result = result.type;
  function->fresh = result.uniqueness;
  return {function, nullptr, Liftedness::Lifted};
}

WrittenTypes::WrittenType WrittenTypes::existential_type(const syntax::ExistentialType& written,
                                                         SizeSinks sinks) {
  require_distinct(written.sizes, "size");
  const Scope::Block block(scope_, written.span);
  std::vector<Symbol*> sizes;
  for (const auto& [name, span] : written.sizes) {
    sizes.push_back(context_.symbol(SymbolKind::UnknownSize, name, span));
    scope_.bind(name, {sizes.back()});
  }
  WrittenType inner = type(*written.inner, sinks);
  for (Symbol* size : sizes) {
    if (!is_witnessed(inner.type, size)) {
      fail("unused-existential", size->span,
           fmt::format("the existential size `{0}` is not the size of any array here, so its value "
                       "could never be found",
                       size->name.text()),
           {{{}, fmt::format("a component of type `[{}]()` would carry it", size->name.text())}});
    }
    sinks.anonymous.push_back(size);
  }
  inner.liftedness = std::max(inner.liftedness, Liftedness::SizeLifted);
  return inner;
}

}  // namespace raido::check
