// CUDA and HIP have the same calls for memory, modules and launches, under other names. streams.c
// implements most of driver.h with those, and cuda.c and hip.c each add what is the vendor's own.
#pragma once

#include "runtime/gpu/launch.c"

// Each function's name here, in CUDA's driver API and in HIP, and its parameters.
// clang-format off
#define RD_STREAM_FUNCTIONS(X) \
  X(init, cuInit, hipInit, (unsigned)) \
  X(count_devices, cuDeviceGetCount, hipGetDeviceCount, (int*)) \
  X(get_device, cuDeviceGet, hipDeviceGet, (int*, int)) \
  X(get_name, cuDeviceGetName, hipDeviceGetName, (char*, int, int)) \
  X(get_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int*, int, int)) \
  X(get_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t*, int)) \
  X(load_module, cuModuleLoadData, hipModuleLoadData, (void**, const void*)) \
  X(unload_module, cuModuleUnload, hipModuleUnload, (void*)) \
  X(get_function, cuModuleGetFunction, hipModuleGetFunction, (void**, void*, const char*)) \
  X(allocate, cuMemAlloc_v2, hipMalloc, (uint64_t*, size_t)) \
  X(release, cuMemFree_v2, hipFree, (uint64_t)) \
  X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void**, size_t, unsigned)) \
  X(release_pinned, cuMemFreeHost, hipHostFree, (void*)) \
  X(write, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (uint64_t, const void*, size_t, void*)) \
  X(read, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void*, uint64_t, size_t, void*)) \
  X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (uint64_t, uint64_t, size_t, void*)) \
  X(clear, cuMemsetD8Async, hipMemsetD8Async, (uint64_t, unsigned char, size_t, void*)) \
  X(wait, cuStreamSynchronize, hipStreamSynchronize, (void*)) \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel, (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**))
#define RD_STREAM_MEMBER(name, cuda, hip, parameters) int (*name) parameters; const char* name##_name;
// clang-format on

// The statuses that both vendors share.
enum { RD_DEVICE_IS_FULL = 2, RD_NO_DEVICE = 100 };

struct rd_driver {
  RD_STREAM_FUNCTIONS(RD_STREAM_MEMBER)
  int device;
  void* module;
  struct rd_vendor* vendor;
};

// The numbers under which a vendor's driver knows the attributes of a device.
typedef struct {
  int threads_per_block, shared_memory_per_block, processors, threads_per_processor, warp;
} rd_attribute_numbers;

// ---- What each vendor supplies

// Makes the device current in this thread, and gives the status.
RD_PRIVATE int rd_enter_device(struct rd_driver* driver);
// Restores what was current before, and passes `code` on.
RD_PRIVATE int rd_leave_device(struct rd_driver* driver, int code);
// Fails unless the status is 0.
RD_PRIVATE void rd_check(rd_worker* worker, const char* call, int code);

// Makes a call with the device current, and gives its status. Any thread may do so: its own device
// is restored before an error can jump away.
#define RD_TRY_ON_DEVICE(status, name, ...)  \
  (((status) = rd_enter_device(driver)) != 0 \
       ? (status)                            \
       : ((status) = rd_leave_device(driver, driver->name(__VA_ARGS__))))
#define RD_ON_DEVICE(name, ...)                                                         \
  do {                                                                                  \
    int status;                                                                         \
    rd_check(worker, driver->name##_name, RD_TRY_ON_DEVICE(status, name, __VA_ARGS__)); \
  } while (0)
// For the calls that need no current device.
#define RD_ASK(name, ...) rd_check(worker, driver->name##_name, driver->name(__VA_ARGS__))
