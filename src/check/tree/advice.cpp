// Recognises the slips behind type errors from the shape of the call and the types in it.

#include "check/tree/advice.h"

#include <map>

#include "check/tree/print.h"

namespace raido::check {
namespace {

using Notes = std::vector<Diagnostic::Note>;

Notes say(std::string message, std::vector<Edit> fixes = {}) {
  return {{{}, std::move(message), std::move(fixes)}};
}

/// The text of an expression, in parentheses if an argument would need them.
std::string as_argument(Span span) {
  const std::string_view text = span.text();
  const bool is_atom = text.find_first_of(" \t\n+-*/%=!<>|&^`:") == std::string_view::npos;
  return is_atom ? std::string(text) : fmt::format("({})", text);
}

/// The result is in parentheses, since the span may be an argument.
Edit conversion(Span span, Scalar from, Scalar to) {
  return {span, fmt::format("({}.{} {})", name_of(to), name_of(from), as_argument(span))};
}

/// The source text of an expression, in parentheses if an argument would need them. Gives
/// `otherwise` if the text is too long to quote.
std::string quote(const Expression& expression, std::string_view otherwise) {
  const std::string_view text = expression.span.text();
  return text.size() > 30 || text.find('\n') != std::string_view::npos ? std::string(otherwise)
         : text.find_first_of(" -") != std::string_view::npos          ? fmt::format("({})", text)
                                                                       : std::string(text);
}

std::size_t arity(Type* type) {
  const auto* arrow = resolve(type)->try_as<FunctionType>();
  return arrow != nullptr ? 1 + arity(arrow->result) : 0;
}

bool is_array(const Expression& expression) {
  return resolve(expression.type)->is<ArrayType>();
}

bool is_scalar(Type* type) {
  const auto* open = resolve(type)->try_as<TypeVariable>();
  return resolve(type)->is<ScalarType>() || (open != nullptr && open->constraint.scalars != 0);
}

bool is_known_float(const Expression& expression) {
  const auto* scalar = resolve(expression.type)->try_as<ScalarType>();
  return scalar != nullptr && is_float(scalar->scalar);
}

/// Whether it is a float of a width that is not yet known, as a literal is.
bool is_open_float(const Expression& expression) {
  const auto* open = resolve(expression.type)->try_as<TypeVariable>();
  return open != nullptr && open->constraint.scalars == float_types;
}

/// Hints for a built-in operator whose operands do not fit it.
Notes advice_on_operands(const Apply& call, const Expression& left, const Expression& right) {
  const std::string_view name = call.function->as<Variable>().symbol->name.text();
  if (name == "-" && arity(left.type) > 0) {
    return say(std::string(negation_advice));
  }
  if (name == "^" && is_known_float(left)) {
    return say("`^` is exclusive or; a power is written `**`", {{call.function->span, "**"}});
  }
  if (is_array(left) || is_array(right)) {
    const std::string first = quote(left, is_array(left) ? "xs" : "x");
    const std::string second = quote(right, is_array(right) ? "ys" : "y");
    const auto mapped = [&](const std::string& one, const std::string& other) {
      if (!is_array(left)) {
        return fmt::format("map ({} {}) {}", one, name, other);
      }
      if (is_array(right)) {
        return fmt::format("map2 ({}) {} {}", name, one, other);
      }
      // `(- y)` would be a negation.
      return name == "-" ? fmt::format("map (\\x -> x - {}) {}", other, one)
                         : fmt::format("map ({} {}) {}", name, other, one);
    };
    std::vector<Edit> fixes;
    const bool hides_x =
        name == "-" && !is_array(right) && right.span.text().find('x') != std::string_view::npos;
    const bool is_section = left.span == call.span;
    if (!hides_x && !is_section) {
      fixes = {{call.span, mapped(as_argument(left.span), as_argument(right.span))}};
    }
    return say(fmt::format("operators work on single values; for arrays, write `{}`",
                           mapped(first, second)),
               std::move(fixes));
  }
  const auto* first = resolve(left.type)->try_as<ScalarType>();
  const auto* second = resolve(right.type)->try_as<ScalarType>();
  if (const auto* known = first != nullptr ? first : second;
      known != nullptr && is_integer(known->scalar) &&
      (is_open_float(left) || is_open_float(right))) {
    const Expression& integer = first != nullptr ? left : right;
    return say(fmt::format("nothing is converted implicitly; write `f32.{0} {1}` or `f64.{0} {1}`",
                           name_of(known->scalar), quote(integer, "x")),
               {conversion(integer.span, known->scalar, Scalar::F32),
                conversion(integer.span, known->scalar, Scalar::F64)});
  }
  if (first == nullptr || second == nullptr || first == second) {
    return {};
  }
  // Suggest the conversion that loses least: to a float, and otherwise to the wider type.
  const auto rank = [](Scalar scalar) { return std::pair(is_float(scalar), size_in_bits(scalar)); };
  const bool converts_left = rank(first->scalar) < rank(second->scalar);
  const Scalar from = (converts_left ? first : second)->scalar;
  const Scalar to = (converts_left ? second : first)->scalar;
  const Expression& operand = converts_left ? left : right;
  return say(fmt::format("nothing is converted implicitly; write `{}.{} {}`", name_of(to),
                         name_of(from), quote(operand, "x")),
             {conversion(operand.span, from, to)});
}

/// Whether a parameter after the first of `arrow` is an array.
bool takes_array_later(const FunctionType& arrow) {
  const auto* next = resolve(arrow.result)->try_as<FunctionType>();
  return next != nullptr && (resolve(next->parameter)->is<ArrayType>() || takes_array_later(*next));
}

}  // namespace

bool is_built_in(const Expression& function, std::string_view name) {
  const auto* variable = function.try_as<Variable>();
  return variable != nullptr && variable->symbol->kind == SymbolKind::Intrinsic &&
         (name.empty() || variable->symbol->name == name);
}

Diagnostic::Note advice_on_spaced_index(const Expression& literal) {
  const Span span = literal.span;
  const std::string_view before = span.file->text().substr(0, span.begin);
  const auto space = static_cast<std::uint32_t>(before.find_last_not_of(" \t") + 1);
  Diagnostic::Note note{span, "to index, remove the space before `[`"};
  if (space < span.begin && span.text().starts_with('[')) {
    note.fixes = {{{span.file, space, span.begin + 1}, "["}};
  }
  return note;
}

Notes advice_on_types(Type* expected, Type* actual, Span span) {
  const auto* wanted = resolve(expected)->try_as<ScalarType>();
  const auto* given = resolve(actual)->try_as<ScalarType>();
  if (wanted != nullptr && given != nullptr) {
    return say(fmt::format("nothing is converted implicitly; `{}.{}` converts this value",
                           name_of(wanted->scalar), name_of(given->scalar)),
               {conversion(span, given->scalar, wanted->scalar)});
  }
  if (arity(actual) > arity(expected)) {
    const std::size_t missing = arity(actual) - arity(expected);
    return say(fmt::format("this is a function, so it may be missing {}",
                           missing == 1 ? "an argument" : counted(missing, "argument")));
  }
  return {};
}

Notes advice_on_argument(const Apply& call, const FunctionType& arrow,
                         std::span<Expression* const> arguments) {
  if (call.is_infix && is_built_in(*call.function) && arguments.size() == 2) {
    return advice_on_operands(call, *arguments[0], *arguments[1]);
  }
  const std::size_t position = call.arguments.size();
  const Expression& argument = *arguments[position];
  const std::size_t takes = position + 1 + arity(arrow.result);
  const std::string function = describe_function(*call.function);
  if (is_array(argument) && position + 1 < arguments.size() &&
      arguments[position + 1]->is<Array>()) {
    return {advice_on_spaced_index(*arguments[position + 1])};
  }
  if (argument.is<Record>() && argument.span.text().starts_with('(') && arguments.size() < takes) {
    return say(fmt::format("{} takes {}, with spaces between them and not as a tuple", function,
                           counted(takes, "argument")));
  }
  if (is_array(argument) && arguments.size() < takes && takes_array_later(arrow)) {
    return say(fmt::format("{} takes {}, so an argument may be missing before this one", function,
                           counted(takes, "argument")));
  }
  if (is_array(argument) && is_scalar(arrow.parameter) && takes == 1) {
    return say(fmt::format("to apply it to each element, write `map {} {}`",
                           quote(*call.function, "f"), quote(argument, "xs")),
               {{call.function->span, "map " + as_argument(call.function->span)}});
  }
  return {};
}

std::string_view native_name(Name name) {
  static const std::map<std::string_view, std::string_view> names = {
      {"len", "length"},   {"size", "length"},  {"range", "iota"}, {"arange", "iota"},
      {"fold", "foldl"},   {"zipWith", "map2"}, {"fst", "(.0)"},   {"snd", "(.1)"},
      {"int", "i32"},      {"long", "i64"},     {"float", "f32"},  {"double", "f64"},
      {"boolean", "bool"}, {"char", "u8"},      {"string", "[]u8"}};
  const auto found = names.find(name.text());
  return found != names.end() ? found->second : "";
}

}  // namespace raido::check
