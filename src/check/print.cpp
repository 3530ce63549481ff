#include "check/print.h"

#include "check/size_expressions.h"

namespace raido::check {

std::string describe(ScalarSet scalars) {
  switch (scalars) {
    case signed_types: return "a signed integer";
    case integer_types: return "an integer";
    case float_types: return "a float";
    case number_types: return "a number";
    case integer_types | bool_type: return "an integer or a bool";
    default: return "a number or a bool";
  }
}

std::string describe_function(const Expression& function) {
  const bool has_name = function.is<Variable>() || function.is<Project>();
  const std::string_view text = function.span.text();
  return !has_name               ? "this function"
         : text.starts_with('`') ? std::string(text)
                                 : fmt::format("`{}`", text);
}

std::string describe_argument(const Apply& call, std::size_t position) {
  const std::string role = !call.is_infix  ? fmt::format("argument {}", position + 1)
                           : position == 0 ? "the left operand"
                                           : "the right operand";
  return role + " of " + describe_function(*call.function);
}

Span result_span(const Expression& expression) {
  const Expression* last = &expression;
  while (last->is<Let>() || last->is<LetFunction>()) {
    last = last->is<Let>() ? last->as<Let>().body : last->as<LetFunction>().body;
  }
  return last->span;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Printer::describe(Type* shown) {
  const auto* unknown = resolve(shown)->try_as<TypeVariable>();
  if (unknown != nullptr && unknown->constraint.scalars != 0) {
    return check::describe(unknown->constraint.scalars);
  }
  return "`" + type(shown) + "`";
}

std::string Printer::type(Type* shown) {
  if (--room_ < 0) {
    return "...";
  }
  shown = resolve(shown);
  switch (shown->kind) {
    case TypeKind::Scalar: return std::string(name_of(shown->as<ScalarType>().scalar));
    case TypeKind::Array: {
      const std::string rows = "[" + size(shown->as<ArrayType>().size) + "]";
      return rows + atom(shown->as<ArrayType>().element);
    }
    case TypeKind::Record: {
      const auto& record = shown->as<RecordType>();
      if (!record.is_tuple()) {
        return "{" + fields(record.fields) + "}";
      }
      std::string text;
      for (const Field& field : record.fields) {
        text += (text.empty() ? "" : ", ") + type(field.type);
      }
      return "(" + text + ")";
    }
    case TypeKind::Sum: return variants(shown->as<SumType>().variants);
    case TypeKind::Function: return function(shown->as<FunctionType>());
    case TypeKind::Named: {
      std::string text = symbol(*shown->as<NamedType>().symbol);
      for (const TypeArgument& argument : shown->as<NamedType>().arguments) {
        text += argument.type == nullptr                  ? " [" + size(argument.size) + "]"
                : resolve(argument.type)->is<ArrayType>() ? " (" + type(argument.type) + ")"
                                                          : " " + atom(argument.type);
      }
      return text;
    }
    case TypeKind::Variable: break;
  }
  return variable(shown->as<TypeVariable>());
}

std::string Printer::variable(const TypeVariable& unknown) {
  if (unknown.solution != nullptr) {
    return type(unknown.solution);
  }
  if (unknown.skeleton != nullptr) {
    return Printer(false).type(unknown.skeleton);
  }
  if (!unknown.fields.empty()) {
    return "{" + fields(unknown.fields) + ", ...}";
  }
  if (!unknown.variants.empty()) {
    return variants(unknown.variants) + " | ...";
  }
  const ScalarSet scalars = unknown.constraint.scalars;
  return scalars == 0                   ? "_"
         : scalars == float_types       ? "<float>"
         : (scalars & float_types) == 0 ? "<integer>"
                                        : "<number>";
}

std::string Printer::atom(Type* shown) {
  shown = resolve(shown);
  const bool is_compound =
      shown->is<SumType>() || shown->is<FunctionType>() ||
      (shown->is<NamedType>() && !shown->as<NamedType>().arguments.empty()) ||
      (shown->is<TypeVariable>() && !shown->as<TypeVariable>().variants.empty());
  return is_compound ? "(" + type(shown) + ")" : type(shown);
}

std::string Printer::fields(const std::vector<Field>& all) {
  std::string text;
  for (const Field& field : all) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name.text(), type(field.type));
  }
  return text;
}

std::string Printer::variants(const std::vector<Variant>& all) {
  std::string text;
  for (const Variant& variant : all) {
    text += (text.empty() ? "#" : " | #") + variant.name.str();
    for (Type* part : variant.payload) {
      text += resolve(part)->is<ArrayType>() ? " (" + type(part) + ")" : " " + atom(part);
    }
  }
  return text;
}

std::string Printer::function(const FunctionType& arrow) {
  std::string text = arrow.consumes ? "*" : "";
  text +=
      resolve(arrow.parameter)->is<FunctionType>() ? atom(arrow.parameter) : type(arrow.parameter);
  if (shows_sizes_ && arrow.name != nullptr && mentions(arrow.result, arrow.name)) {
    text = fmt::format("({}: {})", symbol(*arrow.name), text);
  }
  text += " -> ";
  if (shows_sizes_ && !arrow.existentials.empty()) {
    text += "?";
    for (const Symbol* existential : arrow.existentials) {
      text += "[" + symbol(*existential) + "]";
    }
    text += ".";
  }
  return text + (shows_sizes_ && is_unique(arrow.fresh) ? "*" : "") + type(arrow.result);
}

std::string Printer::symbol(const Symbol& shown) {
  std::vector<const Symbol*>& seen = shown.name.empty() ? nameless_ : named_;
  if (!contains(seen, &shown)) {
    seen.push_back(&shown);
  }
  if (!shown.name.empty()) {
    return shown.name.str();
  }
  return fmt::format("?{}", std::find(seen.begin(), seen.end(), &shown) - seen.begin() + 1);
}

std::string Printer::size(Size shown) {
  if (!shows_sizes_ || shown == nullptr) {
    return "";
  }
  shown = resolve(shown);
  if (const auto* name = shown->try_as<Variable>()) {
    return symbol(*name->symbol);
  }
  if (const auto* apply = shown->try_as<Apply>()) {
    return application(*apply);
  }
  if (const auto* project = shown->try_as<Project>()) {
    return operand(project->record) + "." + project->field.str();
  }
  if (shown->is<Literal>() && resolve(shown->type) == scalar_type(Scalar::I64)) {
    return std::to_string(shown->as<Literal>().integer);
  }
  return shown->is<Hole>() ? "" : std::string(shown->span.text());
}

std::string Printer::operand(Size shown) {
  return resolve(shown)->is<Apply>() ? "(" + size(shown) + ")" : size(shown);
}

std::string Printer::application(const Apply& apply) {
  std::vector<std::string> words;
  for (const Argument& argument : apply.arguments) {
    words.push_back(operand(argument.value));
  }
  const bool is_operator = apply.is_infix && words.size() == 2 &&
                           apply.function->span.text().find('`') == std::string_view::npos;
  words.insert(words.begin() + (is_operator ? 1 : 0), operand(apply.function));
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<Diagnostic::Note> Printer::notes() const {
  std::vector<Diagnostic::Note> result;
  for (std::size_t index = 0; index < nameless_.size(); ++index) {
    const Symbol& size = *nameless_[index];
    result.push_back({size.span, fmt::format("`?{}` is the size of {}", index + 1,
                                             size.origin != nullptr ? size.origin : "this")});
  }
  for (const Symbol* one : named_) {
    const auto is_namesake = [&](auto* other) { return other != one && other->name == one->name; };
    if (std::any_of(named_.begin(), named_.end(), is_namesake)) {
      result.push_back({one->span, fmt::format("one `{}` is bound here", one->name.text())});
    }
  }
  return result;
}

}  // namespace raido::check
