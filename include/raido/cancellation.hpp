#pragma once

#include <memory>

namespace raido {
namespace detail {
struct Binding;
}

/// A way to stop the calls of functions that are `cancelled_by` it. Its copies share one state.
class Cancellation {
 public:
  Cancellation() = default;
  // It has no moves, which would leave one without a state.
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;

  /// Stops the running calls, and any later ones. Any thread or signal handler may use it.
  void cancel() const noexcept { __atomic_store_n(flag_.get(), 1, __ATOMIC_RELAXED); }
  bool is_cancelled() const noexcept { return __atomic_load_n(flag_.get(), __ATOMIC_RELAXED) != 0; }

 private:
  friend struct detail::Binding;

  std::shared_ptr<int> flag_ = std::make_shared<int>(0);
};

}  // namespace raido
