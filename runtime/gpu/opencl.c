// Implements driver.h with OpenCL, and defines the functions of opencl_api.h.
#pragma once

#include "runtime/gpu/launch.c"
#include "runtime/gpu/opencl_devices.c"

struct _cl_command_queue;

RD_BASELINE void futhark_context_config_set_platform(struct futhark_context_config* cfg,
                                                     const char* s) {
  rd_set_text(&cfg->device.platform, s);
}

RD_BASELINE void futhark_context_config_select_device_interactively(
    struct futhark_context_config* cfg) {
  cfg->device.asks_for_device = true;
}

RD_BASELINE void futhark_context_config_set_command_queue(struct futhark_context_config* cfg,
                                                          struct _cl_command_queue* queue) {
  cfg->device.queue = queue;
}

struct _cl_command_queue* futhark_context_get_command_queue(struct futhark_context* ctx) {
  return ctx->device->driver->queue;
}

struct _cl_program* futhark_context_get_program(struct futhark_context* ctx) {
  return ctx->device->driver->program;
}

RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device) {
  void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
  if (!library) {
    rd_fail(worker, "Cannot load OpenCL (%s). Install an OpenCL loader, such as ocl-icd.\n",
            dlerror());
  }
  struct rd_driver* cl = device->driver = rd_checked_memory(worker, sizeof *cl);
  library = RTLD_DEFAULT;  // So that a preloaded implementation, such as Oclgrind, is used.
  RD_OPENCL_FUNCTIONS(RD_OPENCL_LOAD)
  if (worker->context->config->device.queue) {
    rd_adopt_queue(worker, cl, worker->context->config->device.queue);
  } else {
    if (worker->context->config->device.asks_for_device) {
      rd_ask_for_device(worker, cl);
    }
    rd_choose_device(worker, cl);
  }

  char name[256] = "", version[256] = "";
  uint64_t type = 0, local_memory = 0, memory = 0;
  uint32_t units = 0;
  size_t largest = 0;
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_NAME, sizeof name, name, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DRIVER_VERSION, sizeof version, version, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_TYPE, sizeof type, &type, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_COMPUTE_UNITS, sizeof units, &units, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_MAX_GROUP_SIZE, sizeof largest, &largest, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_LOCAL_MEMORY_SIZE, sizeof local_memory, &local_memory,
        NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_GLOBAL_MEMORY_SIZE, sizeof memory, &memory, NULL);
  device->memory = (int64_t)memory;
  device->most_threads = (int64_t)largest;
  device->inbox = &cl->inbox;
  snprintf(device->name, sizeof device->name, "%.160s (OpenCL driver %.60s)", name, version);
  const char* missing = rd_missing_feature(worker, cl, cl->device);
  if (missing) {
    rd_fail(worker, "The OpenCL device %s has no %s. Use another device or back end.\n", name,
            missing);
  }
  const int wanted = worker->context->config->device.block_size;
  const bool is_processor = cl->is_processor =
      (type & (RD_CL_TYPE_CPU | RD_CL_TYPE_GPU)) == RD_CL_TYPE_CPU;
  device->block_size = rd_min_i64(wanted > 0 ? wanted : is_processor ? 32 : 256, (int64_t)largest);
  const int64_t most_with_room = (int64_t)(local_memory / RD_SHARED_BYTES_PER_THREAD);
  device->block_size = rd_max_i64(1, rd_min_i64(device->block_size, most_with_room));
  device->processors = units;
  device->blocks = 8 * device->processors;
  // A CPU device runs each thread's loop to its end in turn, so striding would defeat its cache.
  device->most_blocks = is_processor ? INT32_MAX / device->block_size : 0;
  // Half of local memory is left for the arrays that reductions and scans declare. A CPU device
  // gets no pool: it gains nothing from giving each row a block, and PoCL 3.1 can miscompile the
  // barriers in such a kernel.
  device->pool_limit = is_processor ? -1 : (int64_t)rd_min_u64(local_memory, 1 << 16) / 2;
  // PoCL keeps its own cache, and would compile every kernel in advance to give a binary.
  device->caches_kernels = !is_processor;
  if (!cl->queue) {
    RD_CL_CREATE(cl->context, CreateContext, NULL, 1, &cl->device, NULL, NULL);
    RD_CL_CREATE(cl->queue, CreateCommandQueue, cl->context, cl->device, 0);
  }
}

RD_PRIVATE void rd_driver_unload(struct rd_device* device) {
  struct rd_driver* cl = device->driver;
  for (rd_loaded_kernel* kernel = device->kernels; kernel && kernel->function; kernel++) {
    cl->ReleaseKernel(kernel->function);
    kernel->function = NULL;
  }
  if (cl->program) {
    cl->ReleaseProgram(cl->program);
    cl->program = NULL;
  }
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* cl = device->driver;
  if (cl && cl->queue) {
    cl->Finish(cl->queue);
    rd_driver_unload(device);
    cl->ReleaseCommandQueue(cl->queue);
  }
  if (cl && cl->context) {
    cl->ReleaseContext(cl->context);
  }
  free(cl);
}

// A lock needs a fence for the whole device, which OpenCL C has from version 2.0. Unless it is told
// otherwise, a driver compiles version 1.2.
RD_PRIVATE const char* rd_language_option(rd_worker* worker, struct rd_driver* cl) {
  const char* given = worker->context->config->device.options;
  if (!rd_the_device_program.uses_locks || (given && strstr(given, "-cl-std"))) {
    return "";
  }
  char version[1024] = "";
  int major = 1;
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_VERSION, sizeof version, version, NULL);
  sscanf(version, "OpenCL %d", &major);
  if (major < 2) {
    return "";
  }
  return major == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

// Unless it is told otherwise, a driver may be some units out in dividing singles and taking their
// square roots. The option is an error on a device that cannot do better.
RD_PRIVATE const char* rd_rounding_option(rd_worker* worker, struct rd_driver* cl) {
  uint64_t abilities = 0;
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_SINGLE_FP_CONFIG, sizeof abilities, &abilities,
        NULL);
  return abilities & RD_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
             ? "-cl-fp32-correctly-rounded-divide-sqrt"
             : "";
}

RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary) {
  struct rd_driver* cl = worker->context->device->driver;
  const char* given = worker->context->config->device.options;
  RD_CL_CREATE(cl->program, CreateProgramWithSource, cl->context, 1, &source, NULL);
  char* options =
      rd_format("-w -DRD_BLOCK_SIZE=%" PRId64 " %s %s %s %s", worker->context->device->block_size,
                rd_language_option(worker, cl), rd_rounding_option(worker, cl),
                cl->is_processor ? "-DRD_ON_PROCESSOR" : "", given ? given : "");
  for (char* end = options; end && (end = strchr(end, '\n'));) {
    *end = ' ';
  }
  const int32_t code = cl->BuildProgram(cl->program, 1, &cl->device, options, NULL, NULL);
  free(options);
  rd_bytes_read text = {NULL, 0};
  if (code != 0) {
    RD_CL(GetProgramBuildInfo, cl->program, cl->device, RD_CL_BUILD_LOG, 0, NULL, &text.size);
    text.bytes = rd_checked_memory(worker, text.size);
    cl->GetProgramBuildInfo(cl->program, cl->device, RD_CL_BUILD_LOG, text.size, text.bytes, NULL);
    char* message =
        rd_format("OpenCL cannot compile the kernels (error %d):\n%s\n", code, text.bytes);
    free(text.bytes);
    rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
  }
  if (wants_binary) {
    RD_CL(GetProgramInfo, cl->program, RD_CL_BINARY_SIZES, sizeof text.size, &text.size, NULL);
    text.bytes = rd_checked_memory(worker, text.size);
    RD_CL(GetProgramInfo, cl->program, RD_CL_BINARIES, sizeof text.bytes, &text.bytes, NULL);
  }
  return text;
}

RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary) {
  struct rd_driver* cl = worker->context->device->driver;
  int32_t code = 0;
  void* program = cl->CreateProgramWithBinary(cl->context, 1, &cl->device, &binary.size,
                                              &binary.bytes, NULL, &code);
  if (code == 0 && cl->BuildProgram(program, 1, &cl->device, "", NULL, NULL) == 0) {
    cl->program = program;
  } else if (code == 0) {
    cl->ReleaseProgram(program);
  }
  return cl->program != NULL;
}

RD_PRIVATE bool rd_driver_has_block_size(const struct rd_device* device) {
  struct rd_driver* cl = device->driver;
  char name[40];
  rd_block_size_mark(device, name);
  void* mark = cl->CreateKernel(cl->program, name, NULL);
  if (mark) {
    cl->ReleaseKernel(mark);
  }
  return mark != NULL;
}

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  struct rd_driver* cl = worker->context->device->driver;
  void* kernel;
  RD_CL_CREATE(kernel, CreateKernel, cl->program, name);
  return kernel;
}

RD_PRIVATE int64_t rd_driver_most_threads(rd_worker* worker, void* kernel) {
  struct rd_driver* cl = worker->context->device->driver;
  size_t most = 0;
  RD_CL(GetKernelWorkGroupInfo, kernel, cl->device, RD_CL_KERNEL_GROUP_SIZE, sizeof most, &most,
        NULL);
  return (int64_t)most;
}

// A driver may find a buffer's memory only when it is first used. Writing a byte makes it fail
// here, where the caller can make room.
RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  int32_t code = 0;
  void* buffer = cl->CreateBuffer(cl->context, RD_CL_READ_WRITE, bytes, NULL, &code);
  if (code == 0) {
    code = cl->EnqueueWriteBuffer(cl->queue, buffer, true, 0, 1, "", 0, NULL, NULL);
    if (code == 0) {
      return (uintptr_t)buffer;
    }
    cl->ReleaseMemObject(buffer);
  }
  if (code != RD_CL_ALLOCATION_FAILURE && code != RD_CL_OUT_OF_RESOURCES &&
      code != RD_CL_OUT_OF_HOST_MEMORY && code != RD_CL_INVALID_BUFFER_SIZE) {
    rd_check(worker, "CreateBuffer", code);
  }
  return 0;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  device->driver->ReleaseMemObject((void*)(uintptr_t)buffer);
}

RD_PRIVATE void rd_driver_queue_write(rd_worker* worker, uint64_t buffer, size_t offset,
                                      const void* data, size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueWriteBuffer, cl->queue, (void*)(uintptr_t)buffer, false, offset, bytes, data, 0,
        NULL, NULL);
}

RD_PRIVATE void rd_driver_queue_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                                     size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueReadBuffer, cl->queue, (void*)(uintptr_t)buffer, false, offset, bytes, data, 0, NULL,
        NULL);
}

RD_PRIVATE void rd_driver_clear(rd_worker* worker, uint64_t buffer, size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueFillBuffer, cl->queue, (void*)(uintptr_t)buffer, "", 1, 0, bytes, 0, NULL, NULL);
}

RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueCopyBuffer, cl->queue, (void*)(uintptr_t)from, (void*)(uintptr_t)to, from_offset,
        to_offset, bytes, 0, NULL, NULL);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  struct rd_driver* cl = worker->context->device->driver;
  const size_t group = (size_t)grid.threads, threads = group * (size_t)grid.blocks;
  for (int index = 0; index < count; index++) {
    RD_CL(SetKernelArg, kernel, (uint32_t)index, arguments[index].size, arguments[index].address);
  }
  if (grid.pool > 0) {
    RD_CL(SetKernelArg, kernel, (uint32_t)count, (size_t)grid.pool, NULL);
  }
  RD_CL(EnqueueNDRangeKernel, cl->queue, kernel, 1, NULL, &threads, &group, 0, NULL, NULL);
}

RD_PRIVATE void rd_driver_wait(rd_worker* worker) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(Finish, cl->queue);
}

// Only CUDA makes graphs of a loop's launches.
RD_API void rd_begin_trip(rd_worker* worker RD_UNUSED) {}
RD_API void rd_end_trips(rd_worker* worker RD_UNUSED) {}
