#pragma once

#include <functional>

namespace raido {

/// Runs `work` on a stack deep enough for the recursive passes at the limits of nesting, and
/// passes on what it throws.
void run_on_large_stack(const std::function<void()>& work);

/// True when work started by `run_on_large_stack` should stop recursing.
bool stack_is_nearly_full();

}  // namespace raido
