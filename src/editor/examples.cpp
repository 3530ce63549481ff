#include "editor/examples.h"

#include "support/text.h"

namespace raido::editor {
namespace {

constexpr std::string_view example_mark = ">>>";
constexpr std::string_view continuation_mark = "...";

/// What a comment says, without its marks.
std::string_view words_in(Span comment) {
  const std::string_view text = trimmed(comment.text().substr(2));
  return text.starts_with("| >>>") ? text.substr(2) : text;
}

/// Whether the comment starts a doc comment, a test block or a directive, and so is no result.
bool starts_something_else(Span comment) {
  const std::string_view text = comment.text();
  return text.starts_with("-- |") || text.starts_with("-- ==") || text.starts_with("-- > ");
}

/// The text of its line before a span.
std::string_view indentation_of(Span span) {
  const std::string_view before = span.file->text().substr(0, span.begin);
  return before.substr(before.rfind('\n') + 1);
}

/// A comment ends before its line feed, but holds any carriage return.
std::uint32_t end_of_words(Span comment) {
  return comment.end - (comment.text().ends_with('\r') ? 1 : 0);
}

}  // namespace

std::vector<Example> examples(const check::Unit& unit) {
  std::vector<Example> found;
  std::uint32_t open_until = 0;  // The end of the last example's last line so far.
  for (const Span comment : unit.syntax.comments) {
    const std::string_view indentation = indentation_of(comment);
    const std::string_view words = words_in(comment);
    const std::uint32_t end = end_of_words(comment);
    if (!trimmed(indentation).empty() || words.empty()) {
      continue;
    }
    if (words.starts_with(example_mark)) {
      found.push_back({{comment.file, comment.begin, end},
                       std::string(trimmed(words.substr(example_mark.size()))),
                       {comment.file, end, end}});
    } else if (found.empty() || comment.begin != open_until + 1 + indentation.size() ||
               starts_something_else(comment)) {
      continue;
    } else if (Example& last = found.back();
               words.starts_with(continuation_mark) && last.result.text().empty()) {
      last.expression.append("\n").append(words.substr(continuation_mark.size()));
      last.span.end = last.result.begin = last.result.end = end;
    } else {
      last.result.end = end;
    }
    open_until = comment.end;
  }
  std::erase_if(found, [](const Example& each) { return each.expression.empty(); });
  return found;
}

Edit with_result(const Example& example, std::string_view result) {
  const std::string_view file = example.span.file->text();
  const std::string_view ending = file.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  std::string text;
  for (const std::string_view line : lines_of(result)) {
    // An empty line would cut the result in two.
    if (!trimmed(line).empty()) {
      text += fmt::format("{}{}-- {}", ending, indentation_of(example.span), line);
    }
  }
  return {example.result, text};
}

std::string with_fenced_examples(std::string_view documentation) {
  constexpr std::string_view fence = "~~~~~~";
  std::string text;
  bool is_in_example = false;
  bool is_in_users_block = false;
  for (const std::string_view line : lines_of(documentation)) {
    if (is_in_example && trimmed(line).empty()) {
      text.append(fence).push_back('\n');
      is_in_example = false;
    } else if (!is_in_example && (line.starts_with("```") || line.starts_with("~~~"))) {
      is_in_users_block = !is_in_users_block;
    } else if (!is_in_example && !is_in_users_block && line.starts_with(example_mark)) {
      text.append(fence).append("futhark\n");
      is_in_example = true;
    }
    text.append(line).push_back('\n');
  }
  return is_in_example ? text.append(fence) : std::string(trimmed(text));
}

}  // namespace raido::editor
