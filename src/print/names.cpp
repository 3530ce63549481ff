#include "print/names.h"

#include <fmt/format.h>

#include <utility>

namespace raido::print {
namespace {

Code stem_of(std::string_view wish) {
  constexpr std::size_t longest = 40;
  Code stem;
  for (const char character : wish.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(character);
    if (std::isalpha(byte) != 0 || (!stem.empty() && is_identifier({&character, 1}))) {
      stem += static_cast<char>(std::tolower(byte));  // `M_PI_2` is a macro.
    }
  }
  return stem.empty() ? "t" : stem;
}

}  // namespace

Names::Names(const loops::Program& program) {
  for (const loops::Function& function : program.functions) {
    (*this)(function.name);
  }
  for (const loops::Table& table : program.tables) {
    (*this)(table.name);
  }
  for (const Expression global : program.globals) {
    (*this)(global);
  }
  outer_ = std::exchange(local_, {});
  outer_counts_ = std::exchange(local_counts_, {});
}

const Code& Names::operator()(Expression named) {
  if (const auto found = outer_.find(named); found != outer_.end()) {
    return found->second;
  }
  Code& name = local_[named];
  if (name.empty()) {
    name = fresh(named->text);
  }
  return name;
}

Code Names::fresh(std::string_view wish) {
  const Code stem = stem_of(wish);
  const auto outer = outer_counts_.find(stem);
  return fmt::format("{}_{}", stem,
                     ++local_counts_[stem] + (outer != outer_counts_.end() ? outer->second : 0));
}

void Names::begin_function() {
  local_.clear();
  local_counts_.clear();
}

}  // namespace raido::print
