#include "doc/links.h"

#include "check/workspace.h"
#include "support/text.h"

namespace raido::doc {
namespace {

check::Meaning look_up(const check::Environment& members, std::string_view path,
                       std::string_view name_space) {
  const std::size_t dot = path.find('.');
  if (const check::Term* outer =
          dot != std::string_view::npos ? members.terms.find(Name(path.substr(0, dot))) : nullptr) {
    const bool is_structure = outer->module != nullptr && outer->module->members != nullptr;
    return is_structure ? look_up(*outer->module->members, path.substr(dot + 1), name_space)
                        : check::Meaning();
  }
  const auto meaning_of = [](const auto* found) {
    return found != nullptr ? check::Meaning(*found) : check::Meaning();
  };
  const Name name(path);
  if (name_space == "term") {
    return meaning_of(members.terms.find(name));
  }
  return name_space == "type" ? meaning_of(members.types.find(name))
                              : meaning_of(members.signatures.find(name));
}

}  // namespace

std::string address_of(const Page& page, const Item& item) {
  return percent_encoded(page.file) + "#" + percent_encoded(item.anchor);
}

Links::Links(const std::vector<Page>& pages) {
  for (const Page& page : pages) {
    files_[page.unit] = percent_encoded(page.file);
    add(page, page.items);
    for (const check::Unit* unit : check::with_imports(*page.unit)) {
      units_[unit->source.get()] = unit;
    }
  }
}

void Links::add(const Page& page, const std::vector<Item>& items) {
  for (const Item& item : items) {
    if (const Span definition = item.meaning.definition(); definition.file != nullptr) {
      definitions_.try_emplace({definition.file, definition.begin}, address_of(page, item));
    }
    add(page, item.members);
  }
}

std::string Links::to_definition(Span definition) const {
  const auto found = definitions_.find({definition.file, definition.begin});
  return found != definitions_.end() ? found->second : "";
}

std::string Links::to_file(const check::Unit& unit) const {
  const auto found = files_.find(&unit);
  return found != files_.end() ? found->second : "";
}

check::Meaning Links::resolve(const Mention& mention, Span place) const {
  const check::Unit& unit = *units_.at(place.file);
  if (!mention.file.empty()) {
    const std::string path = check::imported_path(unit.path, mention.file);
    const auto other =
        std::ranges::find(units_, path, [](const auto& each) { return each.second->path; });
    return other != units_.end()
               ? look_up(*other->second->module.module->members, mention.name, mention.name_space)
               : check::Meaning();
  }
  // A layer has all the names of its module, so a comment may mention what is declared after it.
  for (auto layer = unit.index.layers.rbegin(); layer != unit.index.layers.rend(); ++layer) {
    if (layer->environment != nullptr && layer->region.touches(place.begin)) {
      const check::Meaning found = look_up(*layer->environment, mention.name, mention.name_space);
      if (found.term.symbol != nullptr || found.type != nullptr || found.signature != nullptr) {
        return found;
      }
    }
  }
  return {};
}

}  // namespace raido::doc
