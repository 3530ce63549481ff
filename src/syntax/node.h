#pragma once

#include "support/error.h"

namespace raido::syntax {

/// The root of a family of nodes, told apart by a tag.
template <class Kind>
struct Tagged {
  Kind kind{};

  template <class T>
  bool is() const {
    return kind == T::tag;
  }

  /// Null if the node is of another kind.
  template <class T>
  const T* try_as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }

  template <class T>
  T* try_as() {
    return is<T>() ? static_cast<T*>(this) : nullptr;
  }

  template <class T>
  const T& as() const {
    require(is<T>());
    return static_cast<const T&>(*this);
  }

  template <class T>
  T& as() {
    require(is<T>());
    return static_cast<T&>(*this);
  }

 private:
  static void require(bool right_kind) {
    if (!right_kind) {
      throw InternalError("a node of the program is not of the expected kind");
    }
  }
};

/// The base of the member of `Family` that has the tag `Tag`.
template <class Family, auto Tag>
struct Node : Family {
  static constexpr auto tag = Tag;
  Node() { this->kind = Tag; }
};

}  // namespace raido::syntax
