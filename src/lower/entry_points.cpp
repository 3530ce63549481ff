// Wraps a definition in the function that callers from outside see, which checks their arguments.

#include <fmt/format.h>

#include "lower/evaluator.h"
#include "lower/external_types.h"

namespace raido::lower {
namespace {

/// A value of the model's structure whose sizes and leaves are new parameters of the function.
Value receive(ir::Context& context, const Value& model, ir::Function& function) {
  return model.map([&](Operand leaf) {
    ir::Type type = leaf->type;
    for (Operand& size : type.shape) {
      size = function.parameters.emplace_back(context.variable({Scalar::I64}));
    }
    return function.parameters.emplace_back(context.variable(std::move(type)));
  });
}

/// Returns the leaves behind all of their sizes.
Operands declare_results(ir::Context& context, const Operands& leaves, ir::Function& function) {
  Operands sizes;
  Operands arrays;
  for (const Operand leaf : leaves) {
    ir::Type type = leaf->type;
    for (Operand& size : type.shape) {
      sizes.push_back(size);
      size = function.results.emplace_back(context.variable({Scalar::I64}));
    }
    arrays.push_back(context.variable(std::move(type)));
  }
  ir::append(function.results, arrays);
  return ir::joined(sizes, leaves);
}

/// Calls `visit` on each part of a value that is not a record or a sum, and says if a sum holds it.
void for_each_component(Evaluator& evaluator, ScopedType type, const Value& value, bool in_sum,
                        const std::function<void(ScopedType, const Value&, bool)>& visit) {
  type = evaluator.resolve(type);
  if (const auto* record = type.node->try_as<check::RecordType>()) {
    for (std::size_t field = 0; field < record->fields.size(); ++field) {
      for_each_component(evaluator, {record->fields[field].type, type.frame}, value.parts[field],
                         in_sum, visit);
    }
  } else if (const auto* sum = type.node->try_as<check::SumType>()) {
    for (std::size_t variant = 0; variant < sum->variants.size(); ++variant) {
      const std::vector<check::Type*>& payload = sum->variants[variant].payload;
      for (std::size_t part = 0; part < payload.size(); ++part) {
        for_each_component(evaluator, {payload[part], type.frame}, value.parts[variant].parts[part],
                           true, visit);
      }
    }
  } else {
    visit(type, value, in_sum);
  }
}

/// A sum that the caller built has empty arrays for its other variants. So a size that occurs in a
/// sum is the greatest that any argument gives it.
void bind_sizes_of_sums(Evaluator& evaluator, const check::EntryPoint& entry,
                        const std::vector<Value>& arguments) {
  for (check::Symbol* size : entry.function->scheme.parameters) {
    Operands found;
    bool is_in_sum = false;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      for_each_component(evaluator, {entry.parameters[position].type, evaluator.frame},
                         arguments[position], false,
                         [&](ScopedType type, const Value& part, bool in_sum) {
                           Frame read;
                           evaluator.match(type, part, {size}, read);
                           if (const Binding* binding = read.find(size)) {
                             found.push_back(binding->value.leaf);
                             is_in_sum |= in_sum;
                           }
                         });
    }
    if (is_in_sum) {
      Operand greatest = found.front();
      for (const Operand other : ir::OperandSpan(found).subspan(1)) {
        greatest = evaluator.builder().op(ir::Op::Max, {greatest, other});
      }
      evaluator.frame->bind(size, greatest);
    }
  }
}

/// The array, or zeros if it is not active and does not have the model's shape.
Operand fit_payload(Evaluator& evaluator, Operand leaf, Operand model, Operand is_active) {
  ir::Builder& builder = evaluator.builder();
  Operand fits = evaluator.context.boolean(true);
  for (int dimension = 0; dimension < leaf->rank(); ++dimension) {
    if (const Operand size = model->size(dimension); size && size != leaf->size(dimension)) {
      fits = builder.both(fits, builder.equal(size, leaf->size(dimension)));
    }
  }
  const Operand is_kept = builder.either(is_active, fits);
  return is_kept->is(1)
             ? leaf
             : evaluator
                   .branch(
                       is_kept, [&] { return Value(leaf); }, [&] { return evaluator.blank(model); })
                   .leaf;
}

/// Gives the inactive payloads of the sums in an argument the shapes that its type calls for.
Value fit_payloads(Evaluator& evaluator, Value value, const Value& model, Operand is_active) {
  ir::Builder& builder = evaluator.builder();
  if (value.kind == Value::Kind::Leaf) {
    return is_active->is(1) ? value : fit_payload(evaluator, value.leaf, model.leaf, is_active);
  }
  const bool is_one_sum = value.kind == Value::Kind::Sum && !value.leaf->is_array();
  for (std::int64_t part = 0; part < std::ssize(value.parts); ++part) {
    const Operand is_part_active =
        is_one_sum
            ? builder.both(is_active, builder.equal(value.leaf, evaluator.context.constant(
                                                                    value.leaf->element(), part)))
            : is_active;
    value.parts[part] =
        fit_payloads(evaluator, value.parts[part], model.parts[part], is_part_active);
  }
  if (value.kind == Value::Kind::Sum && !is_one_sum) {
    value.leaf = fit_payloads(evaluator, value.leaf, model.leaf, is_active).leaf;
  }
  return value;
}

/// The comment lines directly above a definition, if they start with `-- |`.
std::string documentation_above(Span span) {
  std::string text;
  for (int number = span.file->position(span.begin).line - 1; number > 0; --number) {
    std::string_view line = span.file->line(number);
    if (line.starts_with("#[")) {
      continue;
    }
    if (!line.starts_with("--")) {
      break;
    }
    const bool is_first = line.starts_with("-- |");
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ', is_first ? 4 : 2)));
    text = std::string(line) + "\n" + text;
    if (is_first) {
      return text;
    }
  }
  return "";
}

}  // namespace

void Evaluator::add_entry_point(const check::EntryPoint& entry) {
  const check::Function& source = *entry.function;
  const Temporarily scope(frame, new_frame(top_));
  ir::Builder own(context);
  own.provenance.location = source.span;
  const Temporarily elsewhere(builder_, &own);
  ir::Function function{.name = Name("entry_" + entry.name.str()), .location = source.span};
  ir::EntryPoint external{entry.name,
                          function.name,
                          {},
                          describe(*this, entry.result),
                          documentation_above(source.span),
                          {},
                          source.span};
  for (const check::Attribute& attribute : source.attributes) {
    external.attributes.emplace_back(attribute.span.text());
  }

  std::vector<Value> arguments;
  const check::Type* arrows = source.scheme.type;
  for (const check::EntryPoint::Value& parameter : entry.parameters) {
    external.parameters.push_back(describe(*this, parameter));
    arguments.push_back(receive(context, structure_of({parameter.type, frame}), function));

    const auto& arrow = arrows->as<check::FunctionType>();
    if (arrow.name != nullptr) {
      frame->bind(arrow.name, arguments.back());
    }
    arrows = arrow.result;
  }

  function.body = own.body([&] {
    bind_sizes_of_sums(*this, entry, arguments);
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      match({entry.parameters[position].type, frame}, arguments[position], source.scheme.parameters,
            *frame);
    }
    Operands checks;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      const std::string subject =
          fmt::format("Argument {} of `{}` has an invalid size", position + 1, entry.name.text());
      const Value model = model_of({entry.parameters[position].type, frame});
      arguments[position] =
          coerce(fit_payloads(*this, arguments[position], model, context.boolean(true)), model,
                 subject, &checks);
    }
    const auto rest = arguments.begin() + std::ssize(source.parameters);
    Value result = expand({.function = {&source, top_}, .arguments = {arguments.begin(), rest}});
    result = rest != arguments.end() ? apply(result, {rest, arguments.end()}) : result;
    return declare_results(context, certify(result, checks).leaves(), function);
  });
  program.functions.push_back(std::move(function));
  program.entry_points.push_back(std::move(external));
}

}  // namespace raido::lower
