// Completes streams.c for CUDA's driver API. The functions are loaded from libcuda at run time, and
// the constants are those of cuda.h, so the toolkit is not needed to build a program.
#pragma once

#include "runtime/gpu/graphs.c"
#include "runtime/gpu/nvrtc.c"
#include "runtime/gpu/streams.c"

// clang-format off
#define RD_CUDA_FUNCTIONS(X) \
  X(cuDriverGetVersion, (int*)) X(cuGetErrorString, (int, const char**)) \
  X(cuDevicePrimaryCtxRetain, (void**, int)) X(cuDevicePrimaryCtxRelease_v2, (int)) \
  X(cuCtxGetCurrent, (void**)) X(cuCtxPushCurrent_v2, (void*)) X(cuCtxPopCurrent_v2, (void**))
#define RD_CUDA_MEMBER(name, parameters) int (*name) parameters;
#define RD_CUDA_LOAD(name, parameters) *(void**)&cuda->name = rd_symbol(worker, library, #name);
#define RD_STREAM_LOAD(name, cuda, hip, parameters) *(void**)&driver->name = rd_symbol(worker, library, driver->name##_name = #cuda);
#define RD_CU(name, ...) rd_check(worker, #name, cuda->name(__VA_ARGS__))
// clang-format on

enum { RD_CU_MAJOR = 75, RD_CU_MINOR = 76 };

struct rd_vendor {
  RD_CUDA_FUNCTIONS(RD_CUDA_MEMBER)
  rd_cuda_target target;
  void* context;
  rd_graphs graphs;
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
    worker->context->device->driver->vendor->cuGetErrorString(code, &reason);
    rd_fail(worker, "The CUDA call %s failed with error %d: %s.\n", call, (int64_t)code,
            reason ? reason : "unknown");
  }
}

RD_PRIVATE int rd_leave_device(struct rd_driver* driver, int code) {
  void* popped;
  driver->vendor->cuCtxPopCurrent_v2(&popped);
  return code;
}

// Whatever the caller goes on to do must follow the launches that have been held back.
RD_PRIVATE int rd_enter_device(struct rd_driver* driver) {
  struct rd_vendor* cuda = driver->vendor;
  int code = cuda->cuCtxPushCurrent_v2(cuda->context);
  if (code == 0 && (code = rd_start_held_launches(driver, &cuda->graphs)) != 0) {
    rd_leave_device(driver, code);
  }
  return code;
}

// Makes the device's CUDA context current if the thread has none. A C program needs one to use the
// raw pointers that the API gives.
RD_PRIVATE void rd_offer_context(rd_worker* worker, struct rd_vendor* cuda) {
  void* current = NULL;
  RD_CU(cuCtxGetCurrent, &current);
  if (!current && !worker->context->config->device.is_embedded) {
    RD_CU(cuCtxPushCurrent_v2, cuda->context);
  }
}

RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    rd_fail(worker,
            "Cannot load the CUDA driver (%s). Install NVIDIA's driver, or use another back end.\n",
            dlerror());
  }
  struct rd_driver* driver = device->driver = rd_checked_memory(worker, sizeof *driver);
  struct rd_vendor* cuda = driver->vendor = rd_checked_memory(worker, sizeof *cuda);
  RD_STREAM_FUNCTIONS(RD_STREAM_LOAD)
  RD_CUDA_FUNCTIONS(RD_CUDA_LOAD)
  rd_open_graphs(&cuda->graphs, library);
  char name[200];
  rd_choose_device(worker, "CUDA", "nvidia-smi and CUDA_VISIBLE_DEVICES", name);
  RD_CU(cuDriverGetVersion, &cuda->target.driver_version);
  cuda->target.architecture =
      10 * rd_attribute(worker, RD_CU_MAJOR) + rd_attribute(worker, RD_CU_MINOR);
  snprintf(device->name, sizeof device->name, "%s (sm_%d)", name, cuda->target.architecture);
  RD_CU(cuDevicePrimaryCtxRetain, &cuda->context, driver->device);
  rd_measure_device(worker, (rd_attribute_numbers){.threads_per_block = 1,
                                                   .shared_memory_per_block = 8,
                                                   .processors = 16,
                                                   .threads_per_processor = 39,
                                                   .warp = 10});
  rd_offer_context(worker, cuda);
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  struct rd_vendor* cuda = driver ? driver->vendor : NULL;
  if (cuda && cuda->context) {
    if (rd_enter_device(driver) == 0) {
      rd_close_graphs(&cuda->graphs);
      rd_leave_device(driver, 0);
    }
    rd_release_device(device);
    cuda->cuDevicePrimaryCtxRelease_v2(driver->device);
  }
  free(cuda);
  free(driver);
}

// Loads machine code if there is any, since PTX needs a driver that is as new as NVRTC.
RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary RD_UNUSED) {
  const rd_compiled_kernels made =
      rd_compile_with_nvrtc(worker, worker->context->device->driver->vendor->target, source);
  if (made.machine_code.size == 0) {
    free(made.machine_code.bytes);
    return rd_load_compiled(worker, made.ptx, made.ptx);
  }
  if (worker->context->config->device.binary_to) {
    return rd_load_compiled(worker, made.machine_code, made.ptx);
  }
  free(made.ptx.bytes);
  return rd_load_compiled(worker, made.machine_code, made.machine_code);
}

RD_PRIVATE void rd_start_batch(rd_worker* worker) {
  struct rd_driver* driver = worker->context->device->driver;
  rd_check(worker, driver->launch_name, rd_enter_device(driver));
  rd_leave_device(driver, 0);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  rd_graphs* graphs = &worker->context->device->driver->vendor->graphs;
  if (!rd_hold_launch(graphs, kernel, grid, arguments, count, worker->context->stream)) {
    rd_launch_now(worker, kernel, grid, arguments, count);
  }
}

RD_API void rd_begin_trip(rd_worker* worker) {
  rd_graphs* graphs = &worker->context->device->driver->vendor->graphs;
  graphs->is_holding = graphs->is_available;
  if (graphs->held.count >= RD_FULL_BATCH) {
    rd_start_batch(worker);
  }
}

RD_API void rd_end_trips(rd_worker* worker) {
  struct rd_device* device = worker->context->device;
  rd_graphs* graphs = device->kernels ? &device->driver->vendor->graphs : NULL;
  if (graphs && graphs->is_holding) {
    graphs->is_holding = false;
    rd_start_batch(worker);
  }
}
