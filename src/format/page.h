#pragma once

#include <string>
#include <string_view>

#include "format/original.h"
#include "support/temporarily.h"

namespace raido::format {

/// The text being written, with its margin, and the comments that are still to be placed.
///
/// Comments are not in the tree. Most nodes call `comments_before` as they start, which writes all
/// the comments that come earlier in the input and are not yet written. So a comment can only move
/// forward, to the next such node, and none is lost or overtakes another.
class Page {
 public:
  explicit Page(const Original& original) : original(original) {}

  const Original& original;

  /// `text` has no line break.
  void write(std::string_view text);
  /// Writes a prefix operator, which touches its operand unless they would then be read as one
  /// token. For example, `- -x` must not become the comment `--x`.
  void write_prefix(std::string_view sign);
  void new_line();
  /// A line break in a tall construct, and a space in any other.
  void gap(bool is_tall);

  /// Until the end of the scope, new lines start two columns further in.
  [[nodiscard]] Temporarily<int> indent() { return {margin_, margin_ + 2}; }
  /// Until the end of the scope, new lines start at the present column.
  [[nodiscard]] Temporarily<int> align() { return {margin_, column_}; }

  bool has_comments_before(std::uint32_t offset) const;
  /// Writes each comment on a line of its own, and keeps a blank line after those that had one.
  void comments_before(std::uint32_t offset);

  /// The comments before a declaration end with its *documentation* if their last block starts with
  /// `-- |`. This gives the offset at which that block starts, or else `offset`.
  std::uint32_t documentation_before(std::uint32_t offset) const;
  /// As `comments_before`, but holds back the documentation.
  void comments_before_documentation(std::uint32_t offset);
  /// As `comments_before`, for a declaration whose keyword is at `offset`. Its documentation is set
  /// apart from the comments above, and touches the declaration.
  void comments_before_declaration(std::uint32_t offset);
  /// Writes the comments as far as the end of the file's documentation, if it has any before
  /// `offset`, and then a blank line.
  void file_documentation_before(std::uint32_t offset);

  /// Adds the comments that remain, and gives the whole text.
  std::string finish();

 private:
  /// Writes the comments before `limit`, which lead up to the code at `code`.
  void write_comments(std::uint32_t limit, std::uint32_t code);
  /// The index of the first comment after the block of neighbouring lines that starts at `index`.
  std::size_t end_of_block(std::size_t index) const;
  void write_block(std::size_t end);

  std::string text_;
  int margin_ = 0;
  int column_ = 0;             ///< In characters, and counting a margin that is not yet written.
  bool is_line_empty_ = true;  ///< The margin is written with the first text, so none is left bare.
  bool follows_prefix_ = false;
  std::size_t next_comment_ = 0;
};

}  // namespace raido::format
