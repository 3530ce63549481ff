#include "check/types/source_index.h"

namespace raido::check {
namespace {

Span without_brackets(const syntax::Identifier& name) {
  const std::size_t start = name.span.text().find(name.name.text());
  if (start == std::string_view::npos) {
    return name.span;
  }
  const auto begin = static_cast<std::uint32_t>(name.span.begin + start);
  return {name.span.file, begin, begin + static_cast<std::uint32_t>(name.name.text().size())};
}

/// Sorts by the key, and keeps the last of those that have the same.
template <class Item, class Key>
void keep_latest(std::vector<Item>& items, Key key) {
  std::ranges::reverse(items);
  std::ranges::stable_sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

}  // namespace

void SourceIndex::add_use(const syntax::Identifier& name, const Meaning& meaning) {
  occurrences.push_back({without_brackets(name), name.name, meaning});
}

void SourceIndex::add_binder(const syntax::Identifier& name, const Meaning& meaning) {
  if (!name.name.empty()) {
    occurrences.push_back({without_brackets(name), name.name, meaning, true});
  }
}

void SourceIndex::finish() {
  keep_latest(occurrences,
              [](const Occurrence& each) { return std::pair(each.span.begin, each.is_binder); });
  keep_latest(parts, [](const Part& each) { return each.span.end; });
  keep_latest(functions, [](const Definition& each) { return each.written->name.span.begin; });
  keep_latest(unannotated, [](const Symbol* each) { return each->span.begin; });
  std::ranges::stable_sort(layers, {}, [](const Layer& each) { return each.region.begin; });
}

std::vector<Occurrence>::const_iterator SourceIndex::first_from(std::uint32_t offset) const {
  return std::ranges::lower_bound(occurrences, offset, {},
                                  [](const Occurrence& each) { return each.span.begin; });
}

const Occurrence* SourceIndex::occurrence_at(std::uint32_t offset) const {
  const auto after = first_from(offset + 1);
  if (after == occurrences.begin() || !after[-1].span.touches(offset)) {
    return nullptr;
  }
  return &*first_from(after[-1].span.begin);
}

const SourceIndex::Part* SourceIndex::part_ending_at(std::uint32_t offset) const {
  const auto found =
      std::ranges::lower_bound(parts, offset, {}, [](const Part& each) { return each.span.end; });
  return found != parts.end() && found->span.end == offset ? &*found : nullptr;
}

}  // namespace raido::check
