#pragma once

#include "editor/scope.h"

namespace raido::editor {

/// What a piece of text is, for colouring.
enum class Colour : std::uint8_t {
  Keyword,
  Comment,
  String,
  Number,
  Operator,
  Variable,
  Function,
  Module,
  Type,
  TypeParameter,
  Signature,
  Field,
  Constructor,
};

struct Highlight {
  Span span;  ///< Within one line.
  Colour colour;
  const check::Occurrence* name = nullptr;
};

/// The tokens and comments that start in the range, in order. Punctuation is left out.
std::vector<Highlight> highlights(const check::Unit& unit, Span range);

}  // namespace raido::editor
