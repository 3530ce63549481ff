#include "format/original.h"

#include <algorithm>

namespace raido::format {

Original::Original(const SourceFile& source) : source_(source), input_(syntax::tokenise(source)) {}

const syntax::Token& Original::token_from(std::uint32_t offset) const {
  return *std::partition_point(
      input_.tokens.begin(), input_.tokens.end() - 1,
      [&](const syntax::Token& token) { return token.span.begin < offset; });
}

const syntax::Token& Original::token_before(std::uint32_t offset) const {
  return *(&token_from(offset) - 1);
}

Span Original::with_brackets(Span span) const {
  return token_before(span.begin).span.to(token_from(span.end).span);
}

bool Original::are_neighbours(Span first, Span second) const {
  return line(second.begin) == line(first.end) + 1 &&
         source_.text().find_first_not_of(" \t\n\v\f\r", first.end) == second.begin;
}

}  // namespace raido::format
