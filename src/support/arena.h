#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace raido {

/// Owns nodes that point at each other freely and all die together.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    T* node = new (allocate(sizeof(T))) T{std::forward<Arguments>(arguments)...};
    if constexpr (!std::is_trivially_destructible_v<T>) {
      destructors_.emplace_back(node, [](void* object) { static_cast<T*>(object)->~T(); });
    }
    return node;
  }

 private:
  void* allocate(std::size_t size);

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;
  std::vector<std::pair<void*, void (*)(void*)>> destructors_;
};

}  // namespace raido
