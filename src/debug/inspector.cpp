// Shows variables and evaluates expressions in a frame.
//
// An expression is first checked as the source would have it. If that fails, it is checked with
// some variables *revealed*: each is hidden by a parameter of the type that its value has now.
//
//     def first 't (xs: []t) = #[break] xs[0]
//
//     xs[0] + 1      =>      let probe () (xs: *[3]i32) = xs[0] + 1

#include "debug/inspector.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/tree/print.h"
#include "check/tree/size_expressions.h"
#include "lower/concrete_types.h"
#include "tools/show_value.h"

namespace raido::debug {
namespace {

using interpret::Reading;
using lower::Binding;

/// How many rows `variables` shows of each value.
constexpr std::int64_t rows_in_summary = 12;

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '\'' || (character & 0x80) != 0;
}

/// Where the name occurs in the text, other than as part of a longer one.
std::vector<std::size_t> occurrences(std::string_view text, std::string_view name) {
  const bool is_operator = !is_name_character(name[0]);
  std::vector<std::size_t> places;
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if (is_operator || ((at == 0 || !is_name_character(text[at - 1])) &&
                        (end == text.size() || !is_name_character(text[end])))) {
      places.push_back(at);
    }
  }
  return places;
}

/// The checker refuses to use a name such as `_i`. This gives the probe another of the same length
/// in its place, so that errors are still found in the right column, and returns that name.
std::string replace_underscore(const std::string& name, ProbeText& text) {
  std::string other = "A" + name.substr(1);
  while (other[0] < 'Z' &&
         !occurrences(text.parameters + text.bindings + text.expression, other).empty()) {
    ++other[0];
  }
  for (std::string* part : {&text.bindings, &text.expression}) {
    for (const std::size_t at : occurrences(*part, name)) {
      (*part)[at] = other[0];
    }
  }
  return other;
}

std::string as_pattern(Name name) {
  return is_name_character(name.text()[0]) ? name.str() : "(" + name.str() + ")";
}

/// Whether the type has a type parameter or an abstract type in it.
bool is_opaque(check::Type* type) {
  bool found = type->is<check::NamedType>();
  if (!type->is_plain) {
    check::for_each_part(type, [&](check::Type* part) { found = found || is_opaque(part); });
  }
  return found;
}

/// Lowering does not always need a type argument, and so may not have worked it out.
bool fits(const ir::ExternalType& type, const ir::Operands& leaves) {
  return std::ranges::equal(type.leaves, leaves,
                            [](ir::ExternalType::Leaf leaf, ir::Operand given) {
                              return leaf.element == given->element() && leaf.rank == given->rank();
                            });
}

/// The type of a probe's expression, as the checker has it.
std::string static_type(const check::Function& probe) {
  // In a local function, the use of a polymorphic name gets default types.
  const auto* name = probe.body->try_as<check::Variable>();
  const bool has_scheme = name != nullptr && name->scheme != nullptr;
  return check::Printer().type(has_scheme ? name->scheme->type : probe.result);
}

}  // namespace

Words Inspector::names() const {
  Words names;
  for (const Local& local : place_.scope.locals) {
    names.push_back(local.symbol->name.str());
  }
  return names;
}

std::string Inspector::variables() {
  std::string text;
  for (const Local& local : place_.scope.locals) {
    text += describe(local) + "\n";
  }
  return text;
}

std::string Inspector::describe(const Local& local) {
  const std::string name = as_pattern(local.symbol->name);
  if (local.symbol->kind == check::SymbolKind::TypeParameter) {
    check::NamedType parameter;
    parameter.symbol = const_cast<check::Symbol*>(local.symbol);
    return fmt::format("type {} = {}", name, lower::spell(concrete_type(parameter)));
  }
  const Binding* binding = place_.site.frame->find(local.symbol);
  if (local.type == nullptr) {
    return fmt::format("{} : i64{}", name, binding != nullptr ? describe_size(*binding) : "");
  }
  const ir::ExternalType type = concrete_type(*local.type);
  if (binding == nullptr || binding->kind != Binding::Kind::Value ||
      !fits(type, binding->value.leaves())) {
    return fmt::format("{} : {}", name, check::Printer().type(local.type));
  }
  const std::string head = fmt::format("{} : {}", name, spell(type, binding->value));
  if (type.kind == ir::ExternalType::Kind::Abstract) {
    return head;
  }
  Data leaves;
  for (const ir::Operand leaf : binding->value.leaves()) {
    const Reading reading = machine_.read(leaf, depth_);
    if (reading.state != Reading::State::Present) {
      return head + (reading.state == Reading::State::Overwritten ? ", consumed" : "");
    }
    leaves.push_back(reading.datum);
  }
  return head + " = " + tools::show_value(type, leaves, rows_in_summary);
}

std::string Inspector::describe_size(const Binding& binding) {
  lower::TypeEvaluator& types = debuggee_.evaluator.types;
  const bool is_deferred = binding.kind == Binding::Kind::Size;
  if (is_deferred ? !types.is_known({binding.size, binding.frame})
                  : binding.value.leaf == nullptr) {
    return "";
  }
  const Data size = compute([&] {
    return is_deferred ? types.size_of({binding.size, binding.frame}) : binding.value.leaf;
  });
  return fmt::format(" = {}", size[0].integer());
}

std::string Inspector::value_of(const std::string& expression) {
  const Question question = ask(expression);
  const lower::Scoped<check::Function> function = question.probe.function;
  lower::Evaluator& evaluator = debuggee_.evaluator;
  ir::Operands leaves;
  const Data data = compute([&] {
    lower::Closure call{.function = function, .arguments = {evaluator.context.unit()}};
    // The probe may consume its arguments, and they may share memory with other variables.
    for (const lower::Value& argument : question.arguments) {
      call.arguments.push_back(
          argument.map([&](ir::Operand leaf) { return evaluator.builder().copy(leaf); }));
    }
    lower::Value result = evaluator.expand(call);
    leaves = result.leaves();
    return result;
  });
  const ir::ExternalType type =
      lower::concrete_type(evaluator, {function.node->result, function.frame});
  if (!fits(type, leaves) || function.node->result->is<check::FunctionType>()) {
    return fmt::format("#<{}>", static_type(*function.node));
  }
  return tools::show_value(type, data);
}

std::string Inspector::type_of(const std::string& expression) {
  return static_type(*ask(expression).probe.function.node);
}

void Inspector::declare(const std::string& text) {
  const std::string keyword = words_of(text).front();
  if (keyword != "let" && keyword != "def") {
    throw UserError("only `let` and `def` can declare something while the program is stopped");
  }
  const std::string binding = "let" + text.substr(keyword.size());
  ask(binding + "\nin ()");
  bindings_ += binding + "\n";
}

Inspector::Question Inspector::ask(const std::string& expression) {
  std::optional<ProbeError> best;
  std::optional<std::string> tried;
  for (const Revealed revealed : {Revealed::None, Revealed::Opaque, Revealed::All}) {
    ProbeText text{.bindings = bindings_, .expression = expression, .typed = expression};
    std::vector<lower::Value> arguments;
    for (const Local& local : place_.scope.locals) {
      if (is_wanted(local, revealed, bindings_ + expression)) {
        reveal(local, text, arguments);
      }
    }
    if (text.parameters == tried) {
      continue;
    }
    tried = text.parameters;
    try {
      return {check_probe(debuggee_, place_, text), arguments};
    } catch (const ProbeError& error) {
      // The reading that got further is more likely the one that was meant.
      if (!best || error.progress >= best->progress) {
        best.emplace(error);
      }
    }
  }
  throw *best;
}

bool Inspector::is_wanted(const Local& local, Revealed revealed, const std::string& text) {
  const std::string_view name = local.symbol->name.text();
  if (local.type == nullptr || occurrences(text, name).empty()) {
    return false;
  }
  return name.starts_with('_') || revealed == Revealed::All ||
         (revealed == Revealed::Opaque && is_opaque(local.type));
}

void Inspector::reveal(const Local& local, ProbeText& text, std::vector<lower::Value>& arguments) {
  const Binding* binding = place_.site.frame->find(local.symbol);
  if (binding == nullptr || binding->kind != Binding::Kind::Value) {
    return;
  }
  const lower::Value& value = binding->value;
  const ir::ExternalType type = concrete_type(*local.type);
  if (!fits(type, value.leaves()) || value.contains(lower::Value::Kind::Accumulator)) {
    return;
  }
  std::string name = as_pattern(local.symbol->name);
  if (name.starts_with('_')) {
    name = replace_underscore(name, text);
  }
  const bool is_consumable = !value.contains(lower::Value::Kind::Function) &&
                             std::ranges::any_of(value.leaves(), &ir::Value::is_array);
  text.parameters +=
      fmt::format("({}: {}({}))", name, is_consumable ? "*" : "", spell(type, value));
  arguments.push_back(value);
}

ir::ExternalType Inspector::concrete_type(const check::Type& type) {
  return lower::concrete_type(debuggee_.evaluator, {&type, place_.site.frame});
}

std::string Inspector::spell(const ir::ExternalType& type, const lower::Value& value) {
  std::vector<interpret::Sizes> shapes;
  for (const ir::Operand leaf : value.leaves()) {
    const Reading reading = machine_.read(leaf, depth_);
    if (reading.state == Reading::State::Absent) {
      return lower::spell(type);
    }
    shapes.push_back(reading.datum.array ? reading.datum.array->shape : interpret::Sizes());
  }
  return lower::spell(type, shapes);
}

Data Inspector::compute(const std::function<lower::Value()>& lower) {
  lower::Evaluator& evaluator = debuggee_.evaluator;
  const ir::Body lowered = evaluator.separate_body([&] { return lower().leaves(); });
  // The constants that the machine has not reached are computed first, as far as they are needed.
  ir::Body body{{}, lowered.results};
  for (const ir::Statement* statement : evaluator.program.constants.statements) {
    if (!has_begun(*statement)) {
      body.statements.push_back(statement);
    }
  }
  std::ranges::copy(lowered.statements, std::back_inserter(body.statements));
  Fragment fragment(debuggee_.context, evaluator.program.functions, body, nullptr, stdout);
  try {
    return fragment.run([&](ir::Operand input) { return read(input); });
  } catch (const RunError& error) {
    throw RunError(headline_of(error));
  }
}

bool Inspector::has_begun(const ir::Statement& statement) {
  struct Bound : ir::Visitor {
    ir::Operands variables;
    void bind(ir::Operand variable) override { variables.push_back(variable); }
  } bound;
  ir::visit_children(statement, bound);
  return std::ranges::any_of(bound.variables, [&](ir::Operand variable) {
    return machine_.read(variable, SIZE_MAX).state != Reading::State::Absent;
  });
}

interpret::Datum Inspector::read(ir::Operand operand) {
  const Reading reading = machine_.read(operand, depth_);
  if (reading.state == Reading::State::Present) {
    return reading.datum;
  }
  throw UserError(fmt::format("this needs {}, which {}",
                              operand->hint.empty() ? "a value" : "`" + operand->hint.str() + "`",
                              reading.state == Reading::State::Overwritten
                                  ? "has been consumed by an update"
                                  : "has not been computed yet"));
}

}  // namespace raido::debug
