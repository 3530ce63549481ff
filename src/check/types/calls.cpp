#include "check/types/calls.h"

#include "check/tree/advice.h"
#include "check/tree/print.h"

namespace raido::check {

Expression* Calls::call(const syntax::Apply& written) {
  Expression* function = elaborator_.expression(*written.function);
  std::vector<Expression*> arguments;
  for (const syntax::Expression* argument : written.arguments) {
    arguments.push_back(elaborator_.expression(*argument));
  }
  return apply(function, arguments, false, written.span);
}

Expression* Calls::apply(Expression* function, const std::vector<Expression*>& arguments,
                         bool is_infix, Span span) {
  auto* node = context_.node<Apply>(span, function->type);
  node->function = function;
  node->is_infix = is_infix;
  for (Expression* argument : arguments) {
    auto* arrow = resolve(node->type)->try_as<FunctionType>();
    if (arrow == nullptr) {
      arrow = context_.function_type(types_.fresh(span), types_.fresh(span));
      if (!types_.unify(arrow, node->type)) {
        fail_to_apply(*node, arrow, *argument);
      }
    }
    if (!types_.unify(arrow->parameter, argument->type)) {
      types_.report(arrow->parameter, argument->type, argument->span,
                    describe_argument(*node, node->arguments.size()),
                    advice_on_argument(*node, *arrow, arguments));
    }
    node->arguments.push_back({argument});
    node->type = arrow->result;
  }
  return node;
}

void Calls::fail_to_apply(const Apply& call, Type* arrow, const Expression& argument) {
  // An unconstrained variable could have been a function, so unification failed for another reason,
  // such as an infinite type.
  const auto* open = resolve(call.type)->try_as<TypeVariable>();
  if (open != nullptr && open->constraint.scalars == 0 && open->fields.empty() &&
      open->variants.empty()) {
    types_.report(call.type, arrow, call.function->span, "this");
  }
  const std::string type = Printer(false).describe(call.type);
  if (!call.arguments.empty()) {
    fail("too-many-arguments", argument.span,
         fmt::format("{} takes {} and gives {}, so this is one too many",
                     describe_function(*call.function), counted(call.arguments.size(), "argument"),
                     type));
  }
  std::vector<Diagnostic::Note> notes;
  if (argument.is<Array>() && resolve(call.type)->is<ArrayType>()) {
    notes.push_back(advice_on_spaced_index(argument));
  }
  if (const std::string_view word = argument.span.text(); word == "and" || word == "or") {
    notes.push_back({argument.span,
                     "between two values, write `&&` or `||`",
                     {{argument.span, word == "and" ? "&&" : "||"}}});
  }
  if (const Span span = call.function->span;
      span.begin > 0 && span.file->text()[span.begin - 1] == '-') {
    notes.push_back({{}, std::string(negation_advice)});
  }
  fail("not-a-function", call.function->span,
       fmt::format("this is {}, not a function, but it is given an argument", type), notes);
}

Expression* Calls::prefix(const syntax::Prefix& written) {
  // A negated literal is one literal, so that `-128` fits `i8`.
  if (const auto* number = written.operand->try_as<syntax::Literal>();
      written.is_negation && number != nullptr && number->value.type != Scalar::Bool) {
    syntax::Constant negated = number->value;
    negated.is_negative = true;
    return elaborator_.literal(negated, written.span);
  }
  const ScalarSet scalars = written.is_negation ? number_types : integer_types | bool_type;
  Type* type = types_.fresh(written.span, {scalars});
  auto* function = context_.node<Variable>(written.span, context_.function_type(type, type));
  function->symbol = context_.intrinsic(Name(written.is_negation ? "neg" : "not"));
  auto* node = context_.node<Apply>(written.span, type);
  node->function = function;
  node->arguments = {{elaborator_.expression(
      written.operand, type, written.is_negation ? "the operand of `-`" : "the operand of `!`")}};
  return node;
}

Expression* Calls::infix(const syntax::Infix& written) {
  Expression* left = elaborator_.expression(*written.left);
  Expression* function = elaborator_.expression(*written.function);
  return binary(function, left, elaborator_.expression(*written.right), written.span);
}

Expression* Calls::binary(Expression* function, Expression* left, Expression* right, Span span) {
  Expression* call = apply(function, {left, right}, true, span);
  const bool is_conjunction = is_built_in(*function, "&&");
  if (!is_conjunction && !is_built_in(*function, "||")) {
    return call;
  }
  auto* decided = context_.node<Literal>(function->span, call->type);
  decided->integer = is_conjunction ? 0 : 1;
  auto* node = context_.node<If>(span, call->type);
  node->condition = left;
  node->when_true = is_conjunction ? right : decided;
  node->when_false = is_conjunction ? decided : right;
  return node;
}

Expression* Calls::section(Span span, const std::function<Expression*(Expression*)>& body) {
  NamePattern* parameter = elaborator_.name_pattern(Name(), span, types_.fresh(span));
  auto* node = context_.node<Lambda>(span, nullptr);
  node->is_section = true;
  node->function.span = span;
  node->function.parameters = {parameter};
  node->function.body = body(elaborator_.use({parameter->symbol}, span));
  node->function.result = node->function.body->type;
  node->type = elaborator_.type_of(node->function);
  return node;
}

Expression* Calls::operator_section(const syntax::OperatorSection& written) {
  const Span span = written.span;
  Expression* function = elaborator_.expression(*written.function);
  if (written.left != nullptr) {
    return apply(function, {elaborator_.expression(*written.left)}, true, span);
  }
  if (written.right == nullptr) {
    return function;
  }
  Expression* right = elaborator_.expression(*written.right);
  const auto section_with = [&](Expression* operand) {
    return section(span, [&](Expression* left) { return binary(function, left, operand, span); });
  };
  if (right->is<Variable>() || right->is<Literal>()) {
    return section_with(right);
  }
  // In `(+ e)`, the operand is evaluated once and not at each call, so it is bound by a `let`.
  auto* node = context_.node<Let>(span, nullptr);
  NamePattern* operand = elaborator_.name_pattern(Name(), right->span, right->type);
  node->value = right;
  node->pattern = operand;
  node->body = section_with(elaborator_.use({operand->symbol}, right->span));
  node->type = node->body->type;
  return node;
}

Expression* Calls::access_section(const syntax::AccessSection& written) {
  return section(written.span, [&](Expression* source) {
    for (const syntax::Step& next : written.steps) {
      source = elaborator_.access(source, next, written.span);
    }
    return source;
  });
}

}  // namespace raido::check
