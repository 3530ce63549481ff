// Parses expressions. Binary operators are handled by precedence climbing.

#include "syntax/literals.h"
#include "syntax/parser.h"

namespace raido::syntax {
namespace {

/// From the loosest to the tightest.
enum Precedence {
  NotAnOperator = -1,
  Annotation,
  Ranges,
  Backticks,
  Updates,
  PipeRight,
  PipeLeft,
  Disjunction,
  Conjunction,
  Comparison,
  Bitwise,
  Shift,
  Addition,
  Multiplication,
  Power,
};

/// An operator has the precedence of the longest built-in operator that it starts with, so that
/// `+^` binds like `+`.
Precedence precedence_of(std::string_view name) {
  constexpr std::pair<std::string_view, Precedence> prefixes[] = {
      {"+", Addition},       {"-", Addition},       {"**", Power},     {"*", Multiplication},
      {"/", Multiplication}, {"%", Multiplication}, {"|>", PipeRight}, {"<|", PipeLeft},
      {"||", Disjunction},   {"&&", Conjunction},   {"<<", Shift},     {">>", Shift},
      {"&", Bitwise},        {"|", Bitwise},        {"^", Bitwise}};
  for (const auto& [prefix, precedence] : prefixes) {
    if (name.starts_with(prefix)) {
      return precedence;
    }
  }
  return Comparison;
}

}  // namespace

const Expression* ExpressionParser::expression(int lowest_precedence) {
  Depth depth(*this, 0);
  const Expression* left = operand();
  for (int precedence = precedence_here(); precedence >= lowest_precedence;
       precedence = precedence_here()) {
    depth.add();
    attempt([&] { left = continuation(left, precedence); });
  }
  return left;
}

/// The number of tokens in the `+`, `m.+` or `` `f` `` that comes next, or 0.
std::size_t ExpressionParser::operator_length() const {
  std::size_t length = at(Backtick) ? 1 : 0;
  while (at(Name, length) && at_attached(Dot, length + 1)) {
    length += 2;
  }
  if (at(Backtick)) {
    return length + 2;
  }
  return at(Operator, length) && !(peek(length).name == "!") ? length + 1 : 0;
}

/// The precedence of the operator that comes next, where `:`, `:>`, `with` and the dots of a range
/// count as operators.
int ExpressionParser::precedence_here() const {
  if (at(Colon) || at(Coerce)) {
    return Annotation;
  }
  if (at(TwoDots) || at(Ellipsis) || at(UpTo) || at(DownTo)) {
    return Ranges;
  }
  if (at(With)) {
    return Updates;
  }
  const std::size_t length = operator_length();
  // An operator before a closing parenthesis belongs to a section.
  if (length == 0 || at(RightParenthesis, length)) {
    return NotAnOperator;
  }
  return at(Backtick) ? Backticks : precedence_of(peek(length - 1).name.text());
}

const Variable* ExpressionParser::operator_name() {
  const Token& first = peek();
  auto* node = make<Variable>();
  if (accept(Backtick)) {
    node->path = path("the name of a function");
    close(first, Backtick);
    return finish(node, first.span);
  }
  do {
    const Token& name = advance();
    node->path.push_back({name.name, name.span});
  } while (input_.tokens[next_ - 1].kind == Name && accept(Dot));
  return finish(node, first.span);
}

/// Takes the operator after `left` and its right-hand side. Only the operators that start with `<|`
/// associate to the right.
const Expression* ExpressionParser::continuation(const Expression* left, int precedence) {
  if (precedence == Annotation) {
    auto* node = make<Ascription>();
    node->value = left;
    node->coerces = advance().kind == Coerce;
    node->type = type();
    return finish(node, left->span);
  }
  if (precedence == Ranges) {
    return range(left);
  }
  if (accept(With)) {
    auto* node = make<Update>();
    node->source = left;
    node->steps = update_steps();
    expect(Equals);
    node->value = expression(Updates + 1);
    return finish(node, left->span);
  }
  auto* node = make<Infix>();
  node->left = left;
  node->function = operator_name();
  node->right = expression(precedence == PipeLeft ? precedence : precedence + 1);
  return finish(node, left->span);
}

const Expression* ExpressionParser::range(const Expression* first) {
  auto* node = make<Range>();
  node->first = first;
  if (accept(TwoDots)) {
    node->second = expression(Ranges + 1);
  }
  if (accept(UpTo)) {
    node->ending = RangeEnd::Below;
  } else if (accept(DownTo)) {
    node->ending = RangeEnd::Above;
  } else if (!accept(Ellipsis)) {
    fail("`...`, `..<` or `..>`",
         {{{}, "`a..<b` stops before `b`, `a...b` includes it, and `a..b...c` has a stride"}});
  }
  node->end = expression(Ranges + 1);
  return finish(node, first->span);
}

/// What may stand on either side of a binary operator.
const Expression* ExpressionParser::operand() {
  return or_broken<BrokenExpression>([&] { return unguarded_operand(); });
}

const Expression* ExpressionParser::unguarded_operand() {
  if (at(Let)) {
    return let();
  }
  const Depth depth(*this);
  const Span start = peek().span;
  switch (peek().kind) {
    case If: return conditional();
    case Match: return match();
    case Loop: return loop();
    case Backslash: return lambda();
    case Assert: {
      advance();
      auto* node = make<syntax::Assert>();
      node->condition = atom();
      node->value = expression();
      return finish(node, start);
    }
    case AttributeStart: {
      auto* node = make<Attributed>();
      node->attribute = attribute();
      node->value = expression();
      return finish(node, start);
    }
    default: return at_operator("-") || at_operator("!") ? prefix() : application();
  }
}

const Expression* ExpressionParser::prefix() {
  const Token& sign = advance();
  auto* node = make<Prefix>();
  node->is_negation = sign.name == "-";
  node->operand = operand();
  return finish(node, sign.span);
}

const Expression* ExpressionParser::application() {
  Depth depth(*this, 0);
  const Span start = peek().span;
  const auto arguments = [&] {
    std::vector<const Expression*> atoms;
    while (at_atom()) {
      depth.add();
      atoms.push_back(atom());
    }
    if (at(Backslash)) {
      depth.add(links_per_level);
      atoms.push_back(lambda());
    }
    return atoms;
  };
  if (at(Constructor)) {
    auto* node = make<syntax::Constructor>();
    node->name = advance().name;
    node->payload = arguments();
    return finish(node, start);
  }
  const Expression* function = atom();
  if (!at_atom() && !at(Backslash)) {
    return function;
  }
  auto* node = make<Apply>();
  node->function = function;
  node->arguments = arguments();
  return finish(node, start);
}

bool ExpressionParser::at_atom() const {
  return (at(Name) && operator_length() == 0) || at_constant() || at(String) || at(Hole) ||
         at(Constructor) || at(LeftParenthesis) || at(LeftBracket) || at(LeftBrace);
}

/// A primary expression with any fields and subscripts that follow it, as in `(f x).rows[i]`.
const Expression* ExpressionParser::atom() {
  Depth depth(*this, 0);
  const Expression* result = primary();
  for (Step& step : steps({})) {
    depth.add();
    auto* node = make<Access>();
    node->source = result;
    node->span = result->span.to(step.span);
    node->step = std::move(step);
    result = node;
  }
  return result;
}

const Expression* ExpressionParser::primary() {
  const Span start = peek().span;
  switch (peek().kind) {
    case Name: return variable();
    case LeftParenthesis: return parenthesised();
    case LeftBrace: return record();
    case LeftBracket: {
      auto* node = make<Array>();
      list(advance(), RightBracket, [&] { node->elements.push_back(expression()); });
      return finish(node, start);
    }
    case String: {
      auto* node = make<syntax::String>();
      node->bytes = read_string(advance().span);
      return finish(node, start);
    }
    case Constructor: {
      auto* node = make<syntax::Constructor>();
      node->name = advance().name;
      return finish(node, start);
    }
    case Hole: advance(); return finish(make<syntax::Hole>(), start);
    default: {
      if (!at_constant()) {
        fail("an expression");
      }
      auto* node = make<Literal>();
      node->value = constant();
      return finish(node, start);
    }
  }
}

const Expression* ExpressionParser::variable() {
  const Span start = peek().span;
  Path names = path("a name");
  if (at_attached(Dot) && at(LeftParenthesis, 1)) {
    advance();
    auto* node = make<LocalOpen>();
    node->module = std::move(names);
    node->inner = parenthesised();
    return finish(node, start);
  }
  auto* node = make<Variable>();
  node->path = std::move(names);
  return finish(node, start);
}

/// Anything in parentheses: a section, a tuple, or one expression.
const Expression* ExpressionParser::parenthesised() {
  const Token& opening = advance();
  if (accept(Dot)) {
    auto* node = make<AccessSection>();
    node->steps = steps({at(LeftBracket) ? subscripts() : field_step()});
    close(opening, RightParenthesis);
    return finish(node, opening.span);
  }
  // `(-)` is a section, but `(-x)` is a negation.
  if (operator_length() != 0 && (!at_operator("-") || at(RightParenthesis, 1))) {
    auto* node = make<OperatorSection>();
    node->function = operator_name();
    node->right = at(RightParenthesis) ? nullptr : expression();
    close(opening, RightParenthesis);
    return finish(node, opening.span);
  }
  std::vector<const Expression*> elements;
  const Variable* function = nullptr;
  list(opening, RightParenthesis, [&] {
    elements.push_back(expression());
    if (elements.size() == 1 && operator_length() != 0) {
      function = operator_name();
    }
  });
  if (function != nullptr) {
    auto* node = make<OperatorSection>();
    node->function = function;
    node->left = elements.front();
    return finish(node, opening.span);
  }
  if (elements.size() == 1) {
    auto* node = make<Parenthesised>();
    node->inner = elements.front();
    return finish(node, opening.span);
  }
  auto* node = make<Tuple>();
  node->elements = std::move(elements);
  return finish(node, opening.span);
}

const Expression* ExpressionParser::record() {
  const Span start = peek().span;
  auto* node = make<Record>();
  list(advance(), RightBrace, [&] {
    const Identifier name = field_name();
    if (accept(Equals)) {
      node->fields.push_back({name, expression()});
      return;
    }
    auto* value = finish(make<Variable>(), name.span);
    value->path = {name};
    node->fields.push_back({name, value});
  });
  return finish(node, start);
}

/// Each subscript is parsed above the precedence of `:`, which here separates the parts of a slice.
Step ExpressionParser::subscripts() {
  const Token& opening = advance();
  const auto part = [&] {
    return at(Colon) || at(Comma) || at(RightBracket) ? nullptr : expression(Annotation + 1);
  };
  if (at(RightBracket)) {
    fail("an index");
  }
  Step step;
  list(opening, RightBracket, [&] {
    Subscript subscript;
    subscript.start = at(Colon) ? nullptr : expression(Annotation + 1);
    if (accept(Colon)) {
      subscript.is_slice = true;
      subscript.end = part();
      subscript.stride = accept(Colon) ? part() : nullptr;
    }
    step.subscripts.push_back(subscript);
  });
  step.span = since(opening.span);
  return step;
}

Step ExpressionParser::field_step() {
  const Identifier field = field_name();
  return {field.name, {}, field.span};
}

/// Appends to `taken` each `.field` and `[subscripts]` that follows without a space.
std::vector<Step> ExpressionParser::steps(std::vector<Step> taken) {
  Depth depth(*this, 0);
  while (at_attached(LeftBracket) || at_attached(Dot)) {
    depth.add();
    try {
      taken.push_back(accept(Dot) && !at(LeftBracket) ? field_step() : subscripts());
    } catch (const CompileError& error) {
      // What comes before the dot is kept, since an editor offers its fields there.
      report(error.diagnostics().front());
      break;
    }
  }
  return taken;
}

/// The steps between `with` and `=`. The first needs no dot, and may follow a space.
std::vector<Step> ExpressionParser::update_steps() {
  const std::string_view text = peek().span.text();
  const std::size_t point = text.find('.');
  if (at(Number) && point != std::string_view::npos) {
    // In `t with 0.1 = x`, the lexer has read the fields `0` and `1` as one number.
    const Span span = advance().span;
    return steps({{raido::Name(text.substr(0, point)), {}, span},
                  {raido::Name(text.substr(point + 1)), {}, span}});
  }
  return steps({at(LeftBracket) ? subscripts() : field_step()});
}

void ExpressionParser::function_after_name(Function& function) {
  function.type_parameters = type_parameters();
  function.parameters = pattern_atoms();
  function.result = accept(Colon) ? type() : nullptr;
  expect(Equals);
  function.body = expression();
}

/// Tells apart `let xs[i] = ...`, `let f x = ...` and `let pattern = ...`.
const Expression* ExpressionParser::let() {
  const Depth depth(*this, 1);
  const Span start = advance().span;
  if (at(Name) && (at_attached(LeftBracket, 1) || at_attached(Dot, 1))) {
    auto* node = make<LetUpdate>();
    node->name = identifier("a name");
    node->steps = steps({});
    expect(Equals);
    node->value = expression();
    node->body = let_body(start);
    return finish(node, start);
  }
  const bool is_operator = at(LeftParenthesis) && at(Operator, 1) && at(RightParenthesis, 2);
  const std::size_t after_name = is_operator ? 3 : 1;
  if ((at(Name) || is_operator) && !at(Equals, after_name) && !at(Colon, after_name)) {
    auto* node = make<LetFunction>();
    node->function.name = binder();
    function_after_name(node->function);
    node->body = let_body(start);
    return finish(node, start);
  }
  auto* node = make<syntax::Let>();
  while (at(LeftBracket)) {
    node->sizes.push_back(size_binder());
  }
  node->pattern = pattern();
  expect(Equals);
  node->value = expression();
  node->body = let_body(start);
  return finish(node, start);
}

const Expression* ExpressionParser::let_body(Span let_span) {
  if (!at(In) && !at(Let)) {
    recover(error_here("`in` or another `let`", {{let_span, "this `let` needs a body"}}));
  }
  accept(In);
  return expression();
}

const Expression* ExpressionParser::conditional() {
  const Span start = advance().span;
  auto* node = make<syntax::If>();
  node->condition = expression();
  expect(Then);
  node->when_true = expression();
  if (!at(Else)) {
    recover(error_here("`else`", {{start, "every `if` needs both branches"}}));
  }
  accept(Else);
  node->when_false = expression();
  return finish(node, start);
}

const Expression* ExpressionParser::match() {
  const Span start = advance().span;
  auto* node = make<syntax::Match>();
  node->scrutinee = expression();
  do {
    expect(Case);
    const Pattern* guard = pattern(true);
    expect(Arrow);
    node->cases.push_back({guard, expression()});
  } while (at(Case));
  return finish(node, start);
}

const Expression* ExpressionParser::loop() {
  const Span start = advance().span;
  auto* node = make<syntax::Loop>();
  node->pattern = pattern();
  node->initial = accept(Equals) ? expression() : nullptr;
  if (accept(For)) {
    const bool may_count = (at(Name) || at(Underscore)) && at(Operator, 1);
    node->element = pattern();
    node->form = may_count && accept_operator("<") ? LoopForm::ForBelow : LoopForm::ForIn;
    if (node->form == LoopForm::ForIn && !accept(In)) {
      fail("`for name < bound` or `for pattern in array`");
    }
  } else if (!accept(While)) {
    fail("`for` or `while`");
  }
  node->control = expression();
  expect(Do);
  node->body = expression();
  return finish(node, start);
}

const Expression* ExpressionParser::lambda() {
  const Span start = advance().span;
  auto* node = make<Lambda>();
  Function& function = node->function;
  if (!at_pattern_atom()) {
    fail("a parameter");
  }
  function.parameters = pattern_atoms();
  function.result = accept(Colon) ? type_term() : nullptr;
  expect(Arrow);
  function.body = expression();
  return finish(node, start);
}

}  // namespace raido::syntax
