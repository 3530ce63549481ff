// A call has no brackets or commas, so this reads back over the atoms before the cursor. The first
// of them is the function, and their number tells which argument is being written.

#include "editor/call.h"

#include "editor/describe.h"
#include "editor/tokens.h"

namespace raido::editor {
namespace {

bool is_part_of_atom(TokenKind kind) {
  using enum TokenKind;
  return kind == Name || kind == Number || kind == Character || kind == String || kind == Dot ||
         kind == Constructor || kind == True || kind == False || kind == Hole ||
         syntax::closes_bracket(kind);
}

struct Atoms {
  const Token* first = nullptr;
  std::size_t count = 0;
};

/// The run of atoms that ends with `last`.
Atoms atoms_up_to(const Unit& unit, const Token* last) {
  Atoms atoms;
  for (const Token* each = last; each != nullptr && is_part_of_atom(each->kind);
       each = previous(unit, *each)) {
    if (syntax::closes_bracket(each->kind)) {
      each = enclosing_bracket(unit, *each);
    }
    if (each == nullptr || each->kind == TokenKind::AttributeStart) {
      break;
    }
    const bool continues = follows(unit, *each, TokenKind::Dot) || each->kind == TokenKind::Dot ||
                           (each->kind == TokenKind::LeftBracket && each->is_attached);
    atoms = {each, atoms.count + (continues ? 0 : 1)};
  }
  return atoms;
}

/// The value that the path which starts at `first` names, or null.
const check::Occurrence* value_named_at(const Unit& unit, const Token* first) {
  while (first->kind == TokenKind::Name && first[1].kind == TokenKind::Dot) {
    first += 2;
  }
  const check::Occurrence* name =
      first->kind == TokenKind::Name ? unit.index.occurrence_at(first->span.begin) : nullptr;
  return name != nullptr && !name->is_binder && type_of(name->meaning.term) != nullptr ? name
                                                                                       : nullptr;
}

Call describe_call(const Unit& unit, const check::Occurrence& function) {
  const Describer describer(unit, scope_at(unit, function.span.end));
  check::Printer printer = describer.printer();
  Call call{function.name.str() + " : ", {}, 0, describer.documentation(function.meaning)};
  const Arrows arrows = arrows_of(type_of(function.meaning.term), printer);
  for (const std::string& parameter : arrows.parameters) {
    call.parameters.emplace_back(call.signature.size(), call.signature.size() + parameter.size());
    call.signature += parameter + " -> ";
  }
  call.signature += arrows.result;
  return call;
}

/// The call whose atoms end with `last`. `is_finished` says that the cursor is past that atom.
std::optional<Call> call_ending_with(const Unit& unit, const Token* last, bool is_finished) {
  const Atoms atoms = atoms_up_to(unit, last);
  const std::size_t before_cursor = atoms.count - (is_finished || atoms.count == 0 ? 0 : 1);
  const check::Occurrence* function =
      before_cursor > 0 ? value_named_at(unit, atoms.first) : nullptr;
  if (function == nullptr) {
    return std::nullopt;
  }
  Call call = describe_call(unit, *function);
  call.current = before_cursor - 1;
  return call.current < call.parameters.size() ? std::optional(call) : std::nullopt;
}

}  // namespace

std::optional<Call> call_at(const Unit& unit, std::uint32_t offset) {
  const Token* last = token_before(unit, offset);
  if (last == nullptr || is_in_comment(unit, offset)) {
    return std::nullopt;
  }
  std::optional<Call> call = call_ending_with(unit, last, last->span.end < offset);
  // Otherwise the cursor may be in brackets that are an argument.
  for (const Token* bracket = enclosing_bracket(unit, last[1]); !call && bracket != nullptr;
       bracket = enclosing_bracket(unit, *bracket)) {
    const bool is_index = bracket->kind == TokenKind::LeftBracket && bracket->is_attached;
    call = call_ending_with(unit, previous(unit, *bracket), !is_index);
  }
  return call;
}

}  // namespace raido::editor
