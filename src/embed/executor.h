#pragma once

// The two ways to run a module: on the interpreter (interpreter.cpp), or as machine code
// (native.cpp).

#include "api/product.h"
#include "driver/pipeline.h"
#include "raido/detail/operator.hpp"

namespace raido::embed {

/// A program that is ready to run. Any thread may call it.
class Executor {
 public:
  virtual ~Executor() = default;

  /// `entry` describes the entry point numbered `index`. Throws a RunError if a check fails.
  virtual detail::Leaves call(int index, const detail::EntryPoint& entry,
                              const detail::Leaves& arguments, detail::StopFlag stop) = 0;
  /// Runs a program that was compiled as an operator.
  virtual void fill(const detail::Invocation& invocation) = 0;
  /// The GPU kernels' source, or the interpreter's IR. It is empty for CPU code, whose source is
  /// not kept in the shared object.
  virtual std::string kernel_source() const = 0;
};

std::unique_ptr<Executor> make_interpreter(driver::Compilation compilation);
std::unique_ptr<Executor> make_kernel_interpreter(driver::Compilation compilation,
                                                  target::BlockShape block);

/// Loads the shared object that `key` stands for. `generate` is called unless it is in the cache.
std::unique_ptr<Executor> load_native(const Device& device, const std::string& key,
                                      const std::function<const api::Generated&()>& generate);

}  // namespace raido::embed
