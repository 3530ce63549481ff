// Stands in for HIP's run-time library. It has two devices with one memory, so that a program must
// make its own current. Besides those of gpu.h, it has this variable of the environment:
//
//     SIMULATED_WARP=64    the width of a wavefront: 64 for a gfx90a, or 32 for a gfx1100

#include <cstring>
#include <map>
#include <mutex>

#include "counts.h"
#include "gpu.h"

namespace simulator {
namespace {

constexpr int device_count = 2;
thread_local int current_device = 0;

int check_image(bool /*is_text*/, int /*version*/, int warp) {
  return warp == static_cast<int>(model.warp)
             ? Success
             : refuse(NoBinaryForGpu, "the kernels are for another architecture");
}

/// hipDeviceProp_tR0600 has 1472 bytes, with the architecture's name from byte 1160 on.
int describe(char* properties) {
  std::memset(properties, 0, 1472);
  const std::string_view name = model.warp == 64 ? "gfx90a:sramecc+:xnack-" : "gfx1100";
  name.copy(properties + 1160, name.size());
  return Success;
}

/// The device that was current when each kernel was looked up.
std::mutex mutex;
std::map<const void*, int>& kernel_devices = *new std::map<const void*, int>();

void note_device(const void* kernel) {
  const std::lock_guard lock(mutex);
  kernel_devices[kernel] = current_device;
}

bool is_on_current_device(const void* kernel) {
  const std::lock_guard lock(mutex);
  return kernel_devices[kernel] == current_device;
}

}  // namespace

const Model model = {.warp = static_cast<unsigned>(setting("SIMULATED_WARP", 64)),
                     .shared_memory = 64 << 10,
                     .check_image = check_image};

extern "C" {

// clang-format off
int hipInit(unsigned) { return Success; }
const char* hipGetErrorString(int) { return last_fault(); }
int hipGetDeviceCount(int* count) { return give(count, device_count); }
int hipDeviceGet(int* device, int index) { return give(device, index); }
int hipGetDevice(int* device) { return give(device, current_device); }
int hipSetDevice(int device) { return device >= 0 && device < device_count ? give(&current_device, device) : InvalidDevice; }
int hipDeviceGetName(char* name, int size, int device) { std::strncpy(name, device == 0 ? "Simulator" : "Second simulator", size); return Success; }
int hipDeviceTotalMem(std::size_t* bytes, int) { return give(bytes, device_memory()); }
int hipGetDevicePropertiesR0600(char* properties, int) { return describe(properties); }
int hipDeviceSynchronize() { counts::note_wait_for_all_streams(); return wait(); }
int hipStreamSynchronize(void*) { return wait(); }

int hipModuleLoadData(void** module, const char* image) { return load_module(module, image); }
int hipModuleUnload(void* module) { return unload_module(module); }
int hipModuleGetFunction(void** function, void* module, const char* name) { const int status = find_kernel(function, module, name); note_device(*function); return status; }

int hipMalloc(void** buffer, std::size_t bytes) { return allocate(buffer, bytes); }
int hipFree(void* buffer) { return release(buffer); }
int hipHostMalloc(char** memory, std::size_t bytes, unsigned) { return give(memory, new char[bytes]); }
int hipHostFree(const char* memory) { wait(); delete[] memory; return Success; }
int hipMemsetD8Async(void* to, unsigned char byte, std::size_t bytes, void*) { return queue_fill(to, byte, bytes); }
int hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes, void*) { return queue_copy(to, from, bytes); }
int hipMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes, void*) { return queue_copy(to, from, bytes); }
int hipMemcpyDtoDAsync(void* to, const void* from, std::size_t bytes, void*) { return queue_copy(to, from, bytes); }
// clang-format on

int hipDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  switch (attribute) {
    case 56: return give(value, most_threads);
    case 57: return give(value, threads_per_multiprocessor);
    case 63: return give(value, multiprocessors);
    case 74: return give(value, static_cast<int>(model.shared_memory));
    case 87: return give(value, static_cast<int>(model.warp));
    default: return InvalidValue;
  }
}

int hipModuleLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                          unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned shared,
                          void* /*stream*/, void** arguments, void** /*extra*/) {
  if (!is_on_current_device(kernel)) {
    return refuse(InvalidDevice, "the kernel's device is not current");
  }
  if (std::uint64_t{blocks} * threads > UINT32_MAX) {
    return refuse(InvalidValue, "a grid must have fewer than 2^32 threads");
  }
  counts::note_submission(false);
  return launch(*kernel, {blocks, threads, shared}, arguments);
}
}

}  // namespace simulator
