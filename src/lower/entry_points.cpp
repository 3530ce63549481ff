// Wraps a definition in the function that callers from outside see. Nothing has checked their
// arguments, so each array comes with sizes of its own, and the wrapper compares them:
//
//     entry f [n] (xs: [n]i32) (ys: [n]i32)    =>    entry_f(a, xs: [a]i32, b, ys: [b]i32)
//                                                    checks `b == a`, then runs the body of `f`

#include <fmt/format.h>

#include "lower/evaluator.h"
#include "lower/external_types.h"
#include "lower/sum_arguments.h"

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
    arguments.push_back(receive(context, types.structure_of({parameter.type, frame}), function));

    const auto& arrow = arrows->as<check::FunctionType>();
    if (arrow.name != nullptr) {
      frame->bind(arrow.name, arguments.back());
    }
    arrows = arrow.result;
  }

  function.body = own.body([&] {
    bind_sizes_of_sums(*this, entry, arguments);
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      types.match({entry.parameters[position].type, frame}, arguments[position],
                  source.scheme.parameters, *frame);
    }
    Operands checks;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      const std::string subject =
          fmt::format("Argument {} of `{}` has an invalid size", position + 1, entry.name.text());
      const Value model = types.model_of({entry.parameters[position].type, frame});
      arguments[position] =
          coerce(fit_payloads(*this, arguments[position], model, context.boolean(true)), model,
                 subject, &checks);
    }
    const auto rest = arguments.begin() + std::ssize(source.parameters);
    Value result = expand({.function = {&source, top_}, .arguments = {arguments.begin(), rest}});
    result = rest != arguments.end() ? apply(result, {rest, arguments.end()}) : result;
    // The result depends on the checks, so they stay even if the body ignores an argument.
    return ir::declare_entry_results(context, certify(result, checks).leaves(), function);
  });
  program.functions.push_back(std::move(function));
  program.entry_points.push_back(std::move(external));
}

}  // namespace raido::lower
