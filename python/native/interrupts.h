// Lets Ctrl-C stop a call that runs without the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "raido/detail/module.hpp"

namespace raido::python {

/// The flag that a SIGINT will set during the next call. It is null unless this is Python's main
/// thread, and the signal would raise `KeyboardInterrupt`. Needs the GIL.
detail::StopFlag watch_for_interrupt();

}  // namespace raido::python
