// Implements driver.h with the CUDA driver API. The functions are loaded from libcuda at run time,
// and the constants are those of cuda.h, so the toolkit is not needed to build a program.
#pragma once

#include "runtime/gpu/launch.c"
#include "runtime/gpu/nvrtc.c"

// clang-format off
#define RD_CUDA_FUNCTIONS(X) \
  X(cuInit, (unsigned)) X(cuDriverGetVersion, (int*)) X(cuGetErrorString, (int, const char**)) \
  X(cuDeviceGetCount, (int*)) X(cuDeviceGet, (int*, int)) X(cuDeviceGetName, (char*, int, int)) \
  X(cuDeviceGetAttribute, (int*, int, int)) X(cuDevicePrimaryCtxRetain, (void**, int)) \
  X(cuDevicePrimaryCtxRelease_v2, (int)) X(cuCtxGetCurrent, (void**)) X(cuCtxSynchronize, (void)) \
  X(cuCtxPushCurrent_v2, (void*)) X(cuCtxPopCurrent_v2, (void**)) \
  X(cuModuleLoadData, (void**, const void*)) X(cuModuleUnload, (void*)) \
  X(cuModuleGetFunction, (void**, void*, const char*)) \
  X(cuMemAlloc_v2, (uint64_t*, size_t)) X(cuMemFree_v2, (uint64_t)) \
  X(cuMemcpyHtoD_v2, (uint64_t, const void*, size_t)) X(cuMemcpyDtoH_v2, (void*, uint64_t, size_t)) \
  X(cuMemcpyHtoDAsync_v2, (uint64_t, const void*, size_t, void*)) X(cuStreamSynchronize, (void*)) \
  X(cuMemcpyDtoHAsync_v2, (void*, uint64_t, size_t, void*)) \
  X(cuMemcpyDtoDAsync_v2, (uint64_t, uint64_t, size_t, void*)) \
  X(cuLaunchKernel, (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, const void**, void**))
#define RD_CUDA_MEMBER(name, parameters) int (*name) parameters;
#define RD_CUDA_LOAD(name, parameters) *(void**)&cuda->name = rd_symbol(worker, library, #name);
// clang-format on

enum {
  RD_CU_MAX_THREADS_PER_BLOCK = 1,
  RD_CU_SHARED_MEMORY_PER_BLOCK = 8,
  RD_CU_MULTIPROCESSORS = 16,
  RD_CU_THREADS_PER_MULTIPROCESSOR = 39,
  RD_CU_MAJOR = 75,
  RD_CU_MINOR = 76,
  RD_CU_OUT_OF_MEMORY = 2,
  RD_CU_NO_DEVICE = 100,
  RD_CU_INVALID_CONTEXT = 201
};

struct rd_driver {
  RD_CUDA_FUNCTIONS(RD_CUDA_MEMBER)
  int device;
  rd_cuda_target target;
  void *context, *module;
};

RD_BASELINE void futhark_context_config_add_nvrtc_option(struct futhark_context_config* cfg,
                                                         const char* opt) {
  rd_add_option(cfg, opt);
}

RD_BASELINE void futhark_context_config_load_ptx_from(struct futhark_context_config* cfg,
                                                      const char* path) {
  rd_set_text(&cfg->device.binary_from, path);
}

RD_BASELINE void futhark_context_config_dump_ptx_to(struct futhark_context_config* cfg,
                                                    const char* path) {
  rd_set_text(&cfg->device.binary_to, path);
}

RD_PRIVATE void rd_check(rd_worker* worker, const char* call, int code) {
  const char* reason = NULL;
  if (code != 0) {
    worker->context->device->driver->cuGetErrorString(code, &reason);
    rd_fail(worker, "The CUDA call %s failed with error %d: %s.\n", call, (int64_t)code,
            reason ? reason : "unknown");
  }
}

#define RD_CU(name, ...) rd_check(worker, #name, cuda->name(__VA_ARGS__))

RD_PRIVATE int rd_restore_context(struct rd_driver* cuda, int code) {
  void* popped;
  cuda->cuCtxPopCurrent_v2(&popped);
  return code;
}

// Makes a driver call with the device's CUDA context current, and gives its status. Any thread may
// do so: its own CUDA context is restored before an error can jump away.
#define RD_IN_CONTEXT(name, ...)                 \
  (cuda->cuCtxPushCurrent_v2(cuda->context) != 0 \
       ? RD_CU_INVALID_CONTEXT                   \
       : rd_restore_context(cuda, cuda->name(__VA_ARGS__)))
#define RD_CU_IN_CONTEXT(name, ...) rd_check(worker, #name, RD_IN_CONTEXT(name, __VA_ARGS__))

// Makes the device's CUDA context current if the thread has none. A C program needs one to use the
// raw pointers that the API gives.
RD_PRIVATE void rd_offer_context(rd_worker* worker, struct rd_driver* cuda) {
  void* current = NULL;
  RD_CU(cuCtxGetCurrent, &current);
  if (!current && !worker->context->config->device.is_embedded) {
    RD_CU(cuCtxPushCurrent_v2, cuda->context);
  }
}

RD_PRIVATE int rd_attribute(rd_worker* worker, struct rd_driver* cuda, int attribute) {
  int value = 0;
  RD_CU(cuDeviceGetAttribute, &value, attribute, cuda->device);
  return value;
}

RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device) {
  const rd_device_config* config = &worker->context->config->device;
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    rd_fail(worker,
            "Cannot load the CUDA driver (%s). Install NVIDIA's driver, or use another back end.\n",
            dlerror());
  }
  struct rd_driver* cuda = device->driver = rd_checked_memory(worker, sizeof *cuda);
  RD_CUDA_FUNCTIONS(RD_CUDA_LOAD)
  int count = 0, asked = 0;
  const int code = cuda->cuInit(0);
  if (code != RD_CU_NO_DEVICE) {
    rd_check(worker, "cuInit", code);
    RD_CU(cuDeviceGetCount, &count);
  }
  char chosen[200] = "";
  for (int index = 0; index < count; index++) {
    char name[sizeof chosen] = "";
    int handle = 0;
    RD_CU(cuDeviceGet, &handle, index);
    RD_CU(cuDeviceGetName, name, (int)sizeof name, handle);
    if (config->lists_devices) {
      printf("CUDA: %s\n", name);
    }
    if (rd_is_chosen(config->name, name, &asked) && !*chosen) {
      memcpy(chosen, name, sizeof name);
      cuda->device = handle;
    }
  }
  if (!*chosen) {
    rd_fail(worker, count > 0
                        ? "No CUDA device matches; see --list-devices.\n"
                        : "There is no CUDA device. Check nvidia-smi and CUDA_VISIBLE_DEVICES.\n");
  }
  RD_CU(cuDriverGetVersion, &cuda->target.driver_version);
  cuda->target.architecture =
      10 * rd_attribute(worker, cuda, RD_CU_MAJOR) + rd_attribute(worker, cuda, RD_CU_MINOR);
  snprintf(device->name, sizeof device->name, "%s (sm_%d)", chosen, cuda->target.architecture);
  // Shuffles need whole warps.
  const int wanted = config->block_size > 0 ? rd_max_i32(32, config->block_size / 32 * 32) : 256;
  device->block_size = rd_min_i32(wanted, rd_attribute(worker, cuda, RD_CU_MAX_THREADS_PER_BLOCK));
  device->processors = rd_attribute(worker, cuda, RD_CU_MULTIPROCESSORS);
  // An eighth of shared memory is left for the arrays that reductions and scans declare.
  device->pool_limit = rd_attribute(worker, cuda, RD_CU_SHARED_MEMORY_PER_BLOCK) / 8 * 7;
  device->blocks = device->processors *
                   rd_max_i64(1, rd_attribute(worker, cuda, RD_CU_THREADS_PER_MULTIPROCESSOR) /
                                     device->block_size);
  device->caches_kernels = true;
  RD_CU(cuDevicePrimaryCtxRetain, &cuda->context, cuda->device);
  rd_offer_context(worker, cuda);
}

RD_PRIVATE void rd_driver_unload(struct rd_device* device) {
  struct rd_driver* cuda = device->driver;
  if (cuda->module) {
    (void)RD_IN_CONTEXT(cuModuleUnload, cuda->module);
    cuda->module = NULL;
  }
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* cuda = device->driver;
  if (cuda && cuda->context) {
    rd_driver_unload(device);
    cuda->cuDevicePrimaryCtxRelease_v2(cuda->device);
  }
  free(cuda);
}

// Loads machine code if there is any, since PTX needs a driver that is as new as NVRTC.
RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary RD_UNUSED) {
  struct rd_driver* cuda = worker->context->device->driver;
  const rd_compiled_kernels made = rd_compile_with_nvrtc(worker, cuda->target, source);
  const bool has_machine_code = made.machine_code.size > 0;
  const int code = RD_IN_CONTEXT(cuModuleLoadData, &cuda->module,
                                 has_machine_code ? made.machine_code.bytes : made.ptx.bytes);
  const bool gives_ptx = !has_machine_code || worker->context->config->device.binary_to;
  const rd_bytes_read given = gives_ptx ? made.ptx : made.machine_code;
  free(gives_ptx ? made.machine_code.bytes : made.ptx.bytes);
  if (code != 0) {
    free(given.bytes);
    rd_check(worker, "cuModuleLoadData", code);
  }
  return given;
}

RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary) {
  struct rd_driver* cuda = worker->context->device->driver;
  return RD_IN_CONTEXT(cuModuleLoadData, &cuda->module, binary.bytes) == 0;
}

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  struct rd_driver* cuda = worker->context->device->driver;
  void* kernel = NULL;
  RD_CU_IN_CONTEXT(cuModuleGetFunction, &kernel, cuda->module, name);
  return kernel;
}

// Launch bounds make NVRTC fit each kernel to the block size.
RD_PRIVATE int64_t rd_driver_most_threads(rd_worker* worker, void* kernel RD_UNUSED) {
  return worker->context->device->block_size;
}

RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  struct rd_driver* cuda = worker->context->device->driver;
  uint64_t buffer = 0;
  const int code = RD_IN_CONTEXT(cuMemAlloc_v2, &buffer, bytes);
  rd_check(worker, "cuMemAlloc", code == RD_CU_OUT_OF_MEMORY ? 0 : code);
  return code == 0 ? buffer : 0;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  struct rd_driver* cuda = device->driver;
  (void)RD_IN_CONTEXT(cuMemFree_v2, buffer);
}

RD_PRIVATE void rd_driver_write(rd_worker* worker, uint64_t buffer, size_t offset, const void* data,
                                size_t bytes) {
  struct rd_driver* cuda = worker->context->device->driver;
  if (worker->context->stream) {
    RD_CU_IN_CONTEXT(cuMemcpyHtoDAsync_v2, buffer + offset, data, bytes, worker->context->stream);
    rd_driver_wait(worker);
  } else {
    RD_CU_IN_CONTEXT(cuMemcpyHtoD_v2, buffer + offset, data, bytes);
  }
}

RD_PRIVATE void rd_driver_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                               size_t bytes) {
  struct rd_driver* cuda = worker->context->device->driver;
  if (worker->context->stream) {
    RD_CU_IN_CONTEXT(cuMemcpyDtoHAsync_v2, data, buffer + offset, bytes, worker->context->stream);
    rd_driver_wait(worker);
  } else {
    RD_CU_IN_CONTEXT(cuMemcpyDtoH_v2, data, buffer + offset, bytes);
  }
}

RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes) {
  struct rd_driver* cuda = worker->context->device->driver;
  RD_CU_IN_CONTEXT(cuMemcpyDtoDAsync_v2, to + to_offset, from + from_offset, bytes,
                   worker->context->stream);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  struct rd_driver* cuda = worker->context->device->driver;
  const void* addresses[count];
  for (int index = 0; index < count; index++) {
    addresses[index] = arguments[index].address;
  }
  RD_CU_IN_CONTEXT(cuLaunchKernel, kernel, (unsigned)grid.blocks, 1, 1, (unsigned)grid.threads, 1,
                   1, (unsigned)grid.pool, worker->context->stream, addresses, NULL);
}

RD_PRIVATE void rd_driver_wait(rd_worker* worker) {
  struct rd_driver* cuda = worker->context->device->driver;
  if (worker->context->stream) {
    RD_CU_IN_CONTEXT(cuStreamSynchronize, worker->context->stream);
  } else {
    RD_CU_IN_CONTEXT(cuCtxSynchronize, );
  }
}
