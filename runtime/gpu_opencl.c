// The driver for OpenCL 1.2. Handles are pointers, and the constants are those of CL/cl.h.
#pragma once

#include "gpu_launch.c"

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
  X(int32_t, SetKernelArg, (void*, uint32_t, size_t, const void*)) \
  X(void*, CreateBuffer, (void*, uint64_t, size_t, void*, int32_t*)) \
  X(int32_t, EnqueueWriteBuffer, (void*, void*, uint32_t, size_t, size_t, const void*, uint32_t, void*, void*)) \
  X(int32_t, EnqueueReadBuffer, (void*, void*, uint32_t, size_t, size_t, void*, uint32_t, void*, void*)) \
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
  RD_CL_LOCAL_MEMORY_SIZE = 0x1023,
  RD_CL_DEVICE_NAME = 0x102B,
  RD_CL_DRIVER_VERSION = 0x102D,
  RD_CL_QUEUE_CONTEXT = 0x1090,
  RD_CL_QUEUE_DEVICE = 0x1091,
  RD_CL_BINARY_SIZES = 0x1165,
  RD_CL_BINARIES = 0x1166,
  RD_CL_BUILD_LOG = 0x1183,
  RD_CL_TYPE_CPU = 2,
  RD_CL_TYPE_GPU = 4,
  RD_CL_READ_WRITE = 1,
  RD_CL_ALLOCATION_FAILURE = -4,
  RD_CL_OUT_OF_HOST_MEMORY = -6,
  RD_CL_INVALID_BUFFER_SIZE = -61,
  RD_CL_MOST_LISTED = 64
};

struct rd_driver {
  RD_OPENCL_FUNCTIONS(RD_OPENCL_MEMBER)
  void *device, *context, *queue, *program;
  bool is_processor;
};

struct _cl_command_queue;

void futhark_context_config_set_platform(struct futhark_context_config* cfg, const char* s) {
  rd_set_text(&cfg->device.platform, s);
}

void futhark_context_config_select_device_interactively(struct futhark_context_config* cfg) {
  cfg->device.asks_for_device = true;
}

void futhark_context_config_set_command_queue(struct futhark_context_config* cfg,
                                              struct _cl_command_queue* queue) {
  cfg->device.queue = queue;
}

struct _cl_command_queue* futhark_context_get_command_queue(struct futhark_context* ctx) {
  return ctx->device->driver->queue;
}

struct _cl_program* futhark_context_get_program(struct futhark_context* ctx) {
  return ctx->device->driver->program;
}

void futhark_context_config_add_build_option(struct futhark_context_config* cfg, const char* opt) {
  rd_add_option(cfg, opt);
}

void futhark_context_config_load_binary_from(struct futhark_context_config* cfg, const char* path) {
  rd_set_text(&cfg->device.binary_from, path);
}

void futhark_context_config_dump_binary_to(struct futhark_context_config* cfg, const char* path) {
  rd_set_text(&cfg->device.binary_to, path);
}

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

#define RD_CL(name, ...) rd_check(worker, #name, cl->name(__VA_ARGS__))
#define RD_CL_CREATE(handle, name, ...)      \
  do {                                       \
    int32_t code = 0;                        \
    (handle) = cl->name(__VA_ARGS__, &code); \
    rd_check(worker, #name, code);           \
  } while (0)

// Takes the first device that is wanted, preferring one that is not the host's processor.
RD_PRIVATE void rd_choose_device(rd_worker* worker, struct rd_driver* cl) {
  const rd_device_config* config = &worker->context->config->device;
  void *platforms[RD_CL_MOST_LISTED], *devices[RD_CL_MOST_LISTED];
  uint32_t platform_count = 0;
  int platforms_asked = 0, devices_asked = 0, devices_listed = 0;
  bool has_accelerator = false;
  if (cl->GetPlatformIDs(RD_CL_MOST_LISTED, platforms, &platform_count) != 0) {
    platform_count = 0;
  }
  for (uint32_t platform = 0; platform < rd_min_u32(platform_count, RD_CL_MOST_LISTED);
       platform++) {
    char platform_name[256] = "", name[256] = "";
    uint32_t count = 0;
    RD_CL(GetPlatformInfo, platforms[platform], RD_CL_PLATFORM_NAME, sizeof platform_name,
          platform_name, NULL);
    if (!rd_is_chosen(config->platform, platform_name, &platforms_asked) ||
        cl->GetDeviceIDs(platforms[platform], 0xFFFFFFFF, RD_CL_MOST_LISTED, devices, &count) !=
            0) {
      continue;
    }
    for (uint32_t index = 0; index < rd_min_u32(count, RD_CL_MOST_LISTED); index++) {
      uint64_t type = 0;
      RD_CL(GetDeviceInfo, devices[index], RD_CL_DEVICE_NAME, sizeof name, name, NULL);
      RD_CL(GetDeviceInfo, devices[index], RD_CL_DEVICE_TYPE, sizeof type, &type, NULL);
      if (config->asks_for_device) {
        printf("%d. ", devices_listed++);
      }
      if (config->lists_devices || config->asks_for_device) {
        printf("%s: %s\n", platform_name, name);
      }
      if (rd_is_chosen(config->name, name, &devices_asked) &&
          (!cl->device || (!has_accelerator && type != RD_CL_TYPE_CPU))) {
        cl->device = devices[index];
        has_accelerator = type != RD_CL_TYPE_CPU;
      }
    }
  }
  if (!cl->device) {
    rd_fail(worker, config->name || config->platform
                        ? "No OpenCL device matches; see --list-devices.\n"
                        : "There is no OpenCL device. Install your GPU's OpenCL driver, or PoCL to "
                          "run on the processor.\n");
  }
}

RD_PRIVATE void rd_ask_for_device(rd_worker* worker, struct rd_driver* cl) {
  rd_device_config* config = &worker->context->config->device;
  char answer[32] = "#";
  rd_choose_device(worker, cl);
  printf("Which device? ");
  fflush(stdout);
  if (!fgets(answer + 1, sizeof answer - 1, stdin) || answer[1] < '0' || answer[1] > '9') {
    rd_fail(worker, "The answer is not the number of a device.\n");
  }
  rd_set_text(&config->name, answer);
  config->asks_for_device = false;
  cl->device = NULL;
}

RD_PRIVATE void rd_adopt_queue(rd_worker* worker, struct rd_driver* cl, void* queue) {
  RD_CL(GetCommandQueueInfo, queue, RD_CL_QUEUE_DEVICE, sizeof cl->device, &cl->device, NULL);
  RD_CL(GetCommandQueueInfo, queue, RD_CL_QUEUE_CONTEXT, sizeof cl->context, &cl->context, NULL);
  cl->RetainContext(cl->context);
  cl->RetainCommandQueue(cl->queue = queue);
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
  uint64_t type = 0, local_memory = 0;
  uint32_t units = 0;
  size_t largest = 0;
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_NAME, sizeof name, name, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DRIVER_VERSION, sizeof version, version, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_DEVICE_TYPE, sizeof type, &type, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_COMPUTE_UNITS, sizeof units, &units, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_MAX_GROUP_SIZE, sizeof largest, &largest, NULL);
  RD_CL(GetDeviceInfo, cl->device, RD_CL_LOCAL_MEMORY_SIZE, sizeof local_memory, &local_memory,
        NULL);
  snprintf(device->name, sizeof device->name, "%.160s (OpenCL driver %.60s)", name, version);
  const int wanted = worker->context->config->device.block_size;
  const bool is_processor = cl->is_processor =
      (type & (RD_CL_TYPE_CPU | RD_CL_TYPE_GPU)) == RD_CL_TYPE_CPU;
  device->block_size = rd_min_i64(wanted > 0 ? wanted : is_processor ? 32 : 256, (int64_t)largest);
  device->processors = units;
  device->blocks = 8 * device->processors;
  // A processor runs each thread's loop to its end in turn, so striding would defeat its cache.
  device->most_blocks = is_processor ? INT32_MAX / device->block_size : 0;
  // The rest is for the folds' own arrays. A processor gains nothing from a row for each block, and
  // PoCL 3.1 can miscompile the barriers in such a kernel.
  device->pool_limit = is_processor ? -1 : (int64_t)rd_min_u64(local_memory, 1 << 16) / 2;
  // PoCL keeps its own cache, and would compile every kernel in advance to give a binary.
  device->caches_kernels = !is_processor;
  if (!cl->queue) {
    RD_CL_CREATE(cl->context, CreateContext, NULL, 1, &cl->device, NULL, NULL);
    RD_CL_CREATE(cl->queue, CreateCommandQueue, cl->context, cl->device, 0);
  }
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* cl = device->driver;
  if (cl && cl->queue) {
    cl->Finish(cl->queue);
    for (const rd_loaded_kernel* kernel = device->kernels; kernel && kernel->function; kernel++) {
      cl->ReleaseKernel(kernel->function);
    }
    if (cl->program) {
      cl->ReleaseProgram(cl->program);
    }
    cl->ReleaseCommandQueue(cl->queue);
  }
  if (cl && cl->context) {
    cl->ReleaseContext(cl->context);
  }
  free(cl);
}

RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary) {
  struct rd_driver* cl = worker->context->device->driver;
  const char* given = worker->context->config->device.options;
  RD_CL_CREATE(cl->program, CreateProgramWithSource, cl->context, 1, &source, NULL);
  char* options =
      rd_format("-w -DRD_BLOCK_SIZE=%" PRId64 " %s %s", worker->context->device->block_size,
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

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  struct rd_driver* cl = worker->context->device->driver;
  void* kernel;
  RD_CL_CREATE(kernel, CreateKernel, cl->program, name);
  return kernel;
}

RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  int32_t code = 0;
  void* buffer = cl->CreateBuffer(cl->context, RD_CL_READ_WRITE, bytes, NULL, &code);
  if (code != RD_CL_ALLOCATION_FAILURE && code != RD_CL_OUT_OF_HOST_MEMORY &&
      code != RD_CL_INVALID_BUFFER_SIZE) {
    rd_check(worker, "CreateBuffer", code);
  }
  return code == 0 ? (uintptr_t)buffer : 0;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  device->driver->ReleaseMemObject((void*)(uintptr_t)buffer);
}

RD_PRIVATE void rd_driver_write(rd_worker* worker, uint64_t buffer, size_t offset, const void* data,
                                size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueWriteBuffer, cl->queue, (void*)(uintptr_t)buffer, true, offset, bytes, data, 0, NULL,
        NULL);
}

RD_PRIVATE void rd_driver_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                               size_t bytes) {
  struct rd_driver* cl = worker->context->device->driver;
  RD_CL(EnqueueReadBuffer, cl->queue, (void*)(uintptr_t)buffer, true, offset, bytes, data, 0, NULL,
        NULL);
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
