// Completes streams.c for HIP, AMD's counterpart of CUDA, from ROCm 6 on. The functions are loaded
// at run time, and the constants are those of hip_runtime_api.h, so ROCm is not needed to build a
// program.
#pragma once

#include "runtime/gpu/streams.c"
#include "runtime/gpu/toolkits.c"

// clang-format off
#define RD_HIP_FUNCTIONS(X) \
  X(int, hipGetDevice, (int*)) X(int, hipSetDevice, (int)) X(const char*, hipGetErrorString, (int)) \
  X(int, hipGetDevicePropertiesR0600, (rd_hip_properties*, int))
#define RD_HIPRTC_FUNCTIONS(X) \
  X(int, hiprtcCreateProgram, (void**, const char*, const char*, int, const char**, const char**)) \
  X(int, hiprtcCompileProgram, (void*, int, const char**)) X(int, hiprtcDestroyProgram, (void**)) \
  X(int, hiprtcGetProgramLogSize, (void*, size_t*)) X(int, hiprtcGetProgramLog, (void*, char*)) \
  X(int, hiprtcGetCodeSize, (void*, size_t*)) X(int, hiprtcGetCode, (void*, char*))
#define RD_HIP_MEMBER(result, name, parameters) result (*name) parameters;
#define RD_HIP_LOAD(result, name, parameters) *(void**)&hip->name = rd_symbol(worker, library, #name);
#define RD_STREAM_LOAD(name, cuda, hip, parameters) *(void**)&driver->name = rd_symbol(worker, library, driver->name##_name = #hip);
// clang-format on

// hipDeviceProp_tR0600, of which only one field has no attribute of its own.
typedef struct {
  uint64_t before[145];
  char architecture[256];  // With its features, as in `gfx90a:sramecc+:xnack-`.
  uint64_t after[7];
} rd_hip_properties;

struct rd_vendor {
  RD_HIP_FUNCTIONS(RD_HIP_MEMBER)
  RD_HIPRTC_FUNCTIONS(RD_HIP_MEMBER)
  rd_hip_properties properties;
  int earlier_device;  // What the thread had before `rd_enter_device`.
};

RD_PRIVATE void rd_check(rd_worker* worker, const char* call, int code) {
  if (code != 0) {
    rd_fail(worker, "The HIP call %s failed with error %d: %s.\n", call, (int64_t)code,
            worker->context->device->driver->vendor->hipGetErrorString(code));
  }
}

RD_PRIVATE int rd_enter_device(struct rd_driver* driver) {
  struct rd_vendor* hip = driver->vendor;
  const int code = hip->hipGetDevice(&hip->earlier_device);
  return code != 0 || hip->earlier_device == driver->device ? code
                                                            : hip->hipSetDevice(driver->device);
}

RD_PRIVATE int rd_leave_device(struct rd_driver* driver, int code) {
  if (driver->vendor->earlier_device != driver->device) {
    driver->vendor->hipSetDevice(driver->vendor->earlier_device);
  }
  return code;
}

// ---- Finding ROCm

RD_PRIVATE bool rd_open_library(void* library, const char* path) {
  return (*(void**)library = dlopen(path, RTLD_NOW)) != NULL;
}

// Loads one of ROCm's libraries, such as `libhiprtc`, or fails.
RD_PRIVATE void* rd_rocm_library(rd_worker* worker, const char* stem) {
  static const char* const variables[] = {"HIP_PATH", "ROCM_PATH", "CONDA_PREFIX", NULL};
  char plain[32], newer[32], older[32], pattern[48];
  snprintf(plain, sizeof plain, "%s.so", stem);
  snprintf(newer, sizeof newer, "%s.so.7", stem);
  snprintf(older, sizeof older, "%s.so.6", stem);
  snprintf(pattern, sizeof pattern, "/{lib,lib64}/%s.so*", stem);
  const char* const names[] = {newer, older, plain, NULL};
  void* library = NULL;
  const rd_library_search search = {names,   variables,       "/opt/rocm",
                                    pattern, rd_open_library, &library};
  if (!rd_find_library(&search)) {
    rd_fail(worker,
            "Cannot load %s. Install ROCm 6 or later and set HIP_PATH to its folder, or use "
            "another back end.\n",
            plain);
  }
  return library;
}

// ---- The rest of driver.h

RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device) {
  void* library = rd_rocm_library(worker, "libamdhip64");
  struct rd_driver* driver = device->driver = rd_checked_memory(worker, sizeof *driver);
  struct rd_vendor* hip = driver->vendor = rd_checked_memory(worker, sizeof *hip);
  RD_STREAM_FUNCTIONS(RD_STREAM_LOAD)
  RD_HIP_FUNCTIONS(RD_HIP_LOAD)
  char name[200];
  rd_choose_device(worker, "HIP", "rocminfo and HIP_VISIBLE_DEVICES", name);
  rd_check(worker, "hipGetDeviceProperties",
           hip->hipGetDevicePropertiesR0600(&hip->properties, driver->device));
  snprintf(device->name, sizeof device->name, "%s (%.50s)", name, hip->properties.architecture);
  rd_measure_device(worker, (rd_attribute_numbers){.threads_per_block = 56,
                                                   .shared_memory_per_block = 74,
                                                   .processors = 63,
                                                   .threads_per_processor = 57,
                                                   .warp = 87});
  device->most_grid_threads = UINT32_MAX;
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  if (driver) {
    rd_release_device(device);
    free(driver->vendor);
  }
  free(driver);
}

RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary RD_UNUSED) {
  struct rd_vendor* hip = worker->context->device->driver->vendor;
  void* library = rd_rocm_library(worker, "libhiprtc");
  RD_HIPRTC_FUNCTIONS(RD_HIP_LOAD)
  char architecture[32 + sizeof hip->properties.architecture];
  snprintf(architecture, sizeof architecture, "--offload-arch=%.255s",
           hip->properties.architecture);
  const bool is_chosen = rd_has_option(worker, "-arch");
  void* program = NULL;
  int code = hip->hiprtcCreateProgram(&program, source, "kernels.hip", 0, NULL, NULL);
  if (code == 0) {
    code = rd_run_compiler(worker, hip->hiprtcCompileProgram, program,
                           is_chosen ? NULL : architecture);
  }
  const rd_bytes_read output =
      code == 0 ? rd_compiler_output(worker, program, hip->hiprtcGetCodeSize, hip->hiprtcGetCode)
                : rd_compiler_output(worker, program, hip->hiprtcGetProgramLogSize,
                                     hip->hiprtcGetProgramLog);
  hip->hiprtcDestroyProgram(&program);
  if (code != 0) {
    rd_report_log(worker, "hiprtc", code, output);
  }
  return rd_load_compiled(worker, output, output);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  rd_launch_now(worker, kernel, grid, arguments, count);
}

// Only CUDA makes graphs of a loop's launches.
RD_API void rd_begin_trip(rd_worker* worker RD_UNUSED) {}
RD_API void rd_end_trips(rd_worker* worker RD_UNUSED) {}
