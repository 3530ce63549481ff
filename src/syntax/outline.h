#pragma once

// The names that a file declares, nested as its modules and module types are.

#include "syntax/modules.h"

namespace raido::syntax {

enum class NameKind : std::uint8_t { Value, Type, Module, Signature };

/// A declaration or a spec that has a name.
struct Heading {
  NameKind kind;
  Identifier name;
  Span span;
  Span documentation;
  bool is_local = false;
  const Declaration* declaration = nullptr;  ///< Null for a spec.
  const Spec* spec = nullptr;
  std::vector<Heading> members;  ///< In the order of the file.
};

/// What an `open` declares counts as declared beside it.
std::vector<Heading> outline(const File& file);

/// The heading, at any depth, whose name starts at `offset`; or null.
const Heading* heading_at(const std::vector<Heading>& outline, std::uint32_t offset);

}  // namespace raido::syntax
