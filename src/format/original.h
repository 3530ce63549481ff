#pragma once

#include <vector>

#include "syntax/lexer.h"

namespace raido::format {

/// What the formatter must know of its input that the syntax tree does not record: the lines, the
/// comments, and where keywords and brackets are.
class Original {
 public:
  explicit Original(const SourceFile& source);

  int line(std::uint32_t offset) const { return source_.position(offset).line; }
  /// Whether the span takes more than one line.
  bool is_tall(Span span) const { return line(span.begin) != line(span.end); }
  const std::vector<Span>& comments() const { return input_.comments; }

  /// The first token that starts at `offset` or later.
  const syntax::Token& token_from(std::uint32_t offset) const;
  /// The last token that starts before `offset`. There must be one.
  const syntax::Token& token_before(std::uint32_t offset) const;
  /// The span together with the token on each side of it.
  Span with_brackets(Span span) const;

  /// Whether nothing but one line break and spaces lie between the two spans.
  bool are_neighbours(Span first, Span second) const;

 private:
  const SourceFile& source_;
  syntax::Tokens input_;
};

}  // namespace raido::format
