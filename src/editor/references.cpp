#include "editor/references.h"

#include <set>

#include "editor/describe.h"
#include "editor/tokens.h"
#include "format/dump.h"

namespace raido::editor {
namespace {

using check::Occurrence;

/// A definition, which unlike a span can be ordered.
using Place = std::pair<const SourceFile*, std::uint32_t>;

Place place_of(Span definition) {
  return {definition.file, definition.begin};
}

std::vector<const Unit*> with_all_imports(const Units& roots) {
  std::vector<const Unit*> units;
  std::set<const Unit*> seen;
  for (const auto& root : roots) {
    for (const Unit* unit : check::with_imports(*root)) {
      if (seen.insert(unit).second) {
        units.push_back(unit);
      }
    }
  }
  return units;
}

/// The definitions that must have the same name as this one.
std::set<Place> namesakes(const std::vector<const Unit*>& units, Span definition) {
  std::multimap<Place, Place> links;
  const auto link = [&](Span one, Span other) {
    if (one.file != nullptr && other.file != nullptr) {
      links.emplace(place_of(one), place_of(other));
      links.emplace(place_of(other), place_of(one));
    }
  };
  std::map<std::string_view, const SourceFile*> first_of_file;
  for (const Unit* unit : units) {
    for (const auto& [spec, implementation] : unit->index.implementations) {
      link(spec, implementation);
    }
    const std::vector<Occurrence>& names = unit->index.occurrences;
    const auto [first, is_new] = first_of_file.try_emplace(unit->real_path, unit->source.get());
    if (!is_new) {
      for (const Occurrence& each : names) {
        link(each.span, {first->second, each.span.begin, each.span.end});
      }
    }
    for (std::size_t index = 1; index < names.size(); ++index) {
      if (names[index - 1].span == names[index].span) {
        link(names[index - 1].meaning.definition(), names[index].meaning.definition());
      }
    }
  }
  std::set<Place> found = {place_of(definition)};
  for (std::vector<Place> waiting = {place_of(definition)}; !waiting.empty();) {
    const auto [first, last] = links.equal_range(waiting.back());
    waiting.pop_back();
    for (auto next = first; next != last; ++next) {
      if (found.insert(next->second).second) {
        waiting.push_back(next->second);
      }
    }
  }
  return found;
}

void require_name_like(Name old_name, const std::string& new_name) {
  const SourceFile text("", new_name);
  const std::vector<Token> tokens = syntax::tokenise(text).tokens;
  const TokenKind wanted = is_operator(old_name) ? TokenKind::Operator : TokenKind::Name;
  if (tokens.front().kind != wanted || tokens.front().span.text() != new_name) {
    throw UserError(fmt::format("`{}` is not {}", new_name,
                                is_operator(old_name) ? "an operator" : "a valid name"));
  }
}

/// An error can keep the checker from reaching a use, which would then keep its old name.
void require_all_reached(const Unit& unit, Name name) {
  if (unit.is_sound) {
    return;
  }
  for (const Token& token : unit.syntax.tokens) {
    if (token.name != name || token.kind == TokenKind::Constructor) {
      continue;
    }
    const auto next = unit.index.first_from(token.span.begin);
    const bool is_reached = next != unit.index.occurrences.end() && next->span == token.span;
    const bool is_field = unit.index.part_ending_at(token.span.end) != nullptr ||
                          (is_punned_field(unit, token) && (&token)[1].kind == TokenKind::Equals);
    if (!is_reached && !is_field) {
      throw UserError(fmt::format("an error hides what `{}` means at {}; correct that first",
                                  name.text(), token.span.describe()));
    }
  }
}

/// What each name of the file refers to, as a path and the number of a name in that file. Renaming
/// must leave this as it is.
std::vector<std::pair<std::string_view, std::ptrdiff_t>> resolutions(const Unit& unit) {
  std::map<const SourceFile*, const Unit*> units;
  for (const Unit* each : check::with_imports(unit)) {
    units[each->source.get()] = each;
  }
  std::vector<std::pair<std::string_view, std::ptrdiff_t>> result;
  for (const Occurrence& each : unit.index.occurrences) {
    const Span definition = each.meaning.definition();
    if (definition.file == nullptr) {
      result.emplace_back();
      continue;
    }
    const Unit& home = *units.at(definition.file);
    result.emplace_back(home.path,
                        home.index.first_from(definition.begin) - home.index.occurrences.begin());
  }
  return result;
}

/// The brackets of the syntax tree, which show how operators group whatever they are called.
std::string grouping_of(const Unit& unit) {
  std::string tree = format::dumped(unit.syntax);
  std::erase_if(tree, [](char each) { return each != '(' && each != ')'; });
  return tree;
}

void require_same_meaning(const Unit& before, const Unit& after, const std::string& new_name) {
  if (is_operator(Name(new_name)) && grouping_of(before) != grouping_of(after)) {
    throw UserError(fmt::format("`{}` has another precedence, which would regroup operands in {}",
                                new_name, before.path));
  }
  if (after.errors.size() > before.errors.size()) {
    throw UserError(fmt::format("calling it `{}` would be an error in {}: {}", new_name,
                                before.path, after.errors.front().message));
  }
  const auto old_meanings = resolutions(before);
  const auto new_meanings = resolutions(after);
  const auto changed = std::ranges::mismatch(old_meanings, new_meanings).in1;
  if (changed != old_meanings.end()) {
    const Occurrence& victim = before.index.occurrences[changed - old_meanings.begin()];
    throw UserError(fmt::format("calling it `{}` would change what `{}` means at {}", new_name,
                                victim.name.text(), victim.span.describe()));
  }
}

/// The places where `#[prop(gen(name), shrink(name))]` names a definition of the file's top level.
std::vector<Span> mentions_in_properties(const Unit& unit, const Occurrence& binder) {
  std::vector<Span> found;
  const bool is_top_level = std::ranges::any_of(unit.definitions, [&](const auto& each) {
    return each.first->function.name.span == binder.span;
  });
  const std::vector<Token>& tokens = unit.syntax.tokens;
  for (std::size_t index = 2; is_top_level && index < tokens.size(); ++index) {
    const std::string_view role = tokens[index - 2].span.text();
    // The checker does not index attributes, which tells them from calls.
    if (tokens[index].name == binder.name && (role == "gen" || role == "shrink") &&
        tokens[index - 1].span.text() == "(" &&
        unit.index.occurrence_at(tokens[index].span.begin) == nullptr) {
      found.push_back(tokens[index].span);
    }
  }
  return found;
}

}  // namespace

bool is_private_to_file(const Unit& unit, const Occurrence& name) {
  const check::Symbol* symbol = name.meaning.term.symbol;
  if (symbol == nullptr) {
    return role_of(name.meaning) == Role::TypeParameter;
  }
  // `let xs[i] = 0` ties a local name to an outer one, which may be a module's.
  const auto is_tied_to_member = [](const Occurrence& use, const Occurrence& binder) {
    return use.span == binder.span && use.meaning.term.scheme != nullptr;
  };
  const std::vector<Occurrence>& all = unit.index.occurrences;
  return symbol->kind != check::SymbolKind::Global && symbol->kind != check::SymbolKind::Module &&
         symbol->kind != check::SymbolKind::Intrinsic &&
         std::ranges::adjacent_find(all, is_tied_to_member) == all.end();
}

std::vector<Reference> references(const Units& units, const Occurrence& name) {
  const Span definition = name.meaning.definition();
  const std::vector<const Unit*> all = with_all_imports(units);
  const std::set<Place> wanted = namesakes(all, definition);
  std::vector<Reference> found;
  for (const Unit* unit : all) {
    for (const Occurrence& each : unit->index.occurrences) {
      // What the compiler provides has no definition, and is told apart by its name.
      if (each.name != name.name || !wanted.contains(place_of(each.meaning.definition()))) {
        continue;
      }
      if (found.empty() || found.back().occurrence->span != each.span) {
        found.push_back({unit, &each});
      }
    }
  }
  return found;
}

std::vector<Span> implementations(const Units& units, const Occurrence& name) {
  std::vector<Span> found;
  for (const Unit* unit : with_all_imports(units)) {
    for (const auto& [spec, implementation] : unit->index.implementations) {
      if (spec == name.meaning.definition() && implementation != spec &&
          implementation.file != nullptr && std::ranges::count(found, implementation) == 0) {
        found.push_back(implementation);
      }
    }
  }
  return found;
}

Edit renamed(const Reference& reference, const std::string& new_name) {
  const auto& [unit, name] = reference;
  const bool is_value =
      name->meaning.term.symbol != nullptr && name->meaning.term.module == nullptr;
  if (is_value && is_punned_field(*unit, token_at(*unit, name->span))) {
    return {name->span, fmt::format("{} = {}", name->name.text(), new_name)};
  }
  return {name->span, new_name};
}

std::string edited(const SourceFile& source, std::vector<Edit> edits) {
  std::erase_if(edits, [&](const Edit& each) { return each.span.file != &source; });
  std::ranges::stable_sort(edits, {}, [](const Edit& each) { return each.span.begin; });
  std::string text;
  std::uint32_t copied = 0;
  for (const auto& [span, replacement] : edits) {
    text.append(source.text().substr(copied, span.begin - copied)).append(replacement);
    copied = span.end;
  }
  return text.append(source.text().substr(copied));
}

void require_renamable(const Unit& unit, const Occurrence& name) {
  const bool is_users = std::ranges::any_of(check::with_imports(unit), [&](const Unit* each) {
    return each->source.get() == name.meaning.definition().file &&
           each->origin == check::Origin::User;
  });
  if (!is_users) {
    throw UserError(fmt::format("the name `{}` is fixed by Raido's own files", name.name.text()));
  }
}

std::vector<Edit> rename(const check::Workspace& workspace, const Units& units,
                         const Occurrence& name, const std::string& new_name) {
  require_name_like(name.name, new_name);
  std::vector<Edit> edits;
  std::set<const Unit*> touched;
  for (const Reference& each : references(units, name)) {
    require_renamable(*each.unit, *each.occurrence);
    edits.push_back(renamed(each, new_name));
    for (const Span mention : mentions_in_properties(*each.unit, *each.occurrence)) {
      edits.push_back({mention, new_name});
    }
    touched.insert(each.unit);
  }
  check::Workspace trial = workspace;
  for (const Unit* unit : touched) {
    trial.set_text(unit->path, edited(*unit->source, edits));
  }
  const auto is_touched = [&](const Unit* unit) { return touched.contains(unit); };
  for (const Unit* unit : with_all_imports(units)) {
    if (unit->origin == check::Origin::User &&
        std::ranges::any_of(check::with_imports(*unit), is_touched)) {
      require_all_reached(*unit, name.name);
      require_same_meaning(*unit, *trial.check(unit->path), new_name);
    }
  }
  return edits;
}

}  // namespace raido::editor
