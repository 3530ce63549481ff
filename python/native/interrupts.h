// Lets Ctrl-C stop a call that runs without the GIL.
#pragma once

#include "raido/detail/module.hpp"

namespace raido::python {

/// While it lasts, SIGINT sets its flag, if this is Python's main thread and the signal would raise
/// `KeyboardInterrupt`. Otherwise the flag is null. Making one needs the GIL.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  ~InterruptWatch();

  detail::StopFlag flag() const { return flag_; }

 private:
  detail::StopFlag flag_ = nullptr;
};

/// Looks up what a watch needs to know of Python, when the module is imported.
void prepare_for_interrupts();

}  // namespace raido::python
