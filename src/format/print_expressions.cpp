// Lays out expressions.

#include <algorithm>

#include "format/print.h"

namespace raido::format {
namespace {

// Indexing and fields

void print_subscript(Page& page, const syntax::Subscript& subscript) {
  if (subscript.start != nullptr) {
    print(page, subscript.start);
  }
  if (subscript.is_slice) {
    page.write(":");
  }
  if (subscript.end != nullptr) {
    print(page, subscript.end);
  }
  if (subscript.stride != nullptr) {
    page.write(":");
    print(page, subscript.stride);
  }
}

void print_subscripts(Page& page, bool is_tall, const std::vector<syntax::Subscript>& subscripts) {
  page.write("[");
  for (const syntax::Subscript& subscript : subscripts) {
    if (&subscript != &subscripts.front()) {
      if (is_tall) {
        page.new_line();
      }
      page.write(is_tall ? "," : ", ");
    }
    print_subscript(page, subscript);
  }
  page.write("]");
}

/// `a[i].b`, with no dot before the first step.
void print_steps(Page& page, const std::vector<syntax::Step>& steps) {
  for (const syntax::Step& step : steps) {
    if (step.field.empty()) {
      print_subscripts(page, false, step.subscripts);
      continue;
    }
    if (&step != &steps.front()) {
      page.write(".");
    }
    page.write(step.field.text());
  }
}

void print_access(Page& page, const syntax::Access& access) {
  print(page, access.source);
  if (access.step.field.empty()) {
    print_subscripts(page, page.original.is_tall(access.span), access.step.subscripts);
    return;
  }
  // Without the space, a field of a number could be read as its fraction.
  page.write(access.source->is<syntax::Literal>() ? ". " : ".");
  page.write(access.step.field.text());
}

///     xs with [0] = a
///        with [1] = b
void print_updates(Page& page, const syntax::Update& last) {
  std::vector<const syntax::Update*> chain = {&last};
  while (const auto* earlier = chain.back()->source->try_as<syntax::Update>()) {
    chain.push_back(earlier);
  }
  std::ranges::reverse(chain);
  print(page, chain.front()->source);
  page.write(" ");
  const bool is_tall = page.original.is_tall(last.span);
  const auto aligned = page.align();
  for (const syntax::Update* update : chain) {
    if (update != chain.front()) {
      page.gap(is_tall);
    }
    page.write("with ");
    print_steps(page, update->steps);
    page.write(" = ");
    print(page, update->value);
  }
}

// Values and operators

void print_in_parentheses(Page& page, const syntax::Expression& inner) {
  page.write("(");
  print_aligned(page, inner);
  page.write(")");
}

void print_local_open(Page& page, const syntax::LocalOpen& open) {
  print(page, open.module);
  page.write(".");
  if (const auto* parenthesised = open.inner->try_as<syntax::Parenthesised>()) {
    print_in_parentheses(page, *parenthesised->inner);
  } else {
    print(page, open.inner);
  }
}

void print_field(Page& page, const syntax::Record::Field& field) {
  page.comments_before(field.name.span.begin);
  page.write(field.name.name.text());
  if (field.value->span == field.name.span) {
    return;
  }
  page.write(" =");
  // The margin is at the brace, but the value is indented from the name.
  const auto indented = page.indent();
  print_body(page, page.original.is_tall(field.name.span.to(field.value->span)), field.value);
}

void print_constructor(Page& page, const syntax::Constructor& constructor) {
  page.write("#" + constructor.name.str());
  if (!constructor.payload.empty()) {
    page.write(" ");
    const auto aligned = page.align();
    print_with_gaps(page, page.original.is_tall(constructor.span), constructor.payload);
  }
}

/// The arguments get a line each only if they start on different lines, so the last one may be tall
/// without disturbing the others.
void print_application(Page& page, const syntax::Apply& apply) {
  print(page, apply.function);
  const int first_line = page.original.line(apply.arguments.front()->span.begin);
  if (page.original.line(apply.arguments.back()->span.begin) == first_line) {
    print_after_spaces(page, apply.arguments);
    return;
  }
  page.write(" ");
  const auto aligned = page.align();
  print_with_gaps(page, true, apply.arguments);
}

void print_operator(Page& page, const syntax::Variable& function) {
  const std::string_view quote = is_operator(function.path.back().name) ? "" : "`";
  page.write(quote);
  print(page, function.path);
  page.write(quote);
}

void print_infix(Page& page, const syntax::Infix& infix) {
  print_aligned(page, infix.left);
  page.gap(page.original.is_tall(infix.span));
  print_operator(page, *infix.function);
  page.write(" ");
  print_aligned(page, infix.right);
}

void print_operator_section(Page& page, const syntax::OperatorSection& section) {
  page.write("(");
  if (section.left != nullptr) {
    print(page, section.left);
    page.write(" ");
  }
  print_operator(page, *section.function);
  if (section.right != nullptr) {
    page.write(" ");
    print(page, section.right);
  }
  page.write(")");
}

void print_range(Page& page, const syntax::Range& range) {
  print(page, range.first);
  if (range.second != nullptr) {
    page.write("..");
    print(page, range.second);
  }
  page.write(page.original.token_before(range.end->span.begin).span.text());
  print(page, range.end);
}

void print_ascription(Page& page, const syntax::Ascription& ascription) {
  print(page, ascription.value);
  page.gap(page.original.is_tall(ascription.span));
  page.write(ascription.coerces ? ":> " : ": ");
  print_aligned(page, ascription.type);
}

// Bindings

void print_lambda(Page& page, const syntax::Lambda& lambda) {
  const syntax::Function& function = lambda.function;
  page.write("\\");
  print_with_gaps(page, false, function.parameters);
  if (function.result != nullptr) {
    page.write(" : ");
    print(page, function.result);
  }
  page.write(" ->");
  print_body(page, page.original.is_tall(lambda.span), function.body);
}

bool is_let(const syntax::Expression& expression) {
  return expression.is<syntax::Let>() || expression.is<syntax::LetUpdate>() ||
         expression.is<syntax::LetFunction>();
}

/// What follows the binding of a `let`. Only the last of a run of them has an `in`.
void print_let_scope(Page& page, Span let, const syntax::Expression& body) {
  page.gap(page.original.is_tall(let));
  if (is_let(body)) {
    print(page, body);
    return;
  }
  page.comments_before(body.span.begin);
  page.write("in ");
  print_aligned(page, body);
}

void print_let(Page& page, const syntax::Let& let) {
  page.write("let ");
  if (!let.sizes.empty()) {
    page.comments_before(page.original.with_brackets(let.sizes.front().span).begin);
    print_size_binders(page, let.sizes);
    page.write(" ");
  }
  print(page, let.pattern);
  page.write(" =");
  print_body(page, page.original.is_tall(let.pattern->span.to(let.value->span)), let.value);
  print_let_scope(page, let.span, *let.body);
}

void print_let_update(Page& page, const syntax::LetUpdate& let) {
  page.write("let " + let.name.name.str());
  if (!let.steps.front().field.empty()) {
    page.write(".");
  }
  print_steps(page, let.steps);
  page.write(" =");
  print_body(page, page.original.is_tall(let.value->span), let.value);
  print_let_scope(page, let.span, *let.body);
}

void print_let_function(Page& page, const syntax::LetFunction& let) {
  const syntax::Function& function = let.function;
  page.write("let ");
  print_binder(page, function.name.name);
  print_after_spaces(page, function.type_parameters);
  print_after_spaces(page, function.parameters);
  if (function.result != nullptr) {
    page.write(": ");
    print(page, function.result);
  }
  page.write(" =");
  print_body(page, page.original.is_tall(function.body->span), function.body);
  print_let_scope(page, let.span, *let.body);
}

// Control

void print_if(Page& page, const syntax::If& branch) {
  const bool is_tall = page.original.is_tall(branch.span);
  page.write("if ");
  print(page, branch.condition);
  page.gap(is_tall);
  page.write("then ");
  print_aligned(page, branch.when_true);
  page.gap(is_tall);
  page.write("else ");
  // A chain of `else if` stays at one margin.
  if (branch.when_false->is<syntax::If>()) {
    print(page, branch.when_false);
  } else {
    print_aligned(page, branch.when_false);
  }
}

void print_match(Page& page, const syntax::Match& match) {
  const bool is_tall = page.original.is_tall(match.span);
  page.write("match ");
  print(page, match.scrutinee);
  for (const auto& [pattern, body] : match.cases) {
    const Span keyword = page.original.token_before(pattern->span.begin).span;
    page.gap(is_tall);
    page.comments_before(keyword.begin);
    page.write("case ");
    print(page, pattern);
    page.write(" ->");
    print_body(page, page.original.is_tall(keyword.to(body->span)), body);
  }
}

/// The state of a loop, and the gap before its `for` or `while`.
void print_loop_state(Page& page, const syntax::Loop& loop) {
  if (loop.initial == nullptr) {
    const Span next = loop.element != nullptr ? loop.element->span : loop.control->span;
    print(page, loop.pattern);
    page.gap(page.original.is_tall(loop.pattern->span.to(next)));
    return;
  }
  {
    const auto aligned = page.align();
    print(page, loop.pattern);
    page.write(" =");
    print_body(page, page.original.is_tall(loop.pattern->span.to(loop.initial->span)),
               loop.initial);
  }
  page.gap(page.original.is_tall(loop.span));
}

void print_loop(Page& page, const syntax::Loop& loop) {
  page.write("loop ");
  print_loop_state(page, loop);
  switch (loop.form) {
    case syntax::LoopForm::ForBelow:
      page.write("for ");
      page.write(loop.element->span.text());
      page.write(" < ");
      break;
    case syntax::LoopForm::ForIn:
      page.write("for ");
      print(page, loop.element);
      page.write(" in ");
      break;
    case syntax::LoopForm::While: page.write("while "); break;
  }
  print(page, loop.control);
  page.write(" do");
  print_body(page, page.original.is_tall(loop.span), loop.body);
}

/// The value stays on the line of the condition if it starts there.
void print_assert(Page& page, const syntax::Assert& check) {
  page.write("assert ");
  print(page, check.condition);
  page.gap(page.original.line(check.condition->span.end) !=
           page.original.line(check.value->span.begin));
  print(page, check.value);
}

void print_attributed(Page& page, const syntax::Attributed& attributed) {
  const auto aligned = page.align();
  print(page, attributed.attribute);
  page.gap(page.original.is_tall(attributed.span));
  print(page, attributed.value);
}

}  // namespace

void print(Page& page, const syntax::Expression& expression) {
  using enum syntax::ExpressionKind;
  const Span span = expression.span;
  page.comments_before(span.begin);
  switch (expression.kind) {
    case Literal:
    case String:
    case Hole: return page.write(span.text());
    case Variable: return print(page, expression.as<syntax::Variable>().path);
    case Parenthesised:
      return print_in_parentheses(page, *expression.as<syntax::Parenthesised>().inner);
    case LocalOpen: return print_local_open(page, expression.as<syntax::LocalOpen>());
    case Tuple: return print_elements(page, span, "()", expression.as<syntax::Tuple>().elements);
    case Array: return print_elements(page, span, "[]", expression.as<syntax::Array>().elements);
    case Record:
      return print_list(page, span, "{}", expression.as<syntax::Record>().fields, print_field);
    case Constructor: return print_constructor(page, expression.as<syntax::Constructor>());
    case Access: return print_access(page, expression.as<syntax::Access>());
    case Update: return print_updates(page, expression.as<syntax::Update>());
    case Range: return print_range(page, expression.as<syntax::Range>());
    case Apply: return print_application(page, expression.as<syntax::Apply>());
    case Prefix:
      page.write_prefix(expression.as<syntax::Prefix>().is_negation ? "-" : "!");
      return print(page, expression.as<syntax::Prefix>().operand);
    case Infix: return print_infix(page, expression.as<syntax::Infix>());
    case OperatorSection:
      return print_operator_section(page, expression.as<syntax::OperatorSection>());
    case AccessSection:
      page.write("(.");
      print_steps(page, expression.as<syntax::AccessSection>().steps);
      return page.write(")");
    case Lambda: return print_lambda(page, expression.as<syntax::Lambda>());
    case Let: return print_let(page, expression.as<syntax::Let>());
    case LetUpdate: return print_let_update(page, expression.as<syntax::LetUpdate>());
    case LetFunction: return print_let_function(page, expression.as<syntax::LetFunction>());
    case If: return print_if(page, expression.as<syntax::If>());
    case Match: return print_match(page, expression.as<syntax::Match>());
    case Loop: return print_loop(page, expression.as<syntax::Loop>());
    case Ascription: return print_ascription(page, expression.as<syntax::Ascription>());
    case Assert: return print_assert(page, expression.as<syntax::Assert>());
    case Attributed: return print_attributed(page, expression.as<syntax::Attributed>());
    default: throw InternalError("the formatter met an expression that has no layout");
  }
}

}  // namespace raido::format
