// Evaluates the expressions that have no control flow of their own, and binds patterns. Records and
// sums leave no trace but their leaves:
//
//     (x, y).1                              is the operand of `y`, with no code
//     [(a, b), (c, d)]                      is the two arrays `[a, c]` and `[b, d]`
//     #some x : #none | #some i32           is the tag 1 and `x`

#include <algorithm>
#include <charconv>

#include "lower/evaluator.h"
#include "lower/sites.h"
#include "lower/subscripts.h"

namespace raido::lower {
namespace {

Operand literal_of(const check::Literal& literal, ir::Context& context) {
  const Scalar type = literal.type->as<check::ScalarType>().scalar;
  return context.constant(is_float(type) ? ir::Constant::of_float(type, literal.real)
                                         : ir::Constant::of(type, literal.integer));
}

bool is_i64(const check::Type& type) {
  const auto* scalar = type.try_as<check::ScalarType>();
  return scalar != nullptr && scalar->scalar == Scalar::I64;
}

/// The number in an attribute such as `#[bound(8)]`: 0 if it has none, and at most `INT32_MAX`.
std::int32_t number_in(const check::Attribute& attribute) {
  const std::string_view text =
      attribute.arguments.empty() ? "" : attribute.arguments[0].name.text();
  std::int32_t number = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  return error == std::errc::result_out_of_range ? INT32_MAX : number;
}

void add_attribute(const check::Attribute& attribute, ir::Attributes& attributes) {
  using enum ir::Attributes::Flag;
  static const std::map<std::string_view, ir::Attributes::Flag> flags = {
      {"inline", Inline},         {"noinline", NoInline},
      {"sequential", Sequential}, {"sequential_outer", SequentialOuter},
      {"unroll", Unroll},         {"sequential_inner", SequentialInner},
      {"vectorise", Vectorise}};
  if (const auto flag = flags.find(attribute.name.text()); flag != flags.end()) {
    attributes.flags |= flag->second;
  } else if (attribute.name == "warn" && !attribute.arguments.empty() &&
             attribute.arguments[0].name == "safety_checks") {
    attributes.flags |= WarnChecks;
  } else if (attribute.name == "bound") {
    attributes.bound = number_in(attribute);
  } else if (attribute.name == "stripmine") {
    attributes.stripmine = number_in(attribute);
  }
}

}  // namespace

Value Evaluator::evaluate(const check::Expression& expression) {
  // Built-in code keeps the location of the user's expression that led to it.
  const bool is_users = expression.span.file != nullptr && !is_built_in(expression.span);
  Span& location = builder().provenance.location;
  const Temporarily here(location, is_users ? expression.span : location);
  const AtSite site(options_.sites, expression, frame);
  Value value = evaluate_node(expression);
  types.match({expression.type, frame}, value, expression.unknown_sizes, *frame);
  // A type may use this very node as a size, and must then get the same operand.
  if (is_i64(*expression.type) && !expression.is<check::Literal>() &&
      !expression.is<check::Variable>()) {
    frame->sizes[&expression] = value.leaf;
  }
  return value;
}

Value Evaluator::evaluate_node(const check::Expression& expression) {
  using enum check::ExpressionKind;
  switch (expression.kind) {
    case Literal: return literal_of(expression.as<check::Literal>(), context);
    case Variable: return evaluate(expression.as<check::Variable>());
    case Hole: return fill_hole({expression.type, frame});
    case Record: return evaluate(expression.as<check::Record>());
    case Array: return evaluate(expression.as<check::Array>());
    case Construct: return evaluate(expression.as<check::Construct>());
    case Index: return evaluate_index(*this, expression.as<check::Index>());
    case Update: return evaluate_update(*this, expression.as<check::Update>());
    case Apply: return evaluate(expression.as<check::Apply>());
    case Loop: return evaluate(expression.as<check::Loop>());
    case Assert: return evaluate(expression.as<check::Assert>());
    case Attributed: return evaluate(expression.as<check::Attributed>());
    case Project: {
      const auto& project = expression.as<check::Project>();
      const int field = project.record->type->as<check::RecordType>().find(project.field);
      return evaluate(*project.record).parts[field];
    }
    case Range: {
      const auto& node = expression.as<check::Range>();
      const Operand first = evaluate(*node.first).leaf;
      const Operand second = node.second != nullptr ? evaluate(*node.second).leaf : nullptr;
      return emit_range(*this, first, second, evaluate(*node.end).leaf, node.ending);
    }
    case Lambda:
      return make_closure(
          {.function = {&expression.as<check::Lambda>().function, frame}, .unsafe = unsafe_});
    case Let: {
      const auto& let = expression.as<check::Let>();
      const Value value = evaluate(*let.value);
      types.match({let.pattern->type, frame}, value, let.sizes, *frame);
      bind(*let.pattern, value);
      return evaluate(*let.body);
    }
    case LetFunction: {
      const auto& let = expression.as<check::LetFunction>();
      frame->bindings[let.function.symbol] = {
          .kind = Binding::Kind::Definition, .frame = frame, .function = &let.function};
      return evaluate(*let.body);
    }
    case If: {
      const auto& node = expression.as<check::If>();
      return branch(
          evaluate(*node.condition).leaf, [&] { return evaluate(*node.when_true); },
          [&] { return evaluate(*node.when_false); });
    }
    case Match: {
      const auto& node = expression.as<check::Match>();
      return evaluate_cases(node, evaluate(*node.scrutinee), 0);
    }
    case Ascription: return evaluate(expression.as<check::Ascription>());
  }
  throw InternalError("unknown kind of expression");
}

Value Evaluator::evaluate(const check::Variable& variable) {
  const check::Symbol* symbol = variable.symbol;
  const Binding* binding = frame->find(symbol);
  if (binding != nullptr && binding->kind == Binding::Kind::Intrinsic) {
    symbol = binding->symbol;
  }
  if (symbol->kind == check::SymbolKind::Intrinsic) {
    return make_closure({.intrinsic = symbol->name, .use = {&variable, frame}, .unsafe = unsafe_});
  }
  if (binding == nullptr) {
    const Operand size =
        symbol->stands_for != nullptr ? types.size_of({symbol->stands_for, frame}) : nullptr;
    if (size == nullptr) {
      throw CompileError({"undetermined-size", builder().provenance.location,
                          "nothing gives the size `" + symbol->name.str() + "` a value here"});
    }
    return size;
  }
  switch (binding->kind) {
    case Binding::Kind::Size: return types.size_of({binding->size, binding->frame});
    case Binding::Kind::Definition:
      return use_definition({binding->function, binding->frame}, variable);
    case Binding::Kind::ConstantSize: {
      const Binding* size =
          constant({binding->function, binding->frame}).frame->find(binding->symbol);
      if (size->kind != Binding::Kind::Value) {
        throw CompileError({"undetermined-size", binding->function->span,
                            "no array in this constant has the size that is needed"});
      }
      return size->value;
    }
    default: return binding->value;
  }
}

Value Evaluator::evaluate(const check::Record& record) {
  if (record.fields.empty()) {
    return context.unit();
  }
  std::vector<Value> fields(record.fields.size());
  for (const check::Record::Field& field : record.fields) {
    fields[record.type->as<check::RecordType>().find(field.name)] = evaluate(*field.value);
  }
  return Value::record(std::move(fields));
}

Value Evaluator::evaluate(const check::Array& array) {
  if (array.elements.empty()) {
    return types.blank(types.model_of({array.type, frame}), false);
  }
  const Value first = evaluate(*array.elements[0]);
  std::vector<Operands> columns;
  for (const Operand leaf : first.leaves()) {
    columns.push_back({leaf});
  }
  for (std::size_t row = 1; row < array.elements.size(); ++row) {
    const Operands leaves =
        coerce(evaluate(*array.elements[row]), first, "The rows of an array differ").leaves();
    for (std::size_t column = 0; column < leaves.size(); ++column) {
      columns[column].push_back(leaves[column]);
    }
  }
  const Operand count = context.i64(std::ssize(array.elements));
  std::size_t next = 0;
  return first.map([&](Operand leaf) {
    return builder().emit(ir::ArrayLiteral{std::move(columns[next++])}, leaf->type.array_of(count));
  });
}

Value Evaluator::inactive(const Value& model) {
  return types.blank(model.map([&](Operand leaf) {
    ir::Type type = leaf->type;
    for (Operand& size : type.shape) {
      size = size != nullptr ? builder().op(ir::Op::Max, {size, context.i64(0)}) : nullptr;
    }
    return context.variable(std::move(type));
  }));
}

Value Evaluator::evaluate(const check::Construct& construct) {
  Value payload = Value::record({});
  for (const check::Expression* part : construct.payload) {
    payload.parts.edit().push_back(evaluate(*part));
  }
  const int chosen = construct.type->as<check::SumType>().find(construct.name);
  Value sum = types.model_of({construct.type, frame});
  sum.leaf = context.constant(sum.leaf->element(), chosen);
  for (int variant = 0; variant < std::ssize(sum.parts); ++variant) {
    sum.parts.edit()[variant] = variant == chosen ? payload : inactive(sum.parts[variant]);
  }
  return sum;
}

Value Evaluator::evaluate(const check::Apply& application) {
  const std::size_t count = application.arguments.size();
  std::vector<Value> arguments(count);
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t position = application.is_infix ? turn : count - 1 - turn;
    const check::Argument& argument = application.arguments[position];
    arguments[position] = evaluate(*argument.value);
    if (argument.size != nullptr) {
      frame->bind(argument.size, arguments[position]);
    }
  }
  return apply(evaluate(*application.function), std::move(arguments),
               application.function->is<check::Apply>());
}

Value Evaluator::evaluate(const check::Ascription& ascription) {
  if (!ascription.coerces) {
    return evaluate(*ascription.value);
  }
  const auto bind_untracked_sizes = [&] {
    for (const auto& [size, symbol] : ascription.untracked) {
      frame->bind(symbol, evaluate(*size));
    }
  };
  // Sizes are evaluated first, since evaluating the value may update an array that they read. The
  // exception is a type such as `?[n].[n][f n]t`, whose sizes need the value.
  const bool sizes_need_value = std::ranges::any_of(
      ascription.annotation->anonymous, [](const check::Symbol* size) { return size->is_used; });
  types.settle_sizes(*ascription.type);
  if (!sizes_need_value) {
    bind_untracked_sizes();
  }
  const Value value = evaluate(*ascription.value);
  if (sizes_need_value) {
    bind_untracked_sizes();
  }
  const check::Type* type = ascription.demanded != nullptr ? ascription.demanded : ascription.type;
  return coerce(value, types.model_of({type, frame}), "Size coercion failed");
}

Value Evaluator::evaluate(const check::Assert& assertion) {
  const Operand condition = evaluate(*assertion.condition).leaf;
  const Operands certificate = {require(
      condition, ir::Message() << "Assertion is false: " << assertion.condition->span.text())};
  const ir::Under under(builder(), certificate);
  return certify(evaluate(*assertion.value), certificate);
}

Value Evaluator::evaluate(const check::Attributed& attributed) {
  const check::Attribute& attribute = attributed.attribute;
  const Temporarily safety(unsafe_, unsafe_ || (attribute.name == "unsafe" && !options_.safe));
  ir::Attributes& attributes = builder().provenance.attributes;
  const Temporarily restore(attributes, attributes);
  add_attribute(attribute, attributes);
  if (attribute.name == "break" && options_.sites != nullptr) {
    options_.sites->add_breakpoint(builder());
  }

  const Value value = evaluate(*attributed.value);
  const Name argument = attribute.arguments.empty() ? Name() : attribute.arguments[0].name;
  if (attribute.name == "blank" || attribute.name == "scratch") {
    return types.blank(value, attribute.name == "blank");
  }
  if (attribute.name == "opaque") {
    return value.map([&](Operand leaf) { return builder().emit(ir::Opaque{leaf}, leaf->type); });
  }
  if (attribute.name == "trace") {
    return trace(argument.empty() ? builder().provenance.location.describe() : argument.str(),
                 value);
  }
  if (attribute.name == "param" && !argument.empty() && is_i64(*attributed.type)) {
    return builder().emit(ir::Tuning{argument, value.leaf}, {Scalar::I64});
  }
  return value;
}

Value Evaluator::trace(std::string_view label, const Value& value) {
  ir::Message message;
  message << label << ":";
  for (const Operand leaf : value.leaves()) {
    message << " " << leaf;
  }
  return certify(value, {builder().emit(ir::Trace{std::move(message)}, {})});
}

Value Evaluator::fill_hole(ScopedType type) {
  const Temporarily always(unsafe_, false);
  const Operand failure = require(context.boolean(false), ir::Message() << "Reached a hole.");
  return certify(types.blank(types.model_of(type)), {failure});
}

void Evaluator::bind(const check::Pattern& pattern, const Value& value) {
  if (const auto* name = pattern.try_as<check::NamePattern>()) {
    frame->bind(name->symbol, value);
    types.settle_sizes(*pattern.type);
    for (const Operand leaf : value.leaves()) {
      ir::Context::suggest_name(leaf, name->symbol->name);
    }
    return;
  }
  const auto* construct = pattern.try_as<check::ConstructPattern>();
  const Value& whole = construct != nullptr
                           ? value.parts[pattern.type->as<check::SumType>().find(construct->name)]
                           : value;
  const std::vector<check::Pattern*>& parts = check::parts_of(pattern);
  for (std::size_t position = 0; position < parts.size(); ++position) {
    bind(*parts[position], whole.parts[position]);
  }
}

Operand Evaluator::matches(const check::Pattern& pattern, const Value& value) {
  if (const auto* literal = pattern.try_as<check::LiteralPattern>()) {
    return builder().equal(value.leaf, literal_of(*literal->value, context));
  }
  Operand condition = context.boolean(true);
  const Value* whole = &value;
  if (const auto* construct = pattern.try_as<check::ConstructPattern>()) {
    const int variant = pattern.type->as<check::SumType>().find(construct->name);
    condition = builder().equal(value.leaf, context.constant(value.leaf->element(), variant));
    whole = &value.parts[variant];
  }
  const std::vector<check::Pattern*>& parts = check::parts_of(pattern);
  for (std::size_t position = 0; position < parts.size(); ++position) {
    condition = builder().both(condition, matches(*parts[position], whole->parts[position]));
  }
  return condition;
}

}  // namespace raido::lower
