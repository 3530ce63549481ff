#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace raido {

/// An interned string: copied, compared and hashed as a pointer, and valid for the whole process.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);

  std::string_view text() const { return text_ != nullptr ? *text_ : std::string_view(); }
  std::string str() const { return std::string(text()); }
  bool empty() const { return text_ == nullptr; }

  bool operator==(const Name&) const = default;
  bool operator==(std::string_view other) const { return text() == other; }
  /// Alphabetical, so that sorting by name is the same in every run.
  bool operator<(const Name& other) const { return text() < other.text(); }

 private:
  friend struct std::hash<Name>;
  const std::string* text_ = nullptr;
};

}  // namespace raido

template <>
struct std::hash<raido::Name> {
  std::size_t operator()(raido::Name name) const noexcept {
    return std::hash<const void*>()(name.text_);
  }
};
