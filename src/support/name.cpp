#include "support/name.h"

#include <mutex>
#include <unordered_set>

namespace raido {
namespace {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

}  // namespace

Name::Name(std::string_view text) {
  static std::mutex mutex;
  static auto& table = *new std::unordered_set<std::string, TextHash, std::equal_to<>>();
  if (text.empty()) {
    return;
  }
  const std::lock_guard lock(mutex);
  auto found = table.find(text);
  text_ = &*(found != table.end() ? found : table.emplace(text).first);
}

}  // namespace raido
