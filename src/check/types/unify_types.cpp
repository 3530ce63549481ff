// Unifies unsized types, and settles the variables that are left at the end of a definition.

#include "check/types/unify_types.h"

#include "check/tree/advice.h"
#include "check/tree/print.h"
#include "check/tree/size_expressions.h"

namespace raido::check {
namespace {

/// The most parts that a type may have. Without a limit, a short program could double a type again
/// and again.
constexpr int largest_type = 250'000;

/// As `for_each_part`, and also the known fields and payloads of an open variable.
void for_each_known_part(Type* type, const std::function<void(Type*)>& visit) {
  for_each_part(type, visit);
  if (auto* variable = type->try_as<TypeVariable>()) {
    for (const Field& field : variable->fields) {
      visit(field.type);
    }
    for (const Variant& variant : variable->variants) {
      std::for_each(variant.payload.begin(), variant.payload.end(), visit);
    }
  }
}

template <class Item>
const Item* find_named(const std::vector<Item>& items, Name name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Item& item) { return item.name == name; });
  return found != items.end() ? &*found : nullptr;
}

/// The names that only one of the lists has, ready for a message.
template <class Item>
std::string unshared(const std::vector<Item>& left, const std::vector<Item>& right,
                     std::string_view prefix) {
  const auto same_name = [](const Item& one, const Item& other) { return one.name == other.name; };
  std::string names;
  if (std::equal(left.begin(), left.end(), right.begin(), right.end(), same_name)) {
    return names;
  }
  for (const auto& [some, others] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    for (const Item& item : *some) {
      if (find_named(*others, item.name) == nullptr) {
        names += fmt::format("{}`{}{}`", names.empty() ? "" : ", ", prefix, item.name.text());
      }
    }
  }
  return names;
}

bool is_structured(const TypeVariable& variable) {
  return !variable.fields.empty() || !variable.variants.empty();
}

/// Greater for a constraint that admits fewer lifted types.
std::pair<int, bool> strictness_of(const Constraint& constraint) {
  return {-static_cast<int>(constraint.limit), !constraint.is_only_copied};
}

/// Whether `copy` accepts this size-lifted type. The parameter of `copy` is not lifted, but
/// published libraries copy an abstract `type~`, as earlier versions of Futhark let them, and a
/// copy keeps every size. One with size parameters stays refused, since Futhark 0.27.1 is known to
/// refuse it.
bool may_be_copied(const NamedType& type) {
  const auto is_size = [](const TypeArgument& argument) { return argument.size != nullptr; };
  return type.symbol->kind == SymbolKind::AbstractType &&
         type.symbol->liftedness == Liftedness::SizeLifted &&
         std::ranges::none_of(type.arguments, is_size);
}

[[noreturn]] void fail_ambiguous(TypeVariable& variable) {
  const std::string known = Printer(false).type(&variable);
  const std::string problem = !variable.fields.empty()
                                  ? fmt::format("it is `{}`, but may have more fields", known)
                              : !variable.variants.empty()
                                  ? fmt::format("it is `{}`, but may have more constructors", known)
                                  : "it must have equality, which a type parameter does not";
  fail("ambiguous-type", variable.span, "this type is ambiguous: " + problem,
       {{{}, "add a type annotation to a parameter, the result or the expression"}});
}

}  // namespace

TypeVariable* TypeUnifier::fresh(Span span, Constraint constraint) {
  return variables_.emplace_back(context_.type_variable(span, constraint));
}

bool TypeUnifier::refuse(std::string_view name, std::string reason) {
  failure_ = name;
  reason_ = std::move(reason);
  return false;
}

bool TypeUnifier::differ() {
  return refuse("type-mismatch", "");
}

void TypeUnifier::report(Type* expected, Type* actual, Span span, std::string_view subject,
                         std::vector<Diagnostic::Note> advice) {
  Printer printer(false);
  std::string message =
      failure_ == "type-too-large" ? fmt::format("{} is too intricate: {}", subject, reason_)
      : failure_ != "type-mismatch"
          ? fmt::format("{} cannot be {}: {}", subject, printer.describe(actual), reason_)
          : fmt::format("{} should be {}, but it is {}", subject, printer.describe(expected),
                        printer.describe(actual));
  std::vector<Diagnostic::Note> notes;
  if (failure_ == "type-mismatch") {
    notes = printer.side_by_side(expected, actual);
    if (!reason_.empty()) {
      notes.push_back({{}, reason_});
    }
    // A note without a place is a specific hint from the caller, which makes general ones needless.
    if (std::ranges::all_of(advice, [](auto& note) { return note.span.file != nullptr; })) {
      std::ranges::copy(advice_on_types(expected, actual, span), std::back_inserter(advice));
    }
  }
  for (const auto& more : {printer.notes(), advice}) {
    notes.insert(notes.end(), more.begin(), more.end());
  }
  fail(failure_, span, std::move(message), std::move(notes));
}

void TypeUnifier::expect(Type* expected, Type* actual, Span span, std::string_view subject) {
  if (!unify(expected, actual)) {
    report(expected, actual, span, subject);
  }
}

void TypeUnifier::restrict(Type* type, Liftedness limit, const char* role, Span span) {
  if (!satisfies(type, {.limit = limit, .limit_reason = role})) {
    fail(failure_, span, fmt::format("this is {}, but {}", Printer(false).describe(type), reason_));
  }
}

bool TypeUnifier::unify(Type* expected, Type* actual) {
  expected = resolve(expected);
  actual = resolve(actual);
  if (expected == actual) {
    return true;
  }
  if (auto* variable = actual->try_as<TypeVariable>()) {
    return solve(*variable, expected);
  }
  if (auto* variable = expected->try_as<TypeVariable>()) {
    return solve(*variable, actual);
  }
  if (expected->kind != actual->kind) {
    return differ();
  }
  switch (expected->kind) {
    case TypeKind::Array:
      return unify(expected->as<ArrayType>().element, actual->as<ArrayType>().element);
    case TypeKind::Record:
      return unify_records(expected->as<RecordType>(), actual->as<RecordType>());
    case TypeKind::Sum: return unify_sums(expected->as<SumType>(), actual->as<SumType>());
    case TypeKind::Function:
      return unify(expected->as<FunctionType>().parameter, actual->as<FunctionType>().parameter) &&
             unify(expected->as<FunctionType>().result, actual->as<FunctionType>().result);
    case TypeKind::Named: {
      const auto& left = expected->as<NamedType>();
      const auto& right = actual->as<NamedType>();
      if (left.symbol != right.symbol) {
        return differ();
      }
      return std::equal(left.arguments.begin(), left.arguments.end(), right.arguments.begin(),
                        [&](const TypeArgument& one, const TypeArgument& other) {
                          return one.type == nullptr || unify(one.type, other.type);
                        });
    }
    default: return differ();
  }
}

bool TypeUnifier::unify_records(RecordType& expected, RecordType& actual) {
  if (const std::string names = unshared(expected.fields, actual.fields, ""); !names.empty()) {
    return expected.is_tuple() && actual.is_tuple()
               ? differ()
               : refuse("type-mismatch", "only one of them has the fields " + names);
  }
  return std::equal(
      expected.fields.begin(), expected.fields.end(), actual.fields.begin(),
      [&](const Field& one, const Field& other) { return unify(one.type, other.type); });
}

bool TypeUnifier::unify_sums(SumType& expected, SumType& actual) {
  if (const std::string names = unshared(expected.variants, actual.variants, "#"); !names.empty()) {
    return refuse("type-mismatch", "only one of them has the constructors " + names);
  }
  return std::equal(
      expected.variants.begin(), expected.variants.end(), actual.variants.begin(),
      [&](const Variant& one, const Variant& other) { return unify_payloads(one, other); });
}

bool TypeUnifier::unify_payloads(const Variant& expected, const Variant& actual) {
  if (expected.payload.size() != actual.payload.size()) {
    return refuse(
        "type-mismatch",
        fmt::format("`#{}` carries {} in one place and {} in the other", expected.name.text(),
                    counted(expected.payload.size(), "value"), actual.payload.size()));
  }
  return std::equal(expected.payload.begin(), expected.payload.end(), actual.payload.begin(),
                    [&](Type* one, Type* other) { return unify(one, other); });
}

bool TypeUnifier::solve(TypeVariable& variable, Type* type) {
  parts_seen_ = 0;
  if (!may_mention(variable, type)) {
    return false;
  }
  if (auto* other = type->try_as<TypeVariable>()) {
    return merge(variable, *other);
  }
  const ScalarSet scalars = variable.constraint.scalars;
  const auto* scalar = type->try_as<ScalarType>();
  if (scalars != 0 && (scalar == nullptr || !contains(scalars, scalar->scalar))) {
    return differ();
  }
  if (!has_parts_of(variable, type) || !satisfies(type, variable.constraint)) {
    return false;
  }
  variable.solution = type;
  return true;
}

bool TypeUnifier::has_parts_of(TypeVariable& variable, Type* type) {
  for (const Field& field : variable.fields) {
    if (!type->is<RecordType>()) {
      return differ();
    }
    const Field* actual = find_named(type->as<RecordType>().fields, field.name);
    if (actual == nullptr) {
      return refuse("type-mismatch", fmt::format("the field `{}` is missing", field.name.text()));
    }
    if (!unify(field.type, actual->type)) {
      return false;
    }
  }
  for (const Variant& variant : variable.variants) {
    if (!type->is<SumType>()) {
      return differ();
    }
    const Variant* actual = find_named(type->as<SumType>().variants, variant.name);
    if (actual == nullptr) {
      return refuse("type-mismatch",
                    fmt::format("the constructor `#{}` is missing", variant.name.text()));
    }
    if (!unify_payloads(*actual, variant)) {
      return false;
    }
  }
  return true;
}

bool TypeUnifier::merge(TypeVariable& variable, TypeVariable& survivor) {
  const ScalarSet left = variable.constraint.scalars;
  const ScalarSet right = survivor.constraint.scalars;
  // The merged variable may be a scalar, a record or a sum, but not two of those.
  const int kinds = int{(left | right) != 0} +
                    int{!variable.fields.empty() || !survivor.fields.empty()} +
                    int{!variable.variants.empty() || !survivor.variants.empty()};
  if (kinds > 1 || (left != 0 && right != 0 && (left & right) == 0)) {
    return differ();
  }
  if (is_structured(variable) && !may_mention(survivor, &variable)) {
    return false;
  }
  if (!is_structured(survivor) && is_structured(variable)) {
    survivor.span = variable.span;
  }
  survivor.constraint.scalars = left != 0 && right != 0 ? left & right : left | right;
  for (const Field& field : variable.fields) {
    const Field* shared = find_named(survivor.fields, field.name);
    if (shared == nullptr) {
      survivor.fields.push_back(field);
    } else if (!unify(shared->type, field.type)) {
      return false;
    }
  }
  for (const Variant& variant : variable.variants) {
    const Variant* shared = find_named(survivor.variants, variant.name);
    if (shared == nullptr) {
      survivor.variants.push_back(variant);
    } else if (!unify_payloads(*shared, variant)) {
      return false;
    }
  }
  variable.solution = &survivor;
  return satisfies(&survivor, variable.constraint);
}

bool TypeUnifier::may_mention(TypeVariable& variable, Type* type) {
  type = resolve(type);
  if (type->is_plain) {
    return true;
  }
  if (++parts_seen_ > largest_type) {
    return refuse("type-too-large", fmt::format("a type can have at most {} parts", largest_type));
  }
  if (type == &variable) {
    return refuse("infinite-type", "it would have to contain itself");
  }
  if (auto* other = type->try_as<TypeVariable>()) {
    other->level = std::min(other->level, variable.level);
  }
  if (const auto* named = type->try_as<NamedType>();
      named && named->symbol->level > variable.level) {
    return refuse("scope-violation",
                  fmt::format("the type parameter `{}` would be used outside of its function",
                              named->symbol->name.text()));
  }
  bool allowed = true;
  for_each_known_part(type, [&](Type* part) { allowed = allowed && may_mention(variable, part); });
  return allowed;
}

bool TypeUnifier::satisfies(Type* type, const Constraint& constraint) {
  type = resolve(type);
  if (type->is_plain || (constraint.limit == Liftedness::Lifted && !constraint.needs_equality)) {
    return true;
  }
  if (auto* variable = type->try_as<TypeVariable>()) {
    variable->constraint.needs_equality |= constraint.needs_equality;
    if (strictness_of(constraint) > strictness_of(variable->constraint)) {
      variable->constraint.limit = constraint.limit;
      variable->constraint.limit_reason = constraint.limit_reason;
      variable->constraint.is_only_copied = constraint.is_only_copied;
    }
    return true;
  }
  if (const auto* named = type->try_as<NamedType>(); named || type->is<FunctionType>()) {
    const std::string what =
        named == nullptr ? "a function" : fmt::format("`{}`", named->symbol->name.text());
    if (constraint.needs_equality) {
      return refuse("no-equality", fmt::format("{} cannot be compared for equality", what));
    }
    if (named == nullptr) {
      return refuse("lifted-type",
                    fmt::format("{} cannot hold a function", constraint.limit_reason));
    }
    const bool is_excused = constraint.is_only_copied && may_be_copied(*named);
    if (named->symbol->liftedness > constraint.limit && !is_excused) {
      const bool is_lifted = named->symbol->liftedness == Liftedness::Lifted;
      return refuse("lifted-type",
                    fmt::format("{} cannot hold {}, which may hide {}", constraint.limit_reason,
                                what, is_lifted ? "a function" : "a size"));
    }
  }
  bool allowed = true;
  for_each_part(type, [&](Type* part) { allowed = allowed && satisfies(part, constraint); });
  return allowed;
}

void TypeUnifier::generalise(Type* type, std::vector<Symbol*>& parameters) {
  type = resolve(type);
  auto* variable = type->try_as<TypeVariable>();
  if (variable == nullptr) {
    if (!type->is_plain) {
      for_each_part(type, [&](Type* part) { generalise(part, parameters); });
    }
    return;
  }
  const std::size_t count = parameters.size();
  const std::string name =
      std::string(1, static_cast<char>('a' + count % 26)) + std::string(count / 26, '\'');
  Symbol* parameter = context_.symbol(SymbolKind::TypeParameter, Name(name), variable->span);
  parameter->liftedness = variable->constraint.limit;
  parameters.push_back(parameter);
  variable->solution = context_.named_type(parameter);
}

std::vector<Symbol*> TypeUnifier::settle(Type* generalised) {
  for (TypeVariable* variable : variables_) {
    const Constraint& constraint = variable->constraint;
    if (variable->solution == nullptr && is_structured(*variable)) {
      fail_ambiguous(*variable);
    }
    if (variable->solution == nullptr && constraint.needs_equality && constraint.scalars == 0) {
      fail_ambiguous(*variable);
    }
  }
  for (TypeVariable* variable : variables_) {
    auto* open = resolve(variable)->try_as<TypeVariable>();
    if (open != nullptr && open->constraint.scalars != 0) {
      const bool is_i32 = contains(open->constraint.scalars, Scalar::I32);
      open->solution = scalar_type(is_i32 ? Scalar::I32 : Scalar::F64);
      if (variable->is_parameter) {
        context_.warn("defaulted-type", variable->span,
                      fmt::format("the type of this parameter is ambiguous, and is taken to be {}",
                                  Printer().describe(open)));
      }
    }
  }
  std::vector<Symbol*> parameters;
  if (generalised != nullptr) {
    generalise(generalised, parameters);
  }
  for (TypeVariable* variable : variables_) {
    if (variable->solution == nullptr) {
      variable->solution = context_.record_type({});
    }
  }
  return parameters;
}

}  // namespace raido::check
