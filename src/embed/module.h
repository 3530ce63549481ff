#pragma once

// A *module* is one program for one device, from a `.fut` file (sources.cpp) or a traced C++
// function (trace_functions.cpp). It is compiled only when it is first needed, and not at all if
// its shared object is in the cache.

#include <atomic>
#include <mutex>

#include "embed/executor.h"

namespace raido::embed {

/// How to get a module's code.
struct Recipe {
  /// A fingerprint of all that the program is made from.
  std::string key;
  std::vector<detail::EntryPoint> entry_points;
  /// Called at most once, on a large stack.
  std::function<driver::Compilation(const driver::PipelineOptions&)> compile;
  bool is_operator = false;
  std::optional<target::BlockShape> block;  ///< Only for an explicit kernel.
  detail::Keeper keeper;  ///< Keeps alive what the compilation refers to, but does not own.
};

/// Null for the interpreter.
const target::Target* target_of(Backend backend);

check::Program check_source(const detail::Source& source);
/// The same with only one of its entry points.
check::Program check_entry_point(const detail::Source& source, const std::string& entry);

/// The module for this key and device, if one is loaded, and otherwise a new one.
std::shared_ptr<detail::Module> find_module(const Device& device, Recipe recipe);

/// Differs between any two builds of the library, so it is a part of each key in the cache.
const std::string& compiler_identity();

std::vector<detail::EntryPoint> describe_entry_points(const ir::Program& program);

}  // namespace raido::embed

class raido::detail::Module {
 public:
  Module(const Device& device, embed::Recipe recipe)
      : device_(device), recipe_(std::move(recipe)) {}

  const std::vector<EntryPoint>& entry_points() const { return recipe_.entry_points; }
  /// Compiles or loads the program on the first call.
  embed::Executor& executor();
  std::string kernel_source();
  std::vector<Warning> warnings();
  void build_for_any_processor(const std::string& folder);

 private:
  driver::PipelineOptions options() const;
  driver::Compilation compile();
  const api::Generated& generate();

  Device device_;
  embed::Recipe recipe_;
  std::mutex mutex_;
  std::exception_ptr failure_;  ///< Of `recipe_.compile`, which cannot be tried again.
  std::optional<api::Generated> generated_;
  std::vector<Warning> warnings_;  ///< Set by `compile`.
  std::unique_ptr<embed::Executor> executor_;
  std::atomic<bool> is_ready_ = false;  ///< `executor_` is set, and may be read without the lock.
};
