// The commands that show what the front end sees at a small scale: `query` and `tokens`.

#include <fmt/format.h>

#include "check/workspace.h"
#include "cli/command.h"
#include "cli/options.h"
#include "editor/hover.h"
#include "support/file.h"
#include "support/text.h"

namespace raido::cli {
namespace {

/// `file:line:column-column`, where the second column is the one after the end.
std::string extent_of(Span span) {
  return fmt::format("{}-{}", span.describe(), span.file->position(span.end).column);
}

std::uint32_t offset_of(const SourceFile& source, Position wanted) {
  const auto size = static_cast<std::uint32_t>(source.text().size());
  for (std::uint32_t offset = 0; offset <= size; ++offset) {
    const bool starts_character = offset == size || (source.text()[offset] & 0xC0) != 0x80;
    if (starts_character && source.position(offset) == wanted) {
      return offset;
    }
  }
  throw UserError(
      fmt::format("{} has no column {} in line {}", source.path(), wanted.column, wanted.line));
}

int query(int argc, char** argv) {
  bool is_strict = false;
  const std::vector<std::string> words =
      parse_options(argc, argv, "[options] PROGRAM LINE COLUMN", {strict_option(is_strict)});
  if (words.size() != 3) {
    throw UserError("name a program, a line and a column");
  }
  const auto number = [](const std::string& text, std::string_view what) {
    return static_cast<int>(std::min<std::int64_t>(whole_number(text, what, 1), INT32_MAX));
  };
  check::Workspace workspace({.is_strict = is_strict, .is_for_editor = true});
  const auto unit = workspace.check(words[0]);
  const Position place{number(words[1], "the line"), number(words[2], "the column")};
  const std::optional<editor::Hover> found = editor::hover(*unit, offset_of(*unit->source, place));
  if (!found) {
    fmt::print("No information available.\n");
    return 0;
  }
  fmt::print("Name: {}\nPosition: {}\n", found->span.text(), extent_of(found->span));
  if (!found->type.empty()) {
    fmt::print("Type: {}\n", found->type);
  }
  if (found->definition.file != nullptr) {
    fmt::print("Definition: {}\n", extent_of(found->definition));
  }
  if (!found->documentation.empty()) {
    fmt::print("\n{}\n", found->documentation);
  }
  return 0;
}

std::string_view kind_of(const syntax::Token& token) {
  switch (token.kind) {
    case syntax::TokenKind::Name: return "name";
    case syntax::TokenKind::Constructor: return "constructor";
    case syntax::TokenKind::Operator: return "operator";
    case syntax::TokenKind::Number: return "number";
    case syntax::TokenKind::Character: return "character";
    case syntax::TokenKind::String: return "string";
    default: return syntax::is_keyword(token.kind) ? "keyword" : "punctuation";
  }
}

int tokens(int argc, char** argv) {
  const std::string path = only_program(parse_options(argc, argv, "PROGRAM", {}));
  const SourceFile& source = *keep_for_good({path, read_file(path)});
  syntax::Tokens found = syntax::tokenise(source);
  if (!found.errors.empty()) {
    throw CompileError(std::move(found.errors));
  }
  const auto print = [&](Span span, std::string_view kind) {
    const auto [line, column] = source.position(span.begin);
    fmt::print("{}:{} {} {}\n", line, column, kind, trimmed(span.text()));
  };
  auto comment = found.comments.begin();
  for (const syntax::Token& token : found.tokens) {
    const bool is_end = token.kind == syntax::TokenKind::End;
    for (; comment != found.comments.end() && (is_end || comment->begin < token.span.begin);
         ++comment) {
      print(*comment, "comment");
    }
    if (!is_end) {
      print(token.span, kind_of(token));
    }
  }
  return 0;
}

const Command query_command("query", "Describe the name at a place in a program.", query);
const Command tokens_command("tokens", "List a program's tokens and comments.", tokens);

}  // namespace
}  // namespace raido::cli
