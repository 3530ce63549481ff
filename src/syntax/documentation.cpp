#include "syntax/documentation.h"

#include <algorithm>

#include "support/text.h"

namespace raido::syntax {
namespace {

constexpr std::string_view documentation_mark = "-- |";

bool is_on_next_line(Span above, Span below) {
  const Span gap{above.file, above.end, below.begin};
  return std::ranges::count(gap.text(), '\n') == 1;
}

std::vector<Span> doc_comments_between(const std::vector<Span>& comments, std::uint32_t from,
                                       std::uint32_t to) {
  std::vector<Span> found;
  auto next = std::ranges::lower_bound(comments, from, {}, &Span::begin);
  for (; next != comments.end() && next->begin < to; ++next) {
    // A line that starts with a bar may be a row of a table, so it starts no second comment.
    if (!found.empty() && is_on_next_line(found.back(), *next)) {
      found.back().end = next->end;
    } else if (next->text().starts_with(documentation_mark)) {
      found.push_back(*next);
    }
  }
  return found;
}

}  // namespace

Span documentation_between(const std::vector<Span>& comments, std::uint32_t from,
                           std::uint32_t to) {
  const std::vector<Span> found = doc_comments_between(comments, from, to);
  return found.empty() ? Span() : found.back();
}

Span file_documentation(const std::vector<Span>& comments, const Token& first) {
  const bool is_empty = first.kind == TokenKind::End;
  const std::vector<Span> found =
      doc_comments_between(comments, 0, is_empty ? UINT32_MAX : first.span.begin);
  if (found.empty()) {
    return {};
  }
  const bool is_on_definition = !is_empty && first.kind != TokenKind::Import &&
                                first.kind != TokenKind::Open &&
                                is_on_next_line(found.front(), first.span);
  return is_on_definition ? Span() : found.front();
}

std::string documentation_text(Span documentation) {
  std::string text;
  for (std::string_view line : lines_of(documentation.text())) {
    line = trimmed(line);
    line.remove_prefix(text.empty() ? documentation_mark.size() : 2);
    line.remove_prefix(line.starts_with(' ') ? 1 : 0);
    text.append(line).push_back('\n');
  }
  return std::string(trimmed(text));
}

}  // namespace raido::syntax
