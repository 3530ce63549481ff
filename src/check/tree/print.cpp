// Writes types and sizes for messages. To show where two types differ, the printer puts control
// characters around the differing parts, and later turns those into a line of carets:
//
//     expected  (i32, [n]f32)
//       actual  (i32, [m]f32)
//                      ^

#include "check/tree/print.h"

#include "check/tree/size_expressions.h"
#include "support/temporarily.h"

namespace raido::check {
namespace {

constexpr char mark_start = '\x01';
constexpr char mark_end = '\x02';

std::string marked(const std::string& text) {
  return mark_start + text + mark_end;
}

/// Removes the marks from the text, and gives a line with carets where they were.
std::string take_carets(std::string& text) {
  std::string carets;
  bool is_marked = false;
  for (const char each : text) {
    if (each == mark_start || each == mark_end) {
      is_marked = each == mark_start;
    } else if ((each & 0xC0) != 0x80) {
      // The test above skips UTF-8 continuation bytes, which take no column.
      carets += is_marked ? '^' : ' ';
    }
  }
  std::erase_if(text, [](char each) { return each == mark_start || each == mark_end; });
  return carets;
}

std::string subscript(std::ptrdiff_t number) {
  std::string text;
  for (const char digit : std::to_string(number)) {
    // The subscript digits are U+2080 to U+2089.
    text += {'\xE2', '\x82', static_cast<char>(0x80 + (digit - '0'))};
  }
  return text;
}

/// Like `resolve`, but also follows a variable whose solution has existential sizes.
Type* known_form(Type* type) {
  const auto* variable = resolve(type)->try_as<TypeVariable>();
  return variable != nullptr && variable->solution != nullptr ? known_form(variable->solution)
                                                              : resolve(type);
}

/// Whether what is known of `variable` shows that it cannot be `type`.
bool rules_out(const TypeVariable& variable, const Type& type) {
  const ScalarSet scalars = variable.constraint.scalars;
  if (const auto* other = type.try_as<TypeVariable>()) {
    return scalars != 0 && other->constraint.scalars != 0 &&
           (scalars & other->constraint.scalars) == 0;
  }
  return (scalars != 0 &&
          !(type.is<ScalarType>() && contains(scalars, type.as<ScalarType>().scalar))) ||
         (!variable.fields.empty() && !type.is<RecordType>()) ||
         (!variable.variants.empty() && !type.is<SumType>());
}

/// Whether the outermost constructors of the types differ, whatever their parts are.
bool differ_on_top(const Type& left, const Type& right) {
  if (left.is<TypeVariable>() || right.is<TypeVariable>()) {
    return left.is<TypeVariable>() ? rules_out(left.as<TypeVariable>(), right)
                                   : rules_out(right.as<TypeVariable>(), left);
  }
  if (left.kind != right.kind) {
    return true;
  }
  switch (left.kind) {
    case TypeKind::Scalar: return left.as<ScalarType>().scalar != right.as<ScalarType>().scalar;
    case TypeKind::Named: return left.as<NamedType>().symbol != right.as<NamedType>().symbol;
    case TypeKind::Record:
      return !std::ranges::equal(left.as<RecordType>().fields, right.as<RecordType>().fields, {},
                                 &Field::name, &Field::name);
    case TypeKind::Sum:
      return !std::ranges::equal(left.as<SumType>().variants, right.as<SumType>().variants,
                                 [](const Variant& one, const Variant& other) {
                                   return one.name == other.name &&
                                          one.payload.size() == other.payload.size();
                                 });
    default: return false;
  }
}

}  // namespace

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
  shown = known_form(shown);
  Type* other = nullptr;
  if (!counterparts_.empty()) {
    other = known_form(counterparts_.back());
    counterparts_.pop_back();
  }
  const bool differs = other != nullptr && differ_on_top(*shown, *other);
  const Temporarily whole(counterpart_,
                          !differs && other && other->kind == shown->kind ? other : nullptr);
  std::vector<Type*> parts;
  if (counterpart_ != nullptr) {
    for_each_part(counterpart_, [&](Type* part) { parts.push_back(part); });
  }
  const Temporarily inside(counterparts_, std::vector(parts.rbegin(), parts.rend()));
  return differs ? marked(unmarked(shown)) : unmarked(shown);
}

std::string Printer::rows(const ArrayType& array) {
  const std::string text = size(array.size);
  const auto is_mentioned = [&](const std::string& part) {
    return text.find(part) != std::string::npos;
  };
  const bool differs = counterpart_ != nullptr &&
                       text != size(counterpart_->as<ArrayType>().size) &&
                       std::ranges::any_of(marked_sizes_, is_mentioned);
  return "[" + (text == "_" ? "" : differs ? marked(text) : text) + "]";
}

std::string Printer::abbreviation(Type* shown) const {
  const bool may_have_one = shown->is<RecordType>() || shown->is<SumType>();
  return abbreviation_ && may_have_one ? abbreviation_(shown) : "";
}

std::string Printer::unmarked(Type* shown) {
  if (std::string name = abbreviation(shown); !name.empty()) {
    return name;
  }
  switch (shown->kind) {
    case TypeKind::Scalar: return std::string(name_of(shown->as<ScalarType>().scalar));
    case TypeKind::Array: {
      const std::string outer = rows(shown->as<ArrayType>());
      return outer + atom(shown->as<ArrayType>().element);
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
      (shown->is<SumType>() && abbreviation(shown).empty()) || shown->is<FunctionType>() ||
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
  if (shows_sizes_ && numbers_sizes_ && !arrow.existentials.empty()) {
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
    if (shown.name.empty() && !numbers_sizes_) {
      return "_";
    }
    seen.push_back(&shown);
  }
  if (!shown.name.empty()) {
    return shown.name.str();
  }
  const auto number = std::find(seen.begin(), seen.end(), &shown) - seen.begin() + 1;
  return names_sizes_ ? "d" + subscript(number) : fmt::format("?{}", number);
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

std::vector<Diagnostic::Note> Printer::side_by_side(Type* expected, Type* actual,
                                                    std::vector<std::string> sizes) {
  marked_sizes_ = std::move(sizes);
  counterparts_ = {actual};
  std::string above = type(expected);
  counterparts_ = {expected};
  std::string below = type(actual);
  counterparts_.clear();
  const std::string above_carets = take_carets(above);
  const std::string below_carets = take_carets(below);
  std::string carets = below_carets.find('^') != std::string::npos ? below_carets : above_carets;
  const auto is_all_marked = [](const std::string& line) {
    return line.find(' ') == std::string::npos;
  };
  if (carets.find('^') == std::string::npos ||
      (is_all_marked(above_carets) && is_all_marked(below_carets))) {
    return {};
  }
  carets.erase(carets.rfind('^') + 1);
  // Pads the line whose first difference comes sooner, so that the two differences line up.
  const std::size_t first_above = std::min(above_carets.find('^'), above.size());
  const std::size_t first_below = std::min(below_carets.find('^'), below.size());
  if (first_above < above.size() && first_below < below.size()) {
    const std::size_t first = std::max(first_above, first_below);
    above.insert(0, first - first_above, ' ');
    below.insert(0, first - first_below, ' ');
    carets.insert(0, first - first_below, ' ');
  }
  return {{{}, fmt::format("expected  {}\n  actual  {}\n          {}", above, below, carets)}};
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
