#include "gpu.h"

#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <vector>

#include "counts.h"

namespace simulator {
namespace {

/// Drivers align their buffers to this.
constexpr std::size_t alignment = 256;

std::atomic<std::size_t> memory_in_use = 0;
thread_local const char* fault_of_thread = "the simulator refuses the call";

struct Queue {
  std::mutex mutex;
  std::vector<std::function<void()>> work;
};

// Never freed, since static arrays of the caller's may need the device until the very end.
Queue& queued = *new Queue();

void catch_up() {
  const std::lock_guard lock(queued.mutex);
  for (const std::function<void()>& work : queued.work) {
    work();
  }
  queued.work.clear();
}

std::string from_hexadecimal(const char* digits, std::size_t size) {
  const auto value = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  std::string bytes(size, '\0');
  for (std::size_t at = 0; at < size; ++at) {
    bytes[at] = static_cast<char>(value(digits[2 * at]) * 16 + value(digits[2 * at + 1]));
  }
  return bytes;
}

std::size_t static_shared_bytes(const Kernel& kernel) {
  std::size_t bytes = 0;
  for (const Bytes& part : kernel.shared) {
    bytes += part.end - part.begin;
  }
  return bytes;
}

}  // namespace

std::size_t device_memory() {
  static const std::size_t bytes = static_cast<std::size_t>(setting("SIMULATED_MEMORY", 4096))
                                   << 20;
  return bytes;
}

int refuse(Status status, const char* fault) {
  fault_of_thread = fault;
  return status;
}

const char* last_fault() {
  return fault_of_thread;
}

int queue(std::function<void()> work) {
  const std::lock_guard lock(queued.mutex);
  queued.work.push_back(std::move(work));
  return Success;
}

int queue_copy(void* to, const void* from, std::size_t bytes) {
  counts::note_copy(to, from, bytes);
  return queue([=] { std::memcpy(to, from, bytes); });
}

int queue_fill(void* to, unsigned char byte, std::size_t bytes) {
  return queue([=] { std::memset(to, byte, bytes); });
}

int wait() {
  counts::note_wait();
  catch_up();
  return Success;
}

int allocate(void** buffer, std::size_t bytes) {
  const bool fits = bytes <= device_memory() && memory_in_use + bytes <= device_memory();
  if (!fits || posix_memalign(buffer, alignment, bytes) != 0) {
    return OutOfMemory;
  }
  memory_in_use += malloc_usable_size(*buffer);
  counts::note_buffer(*buffer, bytes);
  return Success;
}

/// As on a real device, this waits.
int release(void* buffer) {
  wait();
  memory_in_use -= malloc_usable_size(buffer);
  counts::note_buffer(buffer, 0);
  std::free(buffer);
  return Success;
}

int load_module(void** module, const char* image) {
  int is_text = 0;
  int version = 0;
  int architecture = 0;
  std::size_t size = 0;
  if (std::sscanf(image, image_header, &is_text, &version, &architecture, &size) != 4) {
    return refuse(InvalidImage, "the kernels are not from a simulated compiler");
  }
  if (const int status = model.check_image(is_text != 0, version, architecture)) {
    return status;
  }
  const char* body = std::strchr(image, '\n') + 1;
  const MemoryFile library(is_text != 0 ? from_hexadecimal(body, size) : std::string(body, size));
  *module = dlopen(library.path().c_str(), RTLD_NOW);
  if (*module == nullptr) {
    return refuse(InvalidImage, dlerror());
  }
  return give(static_cast<Machine**>(dlsym(*module, "simulated_machine")), &machine());
}

int unload_module(void* module) {
  counts::report();
  return dlclose(module);
}

int find_kernel(void** function, void* module, const char* name) {
  *function = dlsym(module, (std::string("simulated_") + name).c_str());
  if (*function == nullptr) {
    return refuse(InvalidValue, "there is no such kernel");
  }
  // A real compiler refuses such a kernel, whether or not it would be launched.
  const bool fits = static_shared_bytes(*static_cast<Kernel*>(*function)) <= model.shared_memory;
  return fits ? Success : refuse(InvalidImage, "a kernel has too much static shared memory");
}

int launch(const Kernel& kernel, Grid grid, void** arguments) {
  catch_up();
  if (grid.blocks == 0 || grid.blocks > INT32_MAX || grid.threads == 0 ||
      grid.threads > kernel.most_threads || grid.threads > most_threads) {
    return refuse(InvalidValue, "the kernel cannot have this grid");
  }
  if (static_shared_bytes(kernel) + grid.dynamic_shared > model.shared_memory) {
    return refuse(InvalidValue, "the kernel uses too much shared memory");
  }
  const char* fault = run_grid(kernel, grid, model.warp, arguments);
  return fault != nullptr ? refuse(LaunchFailed, fault) : Success;
}

}  // namespace simulator
