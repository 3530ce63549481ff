// Stands in for the CUDA driver, for tests on machines with no GPU. It refuses what cuda.h says
// that a driver refuses. These variables of the environment describe another machine:
//
//     SIMULATED_ARCHITECTURE=80     the device's compute capability
//     SIMULATED_DRIVER=12000        the newest CUDA that the driver knows
//     SIMULATED_MEMORY=4096         the device's memory, in MiB

#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <mutex>
#include <vector>

#include "fibers.h"
#include "image.h"

namespace simulator {
namespace {

enum Status : std::uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  UnsupportedPtxVersion = 222,
  LaunchFailed = 719,
};

constexpr int shared_memory = 48 << 10;
constexpr int most_threads = 1024;

const int architecture = setting("SIMULATED_ARCHITECTURE", 80);
const int driver_version = setting("SIMULATED_DRIVER", 12000);
const std::size_t device_memory = static_cast<std::size_t>(setting("SIMULATED_MEMORY", 4096)) << 20;
std::atomic<std::size_t> memory_in_use = 0;

// ---- Contexts

char primary_context;
/// The thread's stack of contexts. It has no destructor, since the process may end with calls.
thread_local void* contexts[16];
thread_local int context_count = 0;
thread_local const char* last_fault = "the simulator refuses the call";

void* current_context() {
  return context_count > 0 ? contexts[context_count - 1] : nullptr;
}

/// All memory and modules belong to the primary context.
int in_context(const std::function<int()>& work) {
  return current_context() == &primary_context ? work() : InvalidContext;
}

int refuse(Status status, const char* fault) {
  last_fault = fault;
  return status;
}

// ---- Streams

/// Work on the default stream is done at once. Other streams are as late as they may be: their work
/// is done when they or the context are synchronised, or a kernel is launched on one.
struct Streams {
  std::mutex mutex;
  std::vector<std::function<void()>> queued;
};

Streams& streams = *new Streams();

int synchronise() {
  const std::lock_guard lock(streams.mutex);
  for (const std::function<void()>& work : streams.queued) {
    work();
  }
  streams.queued.clear();
  return Success;
}

int copy(void* to, const void* from, std::size_t bytes, void* stream = nullptr) {
  return in_context([&] {
    if (stream == nullptr) {
      std::memcpy(to, from, bytes);
    } else {
      const std::lock_guard lock(streams.mutex);
      streams.queued.emplace_back([=] { std::memcpy(to, from, bytes); });
    }
    return Success;
  });
}

// ---- Modules

/// Machine code runs on later devices of the same major architecture, with any driver of the same
/// major version. PTX runs on any later device, but only with a driver that is as new as it is.
int check_image(bool is_ptx, int version, int target) {
  if (is_ptx && version > driver_version) {
    return refuse(UnsupportedPtxVersion, "the PTX is newer than the driver");
  }
  if (version / 1000 > driver_version / 1000) {
    return refuse(InvalidImage, "the machine code is newer than the driver");
  }
  if (target > architecture || (!is_ptx && target / 10 != architecture / 10)) {
    return refuse(NoBinaryForGpu, "the kernels are for another architecture");
  }
  return Success;
}

std::string from_hexadecimal(const char* digits, std::size_t size) {
  const auto value = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  std::string bytes(size, '\0');
  for (std::size_t at = 0; at < size; ++at) {
    bytes[at] = static_cast<char>(value(digits[2 * at]) * 16 + value(digits[2 * at + 1]));
  }
  return bytes;
}

int load_module(void** module, const char* image) {
  int is_ptx = 0;
  int version = 0;
  int target = 0;
  std::size_t size = 0;
  if (std::sscanf(image, image_header, &is_ptx, &version, &target, &size) != 4) {
    return refuse(InvalidImage, "the kernels are not from the simulated NVRTC");
  }
  if (const int status = check_image(is_ptx != 0, version, target)) {
    return status;
  }
  const char* body = std::strchr(image, '\n') + 1;
  const MemoryFile library(is_ptx != 0 ? from_hexadecimal(body, size) : std::string(body, size));
  *module = dlopen(library.path().c_str(), RTLD_NOW);
  if (*module == nullptr) {
    return refuse(InvalidImage, dlerror());
  }
  return give(static_cast<Machine**>(dlsym(*module, "simulated_machine")), &machine());
}

std::size_t static_shared_bytes(const Kernel& kernel) {
  std::size_t bytes = 0;
  for (const Bytes& part : kernel.shared) {
    bytes += part.end - part.begin;
  }
  return bytes;
}

int launch(const Kernel& kernel, Grid grid, void** arguments) {
  if (grid.blocks == 0 || grid.blocks > INT32_MAX || grid.threads == 0 ||
      grid.threads > kernel.most_threads || grid.threads > most_threads) {
    return refuse(InvalidValue, "the kernel cannot have this grid");
  }
  if (static_shared_bytes(kernel) + grid.dynamic_shared > shared_memory) {
    return refuse(InvalidValue, "the kernel uses too much shared memory");
  }
  const char* fault = run_grid(kernel, grid, arguments);
  return fault != nullptr ? refuse(LaunchFailed, fault) : Success;
}

}  // namespace

extern "C" {

// clang-format off
int cuInit(unsigned) { return Success; }
int cuDriverGetVersion(int* version) { return give(version, driver_version); }
int cuGetErrorString(int code, const char** text) { return give(text, code == InvalidContext ? "the primary context is not current" : last_fault); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int size, int) { std::strncpy(name, "Simulator", size); return Success; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return give(bytes, device_memory); }
int cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &primary_context); }
int cuDevicePrimaryCtxRelease_v2(int) { return Success; }
int cuCtxGetCurrent(void** context) { return give(context, current_context()); }
int cuCtxPushCurrent_v2(void* context) { return context != nullptr && context_count < std::ssize(contexts) ? give(&contexts[context_count++], context) : InvalidValue; }
int cuCtxPopCurrent_v2(void** context) { return context_count > 0 ? give(context, contexts[--context_count]) : InvalidContext; }
int cuCtxCreate_v2(void** context, unsigned, int) { return cuCtxPushCurrent_v2(*context = new char); }
int cuCtxSynchronize() { return in_context(synchronise); }
int cuStreamCreate(void** stream, unsigned) { return give(stream, &streams); }
int cuModuleLoadData(void** module, const char* image) { return in_context([&] { return load_module(module, image); }); }
int cuModuleUnload(void* module) { return in_context([&] { return dlclose(module); }); }
int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
int cuStreamSynchronize(void* stream) { return stream != nullptr ? in_context(synchronise) : Success; }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) { return copy(to, from, bytes, stream); }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) { return copy(to, from, bytes, stream); }
int cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) { return copy(to, from, bytes, stream); }
// clang-format on

/// Replaces the top of the stack, or for null, pops it.
int cuCtxSetCurrent(void* context) {
  context_count -= context_count > 0 ? 1 : 0;
  return context != nullptr ? cuCtxPushCurrent_v2(context) : Success;
}

/// Blocks are as large as a real device's. There are few multiprocessors, so that modest tests
/// already need several trips in each block.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  switch (attribute) {
    case 1: return give(value, most_threads);
    case 8: return give(value, shared_memory);
    case 16: return give(value, 3);    // Multiprocessors.
    case 39: return give(value, 512);  // Threads on each.
    case 75: return give(value, architecture / 10);
    case 76: return give(value, architecture % 10);
    default: return InvalidValue;
  }
}

int cuMemAlloc_v2(void** buffer, std::size_t bytes) {
  return in_context([&] {
    const bool fits = bytes <= device_memory && memory_in_use + bytes <= device_memory;
    *buffer = fits ? std::malloc(bytes) : nullptr;
    memory_in_use += malloc_usable_size(*buffer);
    return *buffer != nullptr ? Success : OutOfMemory;
  });
}

int cuMemFree_v2(void* buffer) {
  return in_context([&] {
    synchronise();
    memory_in_use -= malloc_usable_size(buffer);
    std::free(buffer);
    return Success;
  });
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  *function = dlsym(module, (std::string("simulated_") + name).c_str());
  if (*function == nullptr) {
    return refuse(InvalidValue, "there is no such kernel");
  }
  // The real NVRTC refuses even to compile such a kernel, whether or not it would be launched.
  const bool fits = static_shared_bytes(*static_cast<Kernel*>(*function)) <= shared_memory;
  return fits ? Success : refuse(InvalidImage, "a kernel has too much static shared memory");
}

int cuLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                   unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned shared, void* stream,
                   void** arguments, void** /*extra*/) {
  cuStreamSynchronize(stream);
  return in_context([&] { return launch(*kernel, {blocks, threads, shared}, arguments); });
}
}

}  // namespace simulator
