#pragma once

// Loads compiled programs, and owns the contexts of their run-time systems.

#include <memory>
#include <mutex>

#include "raido/device.hpp"
#include "runtime/hosts/embedded.h"

namespace raido::embed {

/// The functions of a compiled program, which stays loaded as long as it is referred to.
using SharedObject = std::shared_ptr<const rd_embedding>;

SharedObject open_shared_object(const std::string& path);

/// Throws a UserError in a fork of the process that first ran a program on a GPU. Drivers do not
/// survive a fork, and some would wait for ever.
void refuse_gpu_after_fork();

/// A lock on an instance's `busy`.
using Turn = std::unique_lock<std::timed_mutex>;

/// A context of a program's run-time system, with its allocator. It runs one call
/// at a time, and lasts as long as its results.
class Instance {
 public:
  Instance(SharedObject code, const Device& device);
  Instance(const Instance&) = delete;
  ~Instance();

  /// Held during a call, and by whatever else uses the context.
  std::timed_mutex busy;

  /// Calls an entry point, and throws if it fails. `lock` must hold `busy`, and is released.
  void call(Turn lock, int entry, const rd_exchange* arguments, rd_exchange* results,
            const rd_call_options& options);
  /// Releases the block of a result. It never waits: if a call is running, the block is queued, and
  /// released when a call next ends.
  void give_back(void* block);
  /// Whether the instance was made before a `fork`, in the parent, so that its threads are gone.
  bool is_inherited() const;
  /// Frees the memory that instances keep for their next calls, except those that are in a call.
  static void clear_idle_caches(const Instance* except = nullptr);

 private:
  void release_returned();
  /// These two need the lock on `busy`. The first updates this instance's share of the memory that
  /// is cached in the whole process, and the second also clears other caches if the total is too
  /// large.
  void count_cached_bytes();
  void limit_cached_bytes();

  SharedObject code_;
  const DeviceInfo& device_;
  int generation_;  ///< The value of `generation` when it was made.
  void* context_;
  std::int64_t cached_bytes_ = 0;
  std::mutex returned_mutex_;
  std::vector<void*> returned_;  ///< The blocks that `give_back` has queued.
};

}  // namespace raido::embed
