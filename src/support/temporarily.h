#pragma once

#include <type_traits>
#include <utility>

namespace raido {

/// Gives a variable another value until the end of the scope.
template <class T>
class Temporarily {
 public:
  Temporarily(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Temporarily(const Temporarily&) = delete;
  ~Temporarily() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

}  // namespace raido
