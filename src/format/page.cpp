#include "format/page.h"

#include <algorithm>
#include <limits>

#include "support/text.h"
#include "syntax/documentation.h"

namespace raido::format {
namespace {

/// Without a limit, the text of deeply nested code would grow with the square of its depth.
constexpr int widest_margin = 400;

bool starts_documentation(Span comment) {
  return comment.text().starts_with("-- |");
}

/// A comment that moves down from the end of a line must not join a directive of a literate
/// program, which would then be prose.
bool would_hide_directive(Span comment, Span next) {
  return next.text().starts_with("-- >") && comment.file->position(comment.begin).column > 1 &&
         next.file->position(next.begin).column == 1;
}

}  // namespace

void Page::write(std::string_view text) {
  if (is_line_empty_) {
    text_.append(column_, ' ');
    is_line_empty_ = false;
  }
  if (std::exchange(follows_prefix_, false) && text.find_first_of("-!*") == 0) {
    write(" ");
  }
  text_ += text;
  for (const char byte : text) {
    const bool starts_character = (byte & 0xC0) != 0x80;
    column_ += starts_character ? 1 : 0;
  }
}

void Page::write_prefix(std::string_view sign) {
  write(sign);
  follows_prefix_ = true;
}

void Page::new_line() {
  text_ += '\n';
  column_ = std::min(margin_, widest_margin);
  is_line_empty_ = true;
}

void Page::gap(bool is_tall) {
  if (is_tall) {
    new_line();
  } else {
    write(" ");
  }
}

bool Page::has_comments_before(std::uint32_t offset) const {
  const std::vector<Span>& comments = original.comments();
  return next_comment_ < comments.size() && comments[next_comment_].begin < offset;
}

void Page::comments_before(std::uint32_t offset) {
  write_comments(offset, offset);
}

void Page::write_comments(std::uint32_t limit, std::uint32_t code) {
  const std::vector<Span>& comments = original.comments();
  while (has_comments_before(limit)) {
    const Span comment = comments[next_comment_++];
    write(trimmed(comment.text()));
    new_line();
    const std::uint32_t next = has_comments_before(limit) ? comments[next_comment_].begin : code;
    if (original.line(next) > original.line(comment.begin) + 1 ||
        (has_comments_before(limit) && would_hide_directive(comment, comments[next_comment_]))) {
      new_line();
    }
  }
}

std::size_t Page::end_of_block(std::size_t index) const {
  const std::vector<Span>& comments = original.comments();
  do {
    ++index;
  } while (index < comments.size() &&
           original.are_neighbours(comments[index - 1], comments[index]));
  return index;
}

void Page::write_block(std::size_t end) {
  for (; next_comment_ < end; ++next_comment_) {
    write(trimmed(original.comments()[next_comment_].text()));
    new_line();
  }
}

std::uint32_t Page::documentation_before(std::uint32_t offset) const {
  const std::vector<Span>& comments = original.comments();
  std::uint32_t start = offset;
  for (std::size_t index = next_comment_;
       index < comments.size() && comments[index].begin < offset;) {
    const bool is_documentation = starts_documentation(comments[index]);
    start = is_documentation ? comments[index].begin : offset;
    index = is_documentation ? end_of_block(index) : index + 1;
  }
  return start;
}

void Page::comments_before_documentation(std::uint32_t offset) {
  write_comments(documentation_before(offset), offset);
}

void Page::comments_before_declaration(std::uint32_t offset) {
  comments_before_documentation(offset);
  if (has_comments_before(offset)) {
    write_block(end_of_block(next_comment_));
  }
}

void Page::file_documentation_before(std::uint32_t offset) {
  const std::vector<Span>& comments = original.comments();
  const auto first = std::ranges::find_if(comments, starts_documentation);
  if (syntax::file_documentation(comments, original.token_from(0)).file != nullptr &&
      first->begin < offset) {
    comments_before(first->begin);
    write_block(end_of_block(next_comment_));
    new_line();
  }
}

std::string Page::finish() {
  if (!is_line_empty_) {
    new_line();
  }
  constexpr std::uint32_t everything = std::numeric_limits<std::uint32_t>::max();
  if (has_comments_before(everything)) {
    if (!text_.empty()) {
      new_line();
    }
    write_comments(everything, original.comments().back().end);
  }
  return std::move(text_);
}

}  // namespace raido::format
