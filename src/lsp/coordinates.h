#pragma once

#include <vector>

#include "lsp/protocol.h"

namespace raido::lsp {

/// Converts between offsets into a text and the protocol's positions. Those count lines from 0,
/// whether they end in a line feed, a carriage return or both, and count UTF-16 units along a line.
class Coordinates {
 public:
  /// If `counts_bytes`, positions count bytes along a line instead. Offsets start after the first
  /// `skipped` bytes, which are a byte-order mark.
  Coordinates(std::string_view text, bool counts_bytes, std::uint32_t skipped = 0);

  struct Position {
    std::uint32_t line;
    std::uint32_t character;
  };

  Position locate(std::uint32_t offset) const;
  Json position(std::uint32_t offset) const;
  Json range(std::uint32_t begin, std::uint32_t end) const;
  /// A position past the end of its line, or of the text, stands for that end.
  std::uint32_t offset(const Json& position) const;
  /// Where the line that holds `offset` ends.
  std::uint32_t end_of_line(std::uint32_t offset) const;

 private:
  struct Line {
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// The number of units before a byte of the whole text.
  std::uint32_t units_before(std::uint32_t byte) const;

  std::uint32_t skipped_;
  std::vector<Line> lines_;
  /// The bytes that add no unit, in order: all of a character's but one, or two where it takes a
  /// surrogate pair.
  std::vector<std::uint32_t> silent_;
};

}  // namespace raido::lsp
