// Implements instance.h. A registry of all the instances in the process lets one that needs memory
// clear the caches of the others.

#include "embed/instance.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

#include <atomic>

#include "embed/errors.h"
#include "embed/gpu.h"
#include "embed/threads.h"
#include "runtime/core/api.h"
#include "support/error.h"

namespace raido::embed {
namespace {

/// How many forks lie between this process and the one that loaded the library.
int generation = 0;

struct Registry {
  std::mutex mutex;
  std::vector<Instance*> instances;
  std::atomic<std::int64_t> cached_bytes = 0;
};

/// Never freed, since static arrays may keep instances until the very end.
Registry& registry() {
  static auto& all = *new Registry();
  return all;
}

void lock_registry() {
  registry().mutex.lock();
}

void unlock_registry() {
  registry().mutex.unlock();
}

void enter_child() {
  ++generation;
  unlock_registry();
}

/// Holds the registry's lock across a fork. The child could otherwise inherit it locked by a thread
/// that the child does not have.
[[maybe_unused]] const int watches_forks =
    pthread_atfork(lock_registry, unlock_registry, enter_child);

/// Frees an error from the run-time system, and gives its text. Null means that memory ran out.
std::string take_message(char* error) {
  const std::unique_ptr<char, void (*)(void*)> owned(error, std::free);
  return error != nullptr ? error : throw std::bad_alloc();
}

}  // namespace

SharedObject open_shared_object(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW);
  const void* table = handle != nullptr ? dlsym(handle, "raido_embedding") : nullptr;
  if (table == nullptr) {
    throw UserError(fmt::format("cannot load the compiled program: {}", dlerror()));
  }
  return {static_cast<const rd_embedding*>(table), [handle](const void*) { dlclose(handle); }};
}

void refuse_gpu_after_fork() {
  static const int first_user = generation;
  if (generation != first_user) {
    throw UserError(
        "a GPU cannot be used in a fork of a process that has used one; start a new process "
        "instead, as the `spawn` method of Python's multiprocessing does");
  }
}

Instance::Instance(SharedObject code, const Device& device)
    : code_(std::move(code)), device_(device.info()), generation_(generation) {
  const std::string name = fmt::format("#{}", device_.index);
  Gpu* gpu = gpu_of(device);
  if (gpu != nullptr) {
    refuse_gpu_after_fork();
  }
  const rd_embedded_options options{device.threads(), name.c_str(),
                                    gpu != nullptr ? gpu->queue() : nullptr, run_on_shared_threads};
  char* error = nullptr;
  context_ = code_->open(&options, &error);
  if (context_ == nullptr) {
    const std::string message = take_message(error);
    // Only a check in one of the program's constants has a backtrace.
    if (message.find("Backtrace:") != std::string::npos) {
      throw RunError(message);
    }
    throw UserError(message);
  }
  const std::lock_guard lock(registry().mutex);
  registry().instances.push_back(this);
}

Instance::~Instance() {
  {
    const std::lock_guard lock(registry().mutex);
    std::erase(registry().instances, this);
    registry().cached_bytes -= cached_bytes_;
  }
  if (!is_inherited()) {
    code_->close(context_);
  }
}

bool Instance::is_inherited() const {
  return generation_ != generation;
}

void Instance::call(Turn lock, int entry, const rd_exchange* arguments, rd_exchange* results,
                    const rd_call_options& options) {
  char* error = nullptr;
  const int status = code_->call(context_, entry, arguments, results, &options, &error);
  release_returned();
  limit_cached_bytes();
  lock.unlock();
  if (status == FUTHARK_OUT_OF_MEMORY) {
    throw OutOfMemory(take_message(error));
  }
  if (status == FUTHARK_CANCELLED) {
    std::free(error);
    throw Cancelled();
  }
  if (status != FUTHARK_SUCCESS) {
    throw RunError(take_message(error));
  }
}

void Instance::give_back(void* block) {
  if (const std::unique_lock idle(busy, std::try_to_lock); idle) {
    code_->release(context_, block);
    limit_cached_bytes();
  } else {
    const std::lock_guard lock(returned_mutex_);
    returned_.push_back(block);
  }
}

void Instance::release_returned() {
  const std::lock_guard lock(returned_mutex_);
  for (void* block : returned_) {
    code_->release(context_, block);
  }
  returned_.clear();
}

void Instance::count_cached_bytes() {
  const auto bytes = static_cast<std::int64_t>(code_->cached_bytes(context_));
  if (bytes != cached_bytes_) {
    registry().cached_bytes += bytes - std::exchange(cached_bytes_, bytes);
  }
}

/// Each allocator bounds its own cache, but a process may have any number of them. So once they
/// hold an eighth of the device's memory together, the others are cleared.
void Instance::limit_cached_bytes() {
  count_cached_bytes();
  if (registry().cached_bytes > device_.memory_bytes / 8) {
    clear_idle_caches(this);
  }
}

void Instance::clear_idle_caches(const Instance* except) {
  const std::lock_guard lock(registry().mutex);
  for (Instance* other : registry().instances) {
    std::unique_lock idle(other->busy, std::defer_lock);
    if (other != except && !other->is_inherited() && idle.try_lock()) {
      other->release_returned();
      other->code_->clear_caches(other->context_);
      other->count_cached_bytes();
    }
  }
}

}  // namespace raido::embed
