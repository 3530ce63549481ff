// Builders for symbols, types and sizes, and the resolution of solved variables.

#include "check/tree/context.h"

#include <utility>

namespace raido::check {

Type* resolve(Type* type) {
  Type* end = type;
  for (auto* variable = end->try_as<TypeVariable>();
       variable != nullptr && variable->solution != nullptr && variable->existentials.empty();
       variable = end->try_as<TypeVariable>()) {
    end = variable->solution;
  }
  // Point each variable on the path straight at the end, so that the next lookup is short.
  while (type != end) {
    type = std::exchange(type->as<TypeVariable>().solution, end);
  }
  return end;
}

Size resolve(Size size) {
  while (const auto* variable = size->try_as<Variable>()) {
    const Symbol& symbol = *variable->symbol;
    if (symbol.kind != SymbolKind::SizeVariable || symbol.solution == nullptr) {
      break;
    }
    size = symbol.solution;
  }
  return size;
}

void fail(std::string_view name, Span span, std::string message,
          std::vector<Diagnostic::Note> notes) {
  throw CompileError(Diagnostic{name, span, std::move(message), std::move(notes)});
}

void sort_fields(std::vector<Field>& fields) {
  // Try the order of a tuple first. Sorting by length puts `10` after `9`.
  std::sort(fields.begin(), fields.end(), [](const Field& left, const Field& right) {
    return std::pair(left.name.text().size(), left.name) <
           std::pair(right.name.text().size(), right.name);
  });
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (fields[position].name != tuple_field(position)) {
      std::sort(fields.begin(), fields.end(),
                [](const Field& left, const Field& right) { return left.name < right.name; });
      return;
    }
  }
}

Context::Context(Arena& arena, const Context& earlier)
    : is_strict(earlier.is_strict),
      overloads(earlier.overloads),
      arena_(arena),
      clock_(earlier.clock_),
      operators_(earlier.operators_) {}

Symbol* Context::symbol(SymbolKind kind, Name name, Span span) {
  auto* result = make<Symbol>();
  result->kind = kind;
  result->name = name;
  result->span = span;
  result->id = result->level = tick();
  // This is right for sizes. Whatever binds any other value overwrites it.
  result->type = scalar_type(Scalar::I64);
  return result;
}

Symbol* Context::invent_size(SymbolKind kind, Span span, const char* origin) {
  Symbol* result = symbol(kind, Name(), span);
  result->origin = origin;
  return result;
}

Symbol* Context::intrinsic(Name name) {
  Symbol*& known = operators_[name];
  if (known == nullptr) {
    known = symbol(SymbolKind::Intrinsic, name, {});
    known->level = 0;
  }
  return known;
}

Size Context::size_of(Symbol* symbol, Span span) {
  auto* size = node<Variable>(span.file != nullptr ? span : symbol->span, scalar_type(Scalar::I64));
  size->symbol = symbol;
  return size;
}

Size Context::constant_size(std::int64_t value, Span span) {
  auto* size = node<Literal>(span, scalar_type(Scalar::I64));
  size->integer = value;
  return size;
}

Size Context::arithmetic(std::string_view operation, Size left, Size right, Span span) {
  Type* i64 = scalar_type(Scalar::I64);
  auto* function = node<Variable>(span, function_type(i64, function_type(i64, i64)));
  function->symbol = intrinsic(Name(operation));
  auto* size = node<Apply>(span, i64);
  size->function = function;
  size->arguments = {{left}, {right}};
  size->is_infix = true;
  return size;
}

TypeVariable* Context::type_variable(Span span, Constraint constraint) {
  auto* variable = make<TypeVariable>();
  variable->span = span;
  variable->level = tick();
  variable->constraint = constraint;
  return variable;
}

Type* Context::array_type(Size size, Type* element) {
  auto* type = make<ArrayType>();
  type->size = size;
  type->element = element;
  return type;
}

Type* Context::record_type(std::vector<Field> fields) {
  auto* type = make<RecordType>();
  type->is_plain = std::all_of(fields.begin(), fields.end(),
                               [](const Field& field) { return field.type->is_plain; });
  type->fields = std::move(fields);
  return type;
}

Type* Context::sum_type(std::vector<Variant> variants) {
  auto* type = make<SumType>();
  type->is_plain = true;
  for (const Variant& variant : variants) {
    for (const Type* part : variant.payload) {
      type->is_plain &= part->is_plain;
    }
  }
  type->variants = std::move(variants);
  return type;
}

FunctionType* Context::function_type(Type* parameter, Type* result) {
  auto* type = make<FunctionType>();
  type->parameter = parameter;
  type->result = result;
  return type;
}

Type* Context::named_type(Symbol* symbol, std::vector<TypeArgument> arguments) {
  auto* type = make<NamedType>();
  type->symbol = symbol;
  type->arguments = std::move(arguments);
  return type;
}

const Uniqueness* Context::uniqueness_of_parts(std::vector<const Uniqueness*> parts) {
  if (std::all_of(parts.begin(), parts.end(), [](auto* part) { return part == nullptr; })) {
    return nullptr;
  }
  if (std::all_of(parts.begin(), parts.end(), is_unique)) {
    return wholly_unique();
  }
  return copy(Uniqueness{false, std::move(parts)});
}

const Uniqueness* Context::wholly_unique() {
  static const Uniqueness whole{true, {}};
  return &whole;
}

void Context::warn(std::string_view name, Span span, std::string message,
                   std::vector<Diagnostic::Note> notes) {
  if (warnings.size() + 1 == most_diagnostics) {
    notes.emplace_back().message = "any further warnings are left out";
  }
  if (warnings.size() < most_diagnostics) {
    warnings.push_back({name, span, std::move(message), std::move(notes)});
  }
}

}  // namespace raido::check
