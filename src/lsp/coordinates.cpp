#include "lsp/coordinates.h"

#include <algorithm>
#include <bit>

namespace raido::lsp {

Coordinates::Coordinates(std::string_view text, bool counts_bytes, std::uint32_t skipped)
    : skipped_(skipped) {
  const auto size = static_cast<std::uint32_t>(text.size());
  std::uint32_t begin = 0;
  int expected = 0;  // The bytes left of a character. Any other byte counts alone, as in Latin-1.
  for (std::uint32_t at = 0; at < size; ++at) {
    const bool is_continuation = expected > 0 && (text[at] & 0xC0) == 0x80;
    expected = is_continuation ? expected - 1 : std::countl_one(std::uint8_t(text[at])) - 1;
    const bool is_second_of_four = at > 0 && (text[at - 1] & 0xF8) == 0xF0;
    if (is_continuation && !is_second_of_four && !counts_bytes) {
      silent_.push_back(at);
    } else if (text[at] == '\n' || text[at] == '\r') {
      lines_.push_back({begin, at});
      at += text.substr(at).starts_with("\r\n") ? 1 : 0;
      begin = at + 1;
    }
  }
  lines_.push_back({begin, size});
}

std::uint32_t Coordinates::units_before(std::uint32_t byte) const {
  return byte -
         static_cast<std::uint32_t>(std::ranges::lower_bound(silent_, byte) - silent_.begin());
}

Coordinates::Position Coordinates::locate(std::uint32_t offset) const {
  const std::uint32_t byte = offset + skipped_;
  const auto line = std::ranges::upper_bound(lines_, byte, {}, &Line::begin) - 1;
  return {static_cast<std::uint32_t>(line - lines_.begin()),
          units_before(std::min(byte, line->end)) - units_before(line->begin)};
}

Json Coordinates::position(std::uint32_t offset) const {
  const auto [line, character] = locate(offset);
  return {{"line", line}, {"character", character}};
}

Json Coordinates::range(std::uint32_t begin, std::uint32_t end) const {
  return {{"start", position(begin)}, {"end", position(end)}};
}

std::uint32_t Coordinates::offset(const Json& position) const {
  const auto number = position.at("line").get<std::uint64_t>();
  const auto character = position.at("character").get<std::uint32_t>();
  std::uint32_t byte = lines_.back().end;
  if (number < lines_.size()) {
    // The last byte of the line with no more units before it than were asked for.
    const Line line = lines_[number];
    const std::uint64_t wanted = std::uint64_t{units_before(line.begin)} + character;
    byte = line.begin;
    for (std::uint32_t high = line.end; byte < high;) {
      const std::uint32_t middle = high - (high - byte) / 2;
      if (units_before(middle) <= wanted) {
        byte = middle;
      } else {
        high = middle - 1;
      }
    }
  }
  return std::max(byte, skipped_) - skipped_;
}

std::uint32_t Coordinates::end_of_line(std::uint32_t offset) const {
  return lines_[locate(offset).line].end - skipped_;
}

}  // namespace raido::lsp
