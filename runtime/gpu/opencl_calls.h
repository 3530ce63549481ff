// The functions of OpenCL 1.2 that the run-time system loads, declared here so that no header is
// needed. Handles are pointers, and the constants are those of CL/cl.h.
#pragma once

#include "runtime/gpu/driver.h"

// clang-format off
#define RD_OPENCL_FUNCTIONS(X) \
  X(int32_t, GetPlatformIDs, (uint32_t, void**, uint32_t*)) \
  X(int32_t, GetPlatformInfo, (void*, uint32_t, size_t, void*, size_t*)) \
  X(int32_t, GetDeviceIDs, (void*, uint64_t, uint32_t, void**, uint32_t*)) \
  X(int32_t, GetDeviceInfo, (void*, uint32_t, size_t, void*, size_t*)) \
  X(void*, CreateContext, (const intptr_t*, uint32_t, void* const*, void*, void*, int32_t*)) \
  X(void*, CreateCommandQueue, (void*, void*, uint64_t, int32_t*)) \
  X(int32_t, GetCommandQueueInfo, (void*, uint32_t, size_t, void*, size_t*)) \
  X(int32_t, RetainCommandQueue, (void*)) X(int32_t, RetainContext, (void*)) \
  X(void*, CreateProgramWithSource, (void*, uint32_t, const char**, const size_t*, int32_t*)) \
  X(void*, CreateProgramWithBinary, (void*, uint32_t, void* const*, const size_t*, char**, int32_t*, int32_t*)) \
  X(int32_t, BuildProgram, (void*, uint32_t, void* const*, const char*, void*, void*)) \
  X(int32_t, GetProgramBuildInfo, (void*, void*, uint32_t, size_t, void*, size_t*)) \
  X(int32_t, GetProgramInfo, (void*, uint32_t, size_t, void*, size_t*)) \
  X(void*, CreateKernel, (void*, const char*, int32_t*)) \
  X(int32_t, GetKernelWorkGroupInfo, (void*, void*, uint32_t, size_t, void*, size_t*)) \
  X(int32_t, SetKernelArg, (void*, uint32_t, size_t, const void*)) \
  X(void*, CreateBuffer, (void*, uint64_t, size_t, void*, int32_t*)) \
  X(int32_t, EnqueueWriteBuffer, (void*, void*, uint32_t, size_t, size_t, const void*, uint32_t, void*, void*)) \
  X(int32_t, EnqueueReadBuffer, (void*, void*, uint32_t, size_t, size_t, void*, uint32_t, void*, void*)) \
  X(int32_t, EnqueueFillBuffer, (void*, void*, const void*, size_t, size_t, size_t, uint32_t, void*, void*)) \
  X(int32_t, EnqueueCopyBuffer, (void*, void*, void*, size_t, size_t, size_t, uint32_t, void*, void*)) \
  X(int32_t, EnqueueNDRangeKernel, (void*, void*, uint32_t, const size_t*, const size_t*, const size_t*, uint32_t, void*, void*)) \
  X(int32_t, Finish, (void*)) X(int32_t, ReleaseMemObject, (void*)) X(int32_t, ReleaseKernel, (void*)) \
  X(int32_t, ReleaseProgram, (void*)) X(int32_t, ReleaseCommandQueue, (void*)) X(int32_t, ReleaseContext, (void*))
#define RD_OPENCL_MEMBER(result, name, parameters) result (*name) parameters;
#define RD_OPENCL_LOAD(result, name, parameters) *(void**)&cl->name = rd_symbol(worker, library, "cl" #name);
// clang-format on

enum {
  RD_CL_PLATFORM_NAME = 0x0902,
  RD_CL_DEVICE_TYPE = 0x1000,
  RD_CL_COMPUTE_UNITS = 0x1002,
  RD_CL_MAX_GROUP_SIZE = 0x1004,
  RD_CL_GLOBAL_MEMORY_SIZE = 0x101F,
  RD_CL_LOCAL_MEMORY_SIZE = 0x1023,
  RD_CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
  RD_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
  RD_CL_DEVICE_NAME = 0x102B,
  RD_CL_DRIVER_VERSION = 0x102D,
  RD_CL_DEVICE_VERSION = 0x102F,
  RD_CL_EXTENSIONS = 0x1030,
  RD_CL_DOUBLE_SUPPORT = 0x1032,
  RD_CL_QUEUE_CONTEXT = 0x1090,
  RD_CL_QUEUE_DEVICE = 0x1091,
  RD_CL_BINARY_SIZES = 0x1165,
  RD_CL_BINARIES = 0x1166,
  RD_CL_BUILD_LOG = 0x1183,
  RD_CL_KERNEL_GROUP_SIZE = 0x11B0,
  RD_CL_TYPE_CPU = 2,
  RD_CL_TYPE_GPU = 4,
  RD_CL_READ_WRITE = 1,
  RD_CL_ALLOCATION_FAILURE = -4,
  RD_CL_OUT_OF_RESOURCES = -5,
  RD_CL_OUT_OF_HOST_MEMORY = -6,
  RD_CL_INVALID_BUFFER_SIZE = -61,
  RD_CL_MOST_LISTED = 64
};

struct rd_driver {
  RD_OPENCL_FUNCTIONS(RD_OPENCL_MEMBER)
  void *device, *context, *queue, *program;
  rd_inbox inbox;
  bool is_processor;  // The device is a CPU.
};

RD_PRIVATE void rd_check(rd_worker* worker, const char* call, int32_t code) {
  if (code == RD_CL_ALLOCATION_FAILURE) {
    rd_escape(
        worker, FUTHARK_OUT_OF_MEMORY,
        rd_format("Out of memory on the device. Use less data, or the multicore back end.\n"));
  }
  if (code != 0) {
    rd_fail(worker, "The OpenCL call cl%s failed with error %d.\n", call, (int64_t)code);
  }
}

// These call a function through the driver `cl` that is in scope, and fail on an error.
#define RD_CL(name, ...) rd_check(worker, #name, cl->name(__VA_ARGS__))
#define RD_CL_CREATE(handle, name, ...)      \
  do {                                       \
    int32_t code = 0;                        \
    (handle) = cl->name(__VA_ARGS__, &code); \
    rd_check(worker, #name, code);           \
  } while (0)
