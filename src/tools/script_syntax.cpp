#include "tools/script_syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/parse.h"

namespace raido::tools {
namespace {

/// Stands for `$`, which cannot be part of a Futhark name.
constexpr std::string_view procedure_mark = "script'";

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '\'';
}

/// Turns a script into a Futhark declaration:
///
///     f ($loaddata "x") empty([0]i32)
///     =>   def it = f (script'loaddata "x") (script'value "empty([0]i32)")
std::string as_program(std::string_view text) {
  std::string program = "def it = ";
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("empty(") && !is_name_character(program.back()) &&
        text.find(')') != std::string_view::npos) {
      length = text.find(')') + 1;
      program += fmt::format("({}value \"{}\")", procedure_mark, text.substr(0, length));
    } else if (text.starts_with('$')) {
      program += fmt::format(" {}", procedure_mark);
    } else {
      if (text.starts_with('"')) {
        length = length_of_string(text);
      } else if (text.starts_with("--")) {
        length = std::min(text.find('\n'), text.size());
      }
      program += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return program;
}

UserError refusal(Span span) {
  std::string text(span.text());
  for (std::size_t mark = 0; (mark = text.find(procedure_mark, mark)) != std::string::npos;) {
    text.replace(mark, procedure_mark.size(), "$");
  }
  return UserError(
      fmt::format("a script cannot have `{}`; put that in a function of the program", text));
}

}  // namespace

std::optional<std::string> procedure_named_by(const syntax::Expression& expression) {
  const std::string_view text = expression.span.text();
  if (!expression.is<syntax::Variable>() || !text.starts_with(procedure_mark)) {
    return std::nullopt;
  }
  return std::string(text.substr(procedure_mark.size()));
}

bool is_written_as_data(const syntax::Expression& expression) {
  if (const auto* array = expression.try_as<syntax::Array>()) {
    return std::ranges::all_of(array->elements, [](const syntax::Expression* element) {
      return is_written_as_data(*element);
    });
  }
  if (const auto* prefix = expression.try_as<syntax::Prefix>()) {
    return prefix->is_negation && is_written_as_data(*prefix->operand);
  }
  if (const auto* variable = expression.try_as<syntax::Variable>()) {
    const syntax::Path& path = variable->path;
    return path.size() == 2 && scalar_named(path[0].name.text()) &&
           (path[1].name == "inf" || path[1].name == "nan");
  }
  return expression.is<syntax::Literal>();
}

Script::Script(std::string_view text) : file_("<script>", as_program(text)) {
  if (trimmed(text).empty()) {
    throw UserError("the script's expression is missing");
  }
  const syntax::ParseResult parsed = syntax::parse(file_, arena_);
  if (!parsed.errors.empty()) {
    throw UserError(fmt::format("in the script: {}", parsed.errors.front().message));
  }
  if (parsed.file.declarations.size() > 1) {
    throw refusal(parsed.file.declarations[1]->span);
  }
  expression_ = parsed.file.declarations.front()->as<syntax::ValueDeclaration>().function.body;
  visit(*expression_);
}

void Script::visit(const syntax::Expression& expression) {
  if (is_written_as_data(expression) || expression.is<syntax::String>() ||
      procedure_named_by(expression)) {
    return;
  }
  if (const auto* variable = expression.try_as<syntax::Variable>()) {
    const std::string name = variable->path.front().name.str();
    if (std::ranges::find(bound_, name) == bound_.end()) {
      functions_.push_back(name);
    }
  } else if (const auto* inner = expression.try_as<syntax::Parenthesised>()) {
    visit(*inner->inner);
  } else if (const auto* tuple = expression.try_as<syntax::Tuple>()) {
    visit_all(tuple->elements);
  } else if (const auto* array = expression.try_as<syntax::Array>()) {
    visit_all(array->elements);
  } else if (const auto* record = expression.try_as<syntax::Record>()) {
    for (const syntax::Record::Field& field : record->fields) {
      visit(*field.value);
    }
  } else if (const auto* binding = expression.try_as<syntax::Let>()) {
    visit(*binding->value);
    const std::size_t outer = bound_.size();
    bind(*binding->pattern);
    visit(*binding->body);
    bound_.resize(outer);
  } else if (const auto* access = expression.try_as<syntax::Access>()) {
    visit_access(*access);
  } else if (const auto* call = expression.try_as<syntax::Apply>()) {
    visit(*call->function);
    visit_all(call->arguments);
  } else {
    throw refusal(expression.span);
  }
}

void Script::visit_all(const std::vector<const syntax::Expression*>& expressions) {
  for (const syntax::Expression* expression : expressions) {
    visit(*expression);
  }
}

void Script::visit_access(const syntax::Access& access) {
  visit(*access.source);
  for (const syntax::Subscript& subscript : access.step.subscripts) {
    if (subscript.is_slice) {
      throw UserError("a script cannot slice an array");
    }
    visit(*subscript.start);
  }
}

void Script::bind(const syntax::Pattern& pattern) {
  if (const auto* variable = pattern.try_as<syntax::NamePattern>()) {
    bound_.push_back(variable->name.str());
  } else if (const auto* inner = pattern.try_as<syntax::ParenthesisedPattern>()) {
    bind(*inner->inner);
  } else if (const auto* tuple = pattern.try_as<syntax::TuplePattern>()) {
    for (const syntax::Pattern* element : tuple->elements) {
      bind(*element);
    }
  } else if (!pattern.is<syntax::WildcardPattern>()) {
    throw UserError(fmt::format("a script cannot have the pattern `{}`", pattern.span.text()));
  }
}

}  // namespace raido::tools
