// The handlers through which XLA calls operators, with no Python on the way.
#pragma once

#include "operators.h"

namespace raido::python {

/// Lets XLA's calls find the operator by their one attribute, which is `key`. XLA does not say when
/// it has finished with a compiled function, so the operator is kept for good.
void offer_to_xla(Operator& made, std::int64_t key);

/// A function of the type `XLA_FFI_Handler`.
void* xla_handler(bool is_for_cuda);

}  // namespace raido::python
