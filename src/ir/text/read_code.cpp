#include "ir/text/read_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/text/words.h"
#include "support/temporarily.h"

namespace raido::ir {
namespace {

/// Gives each accumulating output its share of the SOAC's accumulators. Says whether they add up.
bool share_out(OperandSpan accumulators, OperandSpan initial, std::vector<Output>& outputs) {
  for (Output& output : outputs) {
    if (output.kind != OutputKind::Accumulate) {
      continue;
    }
    if (std::ssize(accumulators) < output.count || std::ssize(initial) < output.count) {
      return false;
    }
    output.parameters = to_vector(accumulators.first(output.count));
    output.initial = to_vector(initial.first(output.count));
    accumulators = accumulators.subspan(output.count);
    initial = initial.subspan(output.count);
  }
  return accumulators.empty() && initial.empty();
}

}  // namespace

Attributes read_attributes(Tokens& tokens) {
  Attributes attributes;
  if (tokens.accept("#[")) {
    tokens.list_until("]", [&] {
      if (tokens.accept("bound")) {
        attributes.bound = tokens.expect_count();
      } else if (tokens.accept("stripmine")) {
        attributes.stripmine = tokens.expect_count();
      } else {
        attributes.flags |= 1 << tokens.expect_one_of(words::attribute_flags);
      }
    });
  }
  return attributes;
}

Body CodeReader::read_body(OperandSpan parameters) {
  const Temporarily deeper(depth_, depth_ + 1);
  tokens_.limit_depth(depth_);
  const std::size_t mark = scope_.mark();
  scope_.enter(parameters);
  tokens_.expect("{");
  Body body;
  while (tokens_.at("let")) {
    body.statements.push_back(read_statement());
  }
  if (!tokens_.accept("in")) {
    tokens_.fail_expecting("`let` or `in`");
  }
  body.results = scope_.read_operands("}");
  scope_.leave(mark);
  return body;
}

const Statement* CodeReader::read_statement() {
  const Span start = tokens_.peek().span;
  tokens_.expect("let");
  Head head{scope_.read_declarations("=")};
  head.provenance.attributes = read_attributes(tokens_);
  if (tokens_.accept("<")) {
    head.provenance.certificates = scope_.read_operands(">");
  }
  const Statement* statement = read_operation(std::move(head));
  scope_.enter(statement->results);
  starts_[statement] = start;
  return statement;
}

template <class T>
const Statement* CodeReader::finish(T operation, Head& head) {
  head.provenance.location = places_.read();
  return context_.statement(std::move(operation), std::move(head.results),
                            std::move(head.provenance));
}

const Statement* CodeReader::read_operation(Head head) {
  // No word is reserved: one that a bracket follows is an array, whatever its name.
  if (tokens_.at(Token::Kind::Name) && tokens_.at("[", 1)) {
    return read_subscripted(std::move(head));
  }
  if (tokens_.accept("[")) {
    return finish(ArrayLiteral{scope_.read_operands("]")}, head);
  }
  if (tokens_.accept("scratch")) {
    return finish(Scratch{}, head);
  }
  if (tokens_.accept("tuning")) {
    return finish(read_tuning(), head);
  }
  if (tokens_.accept("update")) {
    return finish(read_update(), head);
  }
  if (tokens_.accept("accumulate")) {
    return finish(read_accumulate(), head);
  }
  if (tokens_.accept("call")) {
    const Name function(tokens_.expect_name("the name of a function"));
    return finish(Call{function, scope_.read_tuple()}, head);
  }
  if (tokens_.accept("if")) {
    return finish(read_if(), head);
  }
  if (tokens_.accept("gpu")) {
    return finish(GpuBody{read_body()}, head);
  }
  if (tokens_.accept("loop")) {
    return finish(read_loop(), head);
  }
  if (const auto schedule = tokens_.accept_one_of(words::schedules)) {
    return finish(read_soac(static_cast<Schedule>(*schedule)), head);
  }
  return read_application(std::move(head));
}

const Statement* CodeReader::read_application(Head head) {
  if (tokens_.accept("assert")) {
    return finish(read_assert(), head);
  }
  if (tokens_.accept("alias")) {
    return finish(Alias{read_only_argument()}, head);
  }
  if (tokens_.accept("opaque")) {
    return finish(Opaque{read_only_argument()}, head);
  }
  if (tokens_.accept("trace")) {
    tokens_.expect("(");
    return finish(Trace{read_message()}, head);
  }
  if (tokens_.accept("copy")) {
    return finish(Copy{read_only_argument()}, head);
  }
  if (tokens_.accept("manifest")) {
    return finish(Copy{read_only_argument(), true}, head);
  }
  if (tokens_.accept("sort")) {
    return finish(Sort{read_only_argument()}, head);
  }
  if (tokens_.accept("sort_order")) {
    return finish(Sort{read_only_argument(), true}, head);
  }
  if (tokens_.accept("concat")) {
    return finish(Concat{scope_.read_tuple()}, head);
  }
  if (tokens_.accept("reshape")) {
    return finish(Reshape{read_only_argument()}, head);
  }
  if (tokens_.accept("rearrange")) {
    return finish(read_rearrange(), head);
  }
  if (tokens_.accept("relayout")) {
    return finish(read_relayout(), head);
  }
  if (tokens_.accept("interior")) {
    return finish(read_interior(), head);
  }
  if (tokens_.accept("prefix")) {
    return finish(read_prefix(), head);
  }
  if (const auto mode = tokens_.accept_one_of(words::derivatives)) {
    return finish(read_derivative(static_cast<Derivative>(*mode)), head);
  }
  const std::optional<Op> op = op_named(tokens_.peek().span.text());
  if (!op) {
    tokens_.fail_expecting("an operation");
  }
  tokens_.expect(name_of(*op));
  return finish(Primitive{*op, scope_.read_tuple()}, head);
}

const Statement* CodeReader::read_subscripted(Head head) {
  const Operand array = scope_.read_operand();
  std::vector<Subscript> subscripts = read_subscripts();
  if (std::ranges::any_of(subscripts, &Subscript::is_range)) {
    return finish(Slice{array, std::move(subscripts)}, head);
  }
  Index index{array};
  for (const Subscript& subscript : subscripts) {
    index.indices.push_back(subscript.start);
  }
  return finish(std::move(index), head);
}

Operand CodeReader::read_only_argument() {
  tokens_.expect("(");
  const Operand argument = scope_.read_operand();
  tokens_.expect(")");
  return argument;
}

std::vector<Subscript> CodeReader::read_subscripts() {
  std::vector<Subscript> subscripts;
  tokens_.expect("[");
  tokens_.list_until("]", [&] {
    Subscript& subscript = subscripts.emplace_back(Subscript{scope_.read_operand()});
    if (tokens_.accept(":+")) {
      subscript.count = scope_.read_operand();
      tokens_.expect("*");
      subscript.stride = scope_.read_operand();
    }
  });
  return subscripts;
}

/// Reads strings and operands up to and including a closing parenthesis.
Message CodeReader::read_message() {
  Message message;
  while (!tokens_.accept(")")) {
    if (tokens_.at(Token::Kind::String)) {
      message << tokens_.expect_string();
    } else {
      message << scope_.read_operand();
    }
  }
  return message;
}

/// An empty lambda, if none is next.
Lambda CodeReader::read_lambda() {
  Lambda lambda;
  if (tokens_.accept("\\")) {
    tokens_.expect("(");
    if (tokens_.at(")")) {
      tokens_.fail_expecting("a parameter");
    }
    lambda.parameters = scope_.read_declarations(")");
    lambda.body = read_body(lambda.parameters);
  }
  return lambda;
}

Combiner CodeReader::read_combiner() {
  Combiner combiner;
  if (tokens_.accept("from")) {
    combiner.neutral = scope_.read_tuple();
  }
  combiner.commutative = tokens_.accept("commutative");
  combiner.lambda = read_lambda();
  return combiner;
}

Assert CodeReader::read_assert() {
  tokens_.expect("(");
  Assert check{scope_.read_operand()};
  tokens_.expect(",");
  check.message = read_message();
  if (tokens_.accept("backtrace")) {
    tokens_.expect("(");
    tokens_.list_until(")", [&] { check.backtrace.push_back(places_.read()); });
  }
  return check;
}

Tuning CodeReader::read_tuning() {
  Tuning tuning{};
  tuning.source = static_cast<Tuning::Source>(tokens_.expect_one_of(words::tuning_sources));
  tuning.name = Name(tokens_.expect_string());
  tokens_.expect("otherwise");
  tuning.otherwise = scope_.read_operand();
  if (tokens_.accept("reached_by")) {
    tuning.compared = scope_.read_operand();
  }
  return tuning;
}

Interior CodeReader::read_interior() {
  const Span start = tokens_.peek().span;
  const Operands operands = scope_.read_tuple();
  if (operands.size() != 3) {
    fail_at(start, "`interior` takes an index, a beginning and an end");
  }
  return {operands[0], operands[1], operands[2], tokens_.accept("scalar_edges")};
}

Relayout CodeReader::read_relayout() {
  tokens_.expect("(");
  Relayout relayout{scope_.read_operand()};
  tokens_.expect(",");
  relayout.dimension = tokens_.expect_count();
  tokens_.expect(",");
  relayout.condition = scope_.read_operand();
  tokens_.expect(")");
  return relayout;
}

Plan CodeReader::read_plan() {
  Plan plan{static_cast<Strategy>(tokens_.accept_one_of(words::strategies).value_or(0))};
  plan.carries_in_lanes = tokens_.accept("carries_in_lanes");
  plan.in_pairs = tokens_.accept("in_pairs");
  while (const std::optional<int> position = tokens_.accept_one_of(words::plan_operands)) {
    *plan.operands().at(*position) = scope_.read_operand();
  }
  return plan;
}

Rearrange CodeReader::read_rearrange() {
  tokens_.expect("(");
  Rearrange view{scope_.read_operand()};
  tokens_.expect(",");
  tokens_.expect("[");
  tokens_.list_until("]", [&] { view.permutation.push_back(tokens_.expect_count()); });
  tokens_.expect(")");
  return view;
}

Update CodeReader::read_update() {
  Update update{scope_.read_operand(), read_subscripts()};
  tokens_.expect("=");
  update.value = scope_.read_operand();
  return update;
}

Accumulate CodeReader::read_accumulate() {
  Accumulate update{scope_.read_tuple()};
  tokens_.expect("[");
  update.indices = scope_.read_operands("]");
  tokens_.expect("=");
  update.values = scope_.read_tuple();
  update.in_range = tokens_.accept("in_range");
  update.combine = read_lambda();
  return update;
}

If CodeReader::read_if() {
  If branch{scope_.read_operand(), read_body()};
  tokens_.expect("else");
  branch.else_body = read_body();
  return branch;
}

Loop CodeReader::read_loop() {
  tokens_.expect("(");
  Loop loop{scope_.read_declarations(")")};
  tokens_.expect("=");
  loop.initial = scope_.read_tuple();
  Operands bound_inside = loop.parameters;
  if (tokens_.accept("while")) {
    loop.condition = read_body(loop.parameters);
    tokens_.expect("do");
  } else if (tokens_.accept("for")) {
    const Token& index = tokens_.expect(Token::Kind::Name, "a name for the index");
    tokens_.expect("<");
    loop.bound = scope_.read_operand();
    loop.index = scope_.declare(index, {loop.bound->element()});
    bound_inside.push_back(loop.index);
  } else {
    tokens_.fail_expecting("`for` or `while`");
  }
  loop.body = read_body(bound_inside);
  return loop;
}

Soac CodeReader::read_soac(Schedule schedule) {
  const Token& index = tokens_.expect(Token::Kind::Name, "a name for the index");
  tokens_.expect("<");
  Soac soac{.width = scope_.read_operand(), .schedule = schedule, .plan = read_plan()};
  Operands accumulators;
  Operands initial;
  if (tokens_.accept("with")) {
    tokens_.expect("(");
    accumulators = scope_.read_declarations(")");
    tokens_.expect("=");
    initial = scope_.read_tuple();
  }
  soac.index = scope_.declare(index, {Scalar::I64});
  soac.body = read_body(joined(accumulators, {&soac.index, 1}));
  if (tokens_.accept("->")) {
    do {
      soac.outputs.push_back(read_output());
    } while (tokens_.accept(","));
  }
  if (!share_out(accumulators, initial, soac.outputs)) {
    fail_at(index.span,
            "the accumulators, their initial arrays and the `accumulate` outputs of this SOAC "
            "differ in number");
  }
  return soac;
}

Output CodeReader::read_output() {
  Output output{static_cast<OutputKind>(tokens_.expect_one_of(words::outputs))};
  output.count = tokens_.at(Token::Kind::Constant) ? tokens_.expect_count() : 1;
  output.depth = tokens_.accept("depth") ? tokens_.expect_count() : 0;
  output.is_boxed = tokens_.accept("boxed");
  output.combiner = read_combiner();
  return output;
}

Prefix CodeReader::read_prefix() {
  Prefix prefix{.values = scope_.read_tuple()};
  tokens_.expect("over");
  prefix.index = scope_.read_operand();
  prefix.combiner = read_combiner();
  return prefix;
}

Differentiate CodeReader::read_derivative(Derivative mode) {
  Differentiate derivative{.mode = mode, .arguments = scope_.read_tuple()};
  tokens_.expect("seeds");
  derivative.seeds = scope_.read_tuple();
  derivative.function = read_lambda();
  if (tokens_.accept("adjoint")) {
    derivative.adjoint = read_lambda();
  }
  return derivative;
}

}  // namespace raido::ir
