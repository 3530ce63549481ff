// The driver for CUDA, through the driver API and NVRTC. The constants are those of cuda.h.
#pragma once

#include "gpu_launch.c"

// clang-format off
#define RD_CUDA_FUNCTIONS(X) \
  X(cuInit, (unsigned)) X(cuGetErrorString, (int, const char**)) \
  X(cuDeviceGetCount, (int*)) X(cuDeviceGet, (int*, int)) X(cuDeviceGetName, (char*, int, int)) \
  X(cuDeviceGetAttribute, (int*, int, int)) X(cuDevicePrimaryCtxRetain, (void**, int)) \
  X(cuDevicePrimaryCtxRelease_v2, (int)) X(cuCtxSetCurrent, (void*)) X(cuCtxSynchronize, (void)) \
  X(cuModuleLoadData, (void**, const void*)) X(cuModuleUnload, (void*)) \
  X(cuModuleGetFunction, (void**, void*, const char*)) \
  X(cuMemAlloc_v2, (uint64_t*, size_t)) X(cuMemFree_v2, (uint64_t)) \
  X(cuMemcpyHtoD_v2, (uint64_t, const void*, size_t)) X(cuMemcpyDtoH_v2, (void*, uint64_t, size_t)) \
  X(cuMemcpyDtoDAsync_v2, (uint64_t, uint64_t, size_t, void*)) \
  X(cuLaunchKernel, (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, const void**, void**))
#define RD_NVRTC_FUNCTIONS(X) \
  X(nvrtcCreateProgram, (void**, const char*, const char*, int, const char**, const char**)) \
  X(nvrtcCompileProgram, (void*, int, const char**)) X(nvrtcDestroyProgram, (void**)) \
  X(nvrtcGetProgramLogSize, (void*, size_t*)) X(nvrtcGetProgramLog, (void*, char*)) \
  X(nvrtcGetCUBINSize, (void*, size_t*)) X(nvrtcGetCUBIN, (void*, char*)) \
  X(nvrtcGetPTXSize, (void*, size_t*)) X(nvrtcGetPTX, (void*, char*))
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
  RD_CU_NO_DEVICE = 100
};

struct rd_driver {
  RD_CUDA_FUNCTIONS(RD_CUDA_MEMBER)
  RD_NVRTC_FUNCTIONS(RD_CUDA_MEMBER)
  int device, architecture;
  void *context, *module;
};

void futhark_context_config_add_nvrtc_option(struct futhark_context_config* cfg, const char* opt) {
  rd_add_option(cfg, opt);
}

void futhark_context_config_load_ptx_from(struct futhark_context_config* cfg, const char* path) {
  rd_set_text(&cfg->device.binary_from, path);
}

void futhark_context_config_dump_ptx_to(struct futhark_context_config* cfg, const char* path) {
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

// Any thread may call into a context, so each call makes it current.
RD_PRIVATE struct rd_driver* rd_current(rd_worker* worker) {
  struct rd_driver* cuda = worker->context->device->driver;
  RD_CU(cuCtxSetCurrent, cuda->context);
  return cuda;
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
  cuda->architecture =
      10 * rd_attribute(worker, cuda, RD_CU_MAJOR) + rd_attribute(worker, cuda, RD_CU_MINOR);
  snprintf(device->name, sizeof device->name, "%s (sm_%d)", chosen, cuda->architecture);
  // Shuffles need whole warps.
  const int wanted = config->block_size > 0 ? rd_max_i32(32, config->block_size / 32 * 32) : 256;
  device->block_size = rd_min_i32(wanted, rd_attribute(worker, cuda, RD_CU_MAX_THREADS_PER_BLOCK));
  device->processors = rd_attribute(worker, cuda, RD_CU_MULTIPROCESSORS);
  // The rest is for the folds' own arrays.
  device->pool_limit = rd_attribute(worker, cuda, RD_CU_SHARED_MEMORY_PER_BLOCK) / 8 * 7;
  device->blocks = device->processors *
                   rd_max_i64(1, rd_attribute(worker, cuda, RD_CU_THREADS_PER_MULTIPROCESSOR) /
                                     device->block_size);
  device->caches_kernels = true;
  RD_CU(cuDevicePrimaryCtxRetain, &cuda->context, cuda->device);
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* cuda = device->driver;
  if (cuda && cuda->context) {
    if (cuda->module && cuda->cuCtxSetCurrent(cuda->context) == 0) {
      cuda->cuModuleUnload(cuda->module);
    }
    cuda->cuDevicePrimaryCtxRelease_v2(cuda->device);
  }
  free(cuda);
}

RD_PRIVATE void rd_load_nvrtc(rd_worker* worker, struct rd_driver* cuda) {
  static const char* const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                      "libnvrtc.so.11.2"};
  const char* const homes[] = {getenv("CUDA_HOME"), getenv("CUDA_ROOT"), getenv("CUDA_PATH"),
                               "/usr/local/cuda"};
  void* library = NULL;
  for (int index = 0; index < 4 && !library; index++) {
    library = dlopen(names[index], RTLD_NOW);
  }
  for (int index = 0; index < 4 && !library; index++) {
    char* path = homes[index] ? rd_format("%s/lib64/libnvrtc.so", homes[index]) : NULL;
    library = path ? dlopen(path, RTLD_NOW) : NULL;
    free(path);
  }
  if (!library) {
    rd_fail(worker,
            "Cannot load NVRTC. Install the CUDA toolkit, and set CUDA_HOME to its folder.\n");
  }
  RD_NVRTC_FUNCTIONS(RD_CUDA_LOAD)
}

// Gives machine code, which needs no driver as new as the toolkit; or PTX, if that is to be dumped.
RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary RD_UNUSED) {
  enum { RD_MOST_OPTIONS = 64 };
  struct rd_driver* cuda = rd_current(worker);
  const rd_device_config* config = &worker->context->config->device;
  rd_load_nvrtc(worker, cuda);
  char architecture[32], block_size[48], given[config->options ? strlen(config->options) + 1 : 1];
  snprintf(architecture, sizeof architecture, "-arch=sm_%d", cuda->architecture);
  snprintf(block_size, sizeof block_size, "-DRD_BLOCK_SIZE=%" PRId64,
           worker->context->device->block_size);
  strcpy(given, config->options ? config->options : "");
  const char* options[RD_MOST_OPTIONS] = {"-w", block_size, architecture};
  int count = strstr(given, "-arch") || strstr(given, "--gpu-architecture") ? 2 : 3;
  for (char *rest, *option = strtok_r(given, "\n", &rest); option && count < RD_MOST_OPTIONS;
       option = strtok_r(NULL, "\n", &rest)) {
    options[count++] = option;
  }

  void* program = NULL;
  int code = cuda->nvrtcCreateProgram(&program, source, "kernels.cu", 0, NULL, NULL);
  code = code != 0 ? code : cuda->nvrtcCompileProgram(program, count, options);
  rd_bytes_read made = {NULL, 0};
  const bool is_cubin = code == 0 && !config->binary_to &&
                        cuda->nvrtcGetCUBINSize(program, &made.size) == 0 && made.size > 0;
  if (!is_cubin) {
    (code != 0 ? cuda->nvrtcGetProgramLogSize : cuda->nvrtcGetPTXSize)(program, &made.size);
  }
  made.bytes = rd_checked_memory(worker, made.size);
  (code != 0  ? cuda->nvrtcGetProgramLog
   : is_cubin ? cuda->nvrtcGetCUBIN
              : cuda->nvrtcGetPTX)(program, made.bytes);
  cuda->nvrtcDestroyProgram(&program);
  if (code != 0 || !rd_driver_load(worker, made)) {
    char* message =
        code != 0
            ? rd_format("NVRTC cannot compile the kernels (error %d):\n%s\n", code, made.bytes)
            : rd_format(
                  "The CUDA driver refuses what NVRTC compiled; is it older than the toolkit?\n");
    free(made.bytes);
    rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
  }
  made.size = is_cubin ? made.size : strlen(made.bytes);
  return made;
}

RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary) {
  struct rd_driver* cuda = rd_current(worker);
  return cuda->cuModuleLoadData(&cuda->module, binary.bytes) == 0;
}

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  struct rd_driver* cuda = rd_current(worker);
  void* kernel = NULL;
  RD_CU(cuModuleGetFunction, &kernel, cuda->module, name);
  return kernel;
}

RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  uint64_t buffer = 0;
  const int code = rd_current(worker)->cuMemAlloc_v2(&buffer, bytes);
  rd_check(worker, "cuMemAlloc", code == RD_CU_OUT_OF_MEMORY ? 0 : code);
  return code == 0 ? buffer : 0;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  if (device->driver->cuCtxSetCurrent(device->driver->context) == 0) {
    device->driver->cuMemFree_v2(buffer);
  }
}

RD_PRIVATE void rd_driver_write(rd_worker* worker, uint64_t buffer, size_t offset, const void* data,
                                size_t bytes) {
  struct rd_driver* cuda = rd_current(worker);
  RD_CU(cuMemcpyHtoD_v2, buffer + offset, data, bytes);
}

RD_PRIVATE void rd_driver_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                               size_t bytes) {
  struct rd_driver* cuda = rd_current(worker);
  RD_CU(cuMemcpyDtoH_v2, data, buffer + offset, bytes);
}

RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes) {
  struct rd_driver* cuda = rd_current(worker);
  RD_CU(cuMemcpyDtoDAsync_v2, to + to_offset, from + from_offset, bytes, NULL);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  struct rd_driver* cuda = rd_current(worker);
  const void* addresses[count];
  for (int index = 0; index < count; index++) {
    addresses[index] = arguments[index].address;
  }
  RD_CU(cuLaunchKernel, kernel, (unsigned)grid.blocks, 1, 1, (unsigned)grid.threads, 1, 1,
        (unsigned)grid.pool, NULL, addresses, NULL);
}

RD_PRIVATE void rd_driver_wait(rd_worker* worker) {
  rd_check(worker, "cuCtxSynchronize", rd_current(worker)->cuCtxSynchronize());
}
