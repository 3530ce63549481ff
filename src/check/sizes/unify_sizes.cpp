// Unifies and joins sized types, and keeps each size inside the scope of the names that it
// mentions.

#include "check/sizes/unify_sizes.h"

#include <span>

#include "check/tree/print.h"
#include "check/tree/substitution.h"

namespace raido::check {
namespace {

bool has_sizes(Type* type) {
  type = resolve(type);
  if (type->is_plain) {
    return false;
  }
  bool found = type->is<ArrayType>() || type->is<FunctionType>();
  if (const auto* named = type->try_as<NamedType>()) {
    found = !named->arguments.empty();
  }
  for_each_part(type, [&](Type* part) { found = found || has_sizes(part); });
  return found;
}

TypeVariable* open_variable(Type* type) {
  auto* variable = type->try_as<TypeVariable>();
  return variable != nullptr && variable->solution == nullptr ? variable : nullptr;
}

std::vector<Type*> parts_of(Type* type) {
  std::vector<Type*> parts;
  for_each_part(type, [&](Type* part) { parts.push_back(part); });
  return parts;
}

/// The sizes of the outermost constructor.
std::vector<Size> sizes_of(Type* type) {
  std::vector<Size> sizes;
  if (const auto* array = type->try_as<ArrayType>()) {
    sizes.push_back(array->size);
  } else if (const auto* named = type->try_as<NamedType>()) {
    for (const TypeArgument& argument : named->arguments) {
      if (argument.size != nullptr) {
        sizes.push_back(argument.size);
      }
    }
  }
  return sizes;
}

/// Builds a type with the outermost constructor of `type`, taking its sizes and parts in order from
/// the two callbacks.
Type* rebuild(Context& context, Type* type, const std::function<Size()>& next_size,
              const std::function<Type*()>& next_part) {
  if (type->is<ArrayType>()) {
    Size size = next_size();
    return context.array_type(size, next_part());
  }
  if (type->is<FunctionType>()) {
    Type* parameter = next_part();
    return context.function_type(parameter, next_part());
  }
  if (const auto* record = type->try_as<RecordType>()) {
    std::vector<Field> fields = record->fields;
    for (Field& field : fields) {
      field.type = next_part();
    }
    return context.record_type(std::move(fields));
  }
  if (const auto* sum = type->try_as<SumType>()) {
    std::vector<Variant> variants = sum->variants;
    for (Variant& variant : variants) {
      std::generate(variant.payload.begin(), variant.payload.end(), next_part);
    }
    return context.sum_type(std::move(variants));
  }
  std::vector<TypeArgument> arguments = type->as<NamedType>().arguments;
  for (TypeArgument& argument : arguments) {
    argument = argument.type != nullptr ? TypeArgument{next_part(), nullptr}
                                        : TypeArgument{nullptr, next_size()};
  }
  return context.named_type(type->as<NamedType>().symbol, std::move(arguments));
}

bool same_constructor(Type* left, Type* right) {
  if (left->kind != right->kind || left->is<ScalarType>()) {
    return false;
  }
  if (const auto* record = left->try_as<RecordType>()) {
    const std::vector<Field>& others = right->as<RecordType>().fields;
    return std::equal(record->fields.begin(), record->fields.end(), others.begin(), others.end(),
                      [](const Field& one, const Field& other) { return one.name == other.name; });
  }
  if (const auto* sum = left->try_as<SumType>()) {
    const std::vector<Variant>& others = right->as<SumType>().variants;
    return std::equal(sum->variants.begin(), sum->variants.end(), others.begin(), others.end(),
                      [](const Variant& one, const Variant& other) {
                        return one.name == other.name && one.payload.size() == other.payload.size();
                      });
  }
  return !left->is<NamedType>() || left->as<NamedType>().symbol == right->as<NamedType>().symbol;
}

/// Keeps the open variables in `type` from mentioning anything newer than `level`.
void lower_levels(Type* type, std::uint32_t level) {
  type = resolve(type);
  if (TypeVariable* variable = open_variable(type)) {
    variable->level = std::min(variable->level, level);
  } else if (!type->is_plain) {
    for_each_part(type, [&](Type* part) { lower_levels(part, level); });
  }
}

}  // namespace

bool is_fresh_enough(Type* type, const Uniqueness* required, const Uniqueness* given) {
  type = resolve(type);
  if (required == nullptr || is_unique(given) || type->is_plain) {
    return true;
  }
  const auto* record = type->try_as<RecordType>();
  for (std::size_t field = 0; record != nullptr && field < record->fields.size(); ++field) {
    if (!is_fresh_enough(record->fields[field].type, part_of(required, field),
                         part_of(given, field))) {
      return false;
    }
  }
  return record != nullptr;
}

Size SizeUnifier::fresh_size(Span span, const char* origin) {
  return context_.size_of(context_.invent_size(SymbolKind::SizeVariable, span, origin));
}

Size SizeUnifier::placeholder(Span span) {
  Size size = fresh_size(span, "an array here");
  placeholders_.insert(symbol_of(size));
  return size;
}

Type* SizeUnifier::fresh_type(Type* skeleton, Span span, Liftedness limit, bool is_parameter) {
  skeleton = resolve(skeleton);
  if (!has_sizes(skeleton)) {
    return skeleton->is_plain ? skeleton : Substitution(context_).apply(skeleton);
  }
  TypeVariable* variable = context_.type_variable(span, {.limit = limit});
  variable->skeleton = skeleton;
  variable->is_parameter = is_parameter;
  return variable;
}

Type* SizeUnifier::expose(Type* type) {
  type = resolve(type);
  auto* variable = type->try_as<TypeVariable>();
  if (variable == nullptr) {
    return type;
  }
  if (variable->solution == nullptr) {
    const std::vector<Type*> parts = parts_of(variable->skeleton);
    auto next = parts.begin();
    const auto next_size = [&] {
      Size size = fresh_size(variable->span, "an array here");
      symbol_of(size)->level = variable->level;
      return size;
    };
    const auto next_part = [&] {
      // A function that is passed in may have an existential result, unless a use rules that out.
      const bool is_result =
          variable->is_parameter && variable->skeleton->is<FunctionType>() && next != parts.begin();
      const Liftedness limit = is_result ? Liftedness::Lifted : Liftedness::Unlifted;
      Type* part = fresh_type(*next++, variable->span, limit, variable->is_parameter);
      lower_levels(part, variable->level);
      return part;
    };
    variable->solution = rebuild(context_, variable->skeleton, next_size, next_part);
  }
  return expose(variable->solution);
}

void SizeUnifier::expose_all(Type* type, const std::function<bool(const TypeVariable&)>& wanted) {
  type = resolve(type);
  if (const TypeVariable* variable = open_variable(type); variable && wanted(*variable)) {
    type = expose(type);
  }
  if (!type->is_plain) {
    for_each_part(type, [&](Type* part) { expose_all(part, wanted); });
  }
}

bool SizeUnifier::refuse(std::string_view name, std::string reason) {
  failure_ = name;
  reason_ = std::move(reason);
  difference_ = {};
  escapee_ = nullptr;
  return false;
}

bool SizeUnifier::refuse(Size expected, Size actual) {
  refuse("size-mismatch", "");
  difference_ = {essence_of(expected), essence_of(actual)};
  return false;
}

std::string SizeUnifier::reason(Printer& printer) {
  if (difference_.first != nullptr) {
    return describe_difference(context_, printer, difference_.first, difference_.second);
  }
  return escapee_ == nullptr ? reason_ : "";
}

void SizeUnifier::report(const Demand& demand) {
  Printer printer;
  std::vector<std::string> sizes;
  Diagnostic::Note cause{{}, reason(printer)};
  if (difference_.first != nullptr) {
    sizes = {printer.size(difference_.first), printer.size(difference_.second)};
  } else if (escapee_ != nullptr) {
    sizes = {printer.symbol(*escapee_)};
    cause = {escapee_->span, fmt::format("`{}` {}", sizes[0], reason_)};
  }
  printer.number_no_more_sizes();
  const std::string wanted = printer.describe(demand.expected);
  const std::string found = printer.describe(demand.actual);
  std::vector<Diagnostic::Note> notes = printer.side_by_side(demand.expected, demand.actual, sizes);
  if (!cause.message.empty()) {
    notes.push_back(cause);
  }
  for (const auto& more : {printer.notes(), demand.advice}) {
    notes.insert(notes.end(), more.begin(), more.end());
  }
  fail(failure_, demand.span,
       fmt::format("{} should be {}, but it is {}", demand.subject(), wanted, found), notes);
}

void SizeUnifier::expect(const Demand& demand) {
  const std::size_t earlier = postponed_.size();
  bound_.clear();
  const bool agree = unify_types(demand.expected, demand.actual, false);
  for (Postponed& comparison : std::span(postponed_).subspan(earlier)) {
    comparison.demand = demand;
  }
  if (!agree) {
    report(demand);
  }
}

void SizeUnifier::expect(Type* expected, Type* actual, Span span, const char* subject) {
  expect({expected, actual, span, [subject] { return subject; }});
}

void SizeUnifier::check_postponed(bool is_final) {
  for (const auto& [expected, actual, demand] : postponed_) {
    if ((is_final || (!is_open(expected) && !is_open(actual))) && !same(expected, actual)) {
      refuse(expected, actual);
      report(demand);
    }
  }
}

bool SizeUnifier::unify(Type* expected, Type* actual, bool may_postpone) {
  const std::size_t earlier = postponed_.size();
  bound_.clear();
  bool agree = unify_types(expected, actual, false);
  for (; postponed_.size() > earlier; postponed_.pop_back()) {
    const Postponed& comparison = postponed_.back();
    if (!may_postpone || !same(comparison.expected, comparison.actual)) {
      agree = refuse(comparison.expected, comparison.actual);
    }
  }
  return agree;
}

bool SizeUnifier::postpone(Size expected, Size actual) {
  if (rule_ != SizeRule::Arithmetic || failure_ != "size-mismatch" ||
      (!is_open(expected) && !is_open(actual))) {
    return false;
  }
  postponed_.push_back({expected, actual});
  return true;
}

Type* SizeUnifier::cancel(Type* type, const SymbolPredicate& unwanted) {
  return rule_ == SizeRule::Arithmetic ? check::cancel(context_, type, unwanted) : type;
}

bool SizeUnifier::unify_types(Type* expected, Type* actual, bool is_flipped) {
  expected = resolve(expected);
  actual = resolve(actual);
  if (expected == actual) {
    return true;
  }
  if (auto* variable = expected->try_as<TypeVariable>(); variable && variable->solution) {
    return unify_types(open_existentials(variable->solution, variable->existentials, !is_flipped),
                       actual, is_flipped);
  }
  if (auto* variable = actual->try_as<TypeVariable>(); variable && variable->solution) {
    return unify_types(expected,
                       open_existentials(variable->solution, variable->existentials, is_flipped),
                       is_flipped);
  }
  if (TypeVariable* variable = open_variable(expected)) {
    return solve(*variable, actual);
  }
  if (TypeVariable* variable = open_variable(actual)) {
    return solve(*variable, expected);
  }
  if (!same_constructor(expected, actual)) {
    return refuse("type-mismatch", "");
  }
  return expected->is<FunctionType>()
             ? unify_functions(expected->as<FunctionType>(), actual->as<FunctionType>(), is_flipped)
             : unify_parts(expected, actual, is_flipped);
}

bool SizeUnifier::unify_parts(Type* expected, Type* actual, bool is_flipped) {
  const std::vector<Size> sizes = sizes_of(expected);
  const std::vector<Type*> parts = parts_of(expected);
  return std::equal(
             sizes.begin(), sizes.end(), sizes_of(actual).begin(),
             [&](Size one, Size other) { return unify(one, other) || postpone(one, other); }) &&
         std::equal(parts.begin(), parts.end(), parts_of(actual).begin(),
                    [&](Type* one, Type* other) { return unify_types(one, other, is_flipped); });
}

Type* SizeUnifier::open_existentials(Type* type, const std::vector<Symbol*>& sizes,
                                     bool is_chosen_freely) {
  if (!is_chosen_freely || sizes.empty()) {
    bound_.insert(bound_.end(), sizes.begin(), sizes.end());
    return type;
  }
  Substitution substitution(context_);
  for (const Symbol* size : sizes) {
    Size any = placeholder(size->span);
    substitution.bind(size, any);
    // A lifted type variable that meets it must accept any size too.
    bound_.push_back(symbol_of(any));
  }
  return substitution.apply(type);
}

bool SizeUnifier::unify_functions(const FunctionType& expected, const FunctionType& actual,
                                  bool is_flipped) {
  const FunctionType& wanted = is_flipped ? actual : expected;
  const FunctionType& given = is_flipped ? expected : actual;
  if (given.consumes && !wanted.consumes) {
    return refuse("consuming-function",
                  "a function that consumes its argument cannot stand in for one that does not");
  }
  if (!unify_types(expected.parameter, actual.parameter, !is_flipped)) {
    return false;
  }
  const std::size_t outer = bound_.size();
  Type* wanted_result = open_existentials(wanted.result, wanted.existentials, true);
  Type* given_result = open_existentials(given.result, given.existentials, false);
  if (wanted.name != nullptr && given.name != nullptr && mentions(wanted_result, wanted.name)) {
    wanted_result = substitute(context_, wanted_result, wanted.name, context_.size_of(given.name));
  }
  bound_.push_back(wanted.name);
  bound_.push_back(given.name);
  const bool agree = is_flipped ? unify_types(given_result, wanted_result, true)
                                : unify_types(wanted_result, given_result, false);
  bound_.resize(outer);
  if (agree && !given.awaits_fresh && !is_fresh_enough(given.result, wanted.fresh, given.fresh)) {
    return refuse("result-not-fresh", "the function's result must be marked `*`: free of aliases");
  }
  return agree;
}

bool SizeUnifier::is_within_limit(Type* type, Liftedness limit) {
  type = resolve(type);
  const auto* named = type->try_as<NamedType>();
  bool is_within = type->is<FunctionType>()
                       ? limit == Liftedness::Lifted
                       : named == nullptr || named->symbol->liftedness <= limit;
  for_each_part(type, [&](Type* part) { is_within = is_within && is_within_limit(part, limit); });
  return is_within;
}

bool SizeUnifier::solve(TypeVariable& variable, Type* type) {
  if (TypeVariable* other = open_variable(type)) {
    other->level = std::min(other->level, variable.level);
    other->constraint.limit = std::min(other->constraint.limit, variable.constraint.limit);
    other->is_parameter |= variable.is_parameter;
    variable.solution = other;
    return true;
  }
  if (variable.skeleton == nullptr && !is_within_limit(type, variable.constraint.limit)) {
    return refuse("lifted-type", "a type parameter is not lifted enough");
  }
  type = cancel(type, [&](const Symbol* symbol) { return !is_visible(variable.level, *symbol); });
  // A lifted variable may stand for a type whose sizes differ from call to call. Those sizes become
  // existential in its solution.
  std::vector<Symbol*> existentials;
  if (variable.constraint.limit != Liftedness::Unlifted && !bound_.empty()) {
    const auto varies = [&](const Symbol* symbol) {
      return contains(bound_, symbol) &&
             (variable.level < symbol->level || variable.level > symbol->scope_end);
    };
    type = hide(context_, type, varies, variable.span, existentials);
  }
  for (Symbol* symbol :
       free_symbols(type, [&](auto* each) { return !contains(existentials, each); })) {
    if (!may_mention(variable.level, *symbol)) {
      return false;
    }
  }
  lower_levels(type, variable.level);
  variable.solution = type;
  variable.existentials = std::move(existentials);
  return true;
}

bool SizeUnifier::is_visible(std::uint32_t level, const Symbol& symbol) const {
  if (symbol.kind == SymbolKind::SizeVariable) {
    return true;
  }
  if (contains(bound_, &symbol)) {
    // A parameter is visible only to the variables that were made while it was in scope.
    return symbol.level < level && level <= symbol.scope_end;
  }
  return symbol.kind == SymbolKind::UnknownSize || symbol.level < level;
}

bool SizeUnifier::may_mention(std::uint32_t level, Symbol& symbol) {
  if (symbol.kind == SymbolKind::SizeVariable) {
    symbol.level = std::min(symbol.level, level);
  }
  if (is_visible(level, symbol)) {
    return true;
  }
  if (contains(bound_, &symbol)) {
    refuse("varying-size", "can differ from call to call, but one size must serve all calls here");
  } else {
    refuse("scope-violation", "would be the size of something that was made before it was bound");
  }
  escapee_ = &symbol;
  return false;
}

bool SizeUnifier::solve(Symbol& variable, Size size) {
  if (mentions(size, [&](const Symbol* symbol) { return symbol == &variable; })) {
    return refuse("infinite-type", "a size would have to be defined by itself");
  }
  bool is_allowed = true;
  if (!placeholders_.contains(&variable)) {
    if (rule_ == SizeRule::Arithmetic) {
      size = check::cancel(context_, size, [&](const Symbol* symbol) {
        return !is_visible(variable.level, *symbol);
      });
    }
    for_each_symbol(size, [&](Symbol* symbol) {
      is_allowed = is_allowed && may_mention(variable.level, *symbol);
    });
  }
  variable.solution = is_allowed ? size : nullptr;
  return is_allowed;
}

bool SizeUnifier::unify(Size expected, Size actual) {
  if (rule_ == SizeRule::Spelling) {
    return unify_by_spelling(expected, actual);
  }
  if (!is_open(expected) && !is_open(actual)) {
    return same(expected, actual) || refuse(expected, actual);
  }
  // Spelling would read `a + 1` against `1 + a` as a demand that `a` be 1.
  if (is_open(expected) && is_open(actual) && same(expected, actual)) {
    return true;
  }
  // Spelling may solve some variables before it fails, and those guesses must not stay.
  std::vector<std::pair<Symbol*, std::uint32_t>> levels;
  for (Size size : {expected, actual}) {
    for_each_symbol(size, [&](Symbol* symbol) { levels.emplace_back(symbol, symbol->level); });
  }
  if (unify_by_spelling(expected, actual)) {
    return true;
  }
  for (const auto& [symbol, level] : levels) {
    symbol->solution = nullptr;
    symbol->level = level;
  }
  return false;
}

bool SizeUnifier::unify_by_spelling(Size expected, Size actual) {
  Size left = essence_of(expected);
  Size right = essence_of(actual);
  Symbol* first = unsolved_variable(left);
  Symbol* second = unsolved_variable(right);
  if (left == right || (first != nullptr && first == second)) {
    return true;
  }
  // Of two variables, solve a placeholder or else the newer one. Loops and local functions
  // recognise their own variables by age, so an outer variable must not be replaced by an inner
  // one.
  if (first != nullptr && (second == nullptr || placeholders_.contains(first) ||
                           (first->id > second->id && !placeholders_.contains(second)))) {
    return solve(*first, right);
  }
  if (second != nullptr) {
    return solve(*second, left);
  }
  failure_ = {};
  if (compare_operands(left, right, [&](Size one, Size other) { return unify(one, other); })) {
    return true;
  }
  if (failure_.empty() || failure_ == "size-mismatch") {
    refuse(left, right);
  }
  return false;
}

Size SizeUnifier::join(Size left, Size right, Join& state) {
  if (same_size(left, right)) {
    return left;
  }
  if (rule_ == SizeRule::Arithmetic && same(left, right)) {
    // What only one branch computes cancels, and has no value outside it.
    const auto is_inner = [&](const Symbol* symbol) {
      return symbol->kind == SymbolKind::UnknownSize && symbol->id > state.start;
    };
    for (Size size : {left, right}) {
      if (Size outer = check::cancel(context_, size, is_inner); !mentions(outer, is_inner)) {
        return outer;
      }
    }
  }
  // A variable that was made inside a branch can be determined only by the other branch.
  for (const auto& [own, other] : {std::pair(right, left), std::pair(left, right)}) {
    Symbol* variable = unsolved_variable(own);
    if (variable != nullptr && variable->level > state.start && solve(*variable, other)) {
      return other;
    }
  }
  for (const auto& [first, second, unknown] : state.differences) {
    if (same(first, left) && same(second, right)) {
      return unknown;
    }
  }
  Size unknown = context_.size_of(context_.invent_size(SymbolKind::UnknownSize, state.span,
                                                       "this result, whose branches differ"));
  state.differences.emplace_back(left, right, unknown);
  return unknown;
}

bool SizeUnifier::join_variable(TypeVariable& variable, Type* other, const Join& state) {
  const auto is_newer = [&](const Symbol* symbol) {
    return symbol->kind != SymbolKind::SizeVariable && symbol->level > variable.level;
  };
  if (variable.is_parameter &&
      (!state.links_parameters || !free_symbols(other, is_newer).empty())) {
    return false;
  }
  return solve(variable, other);
}

Type* SizeUnifier::join(Type* left, Type* right, Join& state) {
  left = resolve(left);
  right = resolve(right);
  if (left == right || left->is_plain) {
    return left;
  }
  bound_.clear();
  for (const auto& [own, other] : {std::pair(right, left), std::pair(left, right)}) {
    if (TypeVariable* variable = open_variable(own);
        variable && join_variable(*variable, other, state)) {
      return other;
    }
  }
  left = expose(left);
  right = expose(right);
  const std::vector<Size> left_sizes = sizes_of(left);
  const std::vector<Size> right_sizes = sizes_of(right);
  const std::vector<Type*> left_parts = parts_of(left);
  const std::vector<Type*> right_parts = parts_of(right);
  auto size = std::pair(left_sizes.begin(), right_sizes.begin());
  auto part = std::pair(left_parts.begin(), right_parts.begin());
  return rebuild(
      context_, left, [&] { return join(*size.first++, *size.second++, state); },
      [&] { return join(*part.first++, *part.second++, state); });
}

}  // namespace raido::check
