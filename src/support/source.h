#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace raido {

/// A place in a file, counted from 1. Columns count characters, not bytes.
struct Position {
  int line = 1;
  int column = 1;

  auto operator<=>(const Position&) const = default;
};

class SourceFile {
 public:
  /// Drops a leading byte-order mark. Where no line feed separates two lines, carriage returns
  /// become line feeds.
  SourceFile(std::string path, std::string text);
  /// Stands in for a file whose text is not at hand. Its lines are empty, and its offset `n` is at
  /// `positions[n]`, which must be in order.
  static SourceFile stand_in(std::string path, std::vector<Position> positions);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  Position position(std::uint32_t offset) const;
  /// The text of a line, without its ending.
  std::string_view line(int number) const;

 private:
  std::string path_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  std::vector<std::uint32_t> continuations_;  ///< The bytes that start no character.
  std::vector<Position> positions_;           ///< Only for a stand-in.
};

/// Keeps a file until the process ends, since errors carry spans out of the code that made them.
const SourceFile* keep_for_good(SourceFile file);

/// A range of bytes in a file. Code that the compiler invents has no file.
struct Span {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool operator==(const Span&) const = default;
  std::string_view text() const;
  /// From the start of this span to the end of `last`.
  Span to(Span last) const { return {file, begin, last.end}; }
  /// Whether a cursor at this offset touches the span.
  bool touches(std::uint32_t offset) const { return begin <= offset && offset <= end; }
  /// `file:line:column`
  std::string describe() const;
};

}  // namespace raido
