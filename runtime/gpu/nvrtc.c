// Finds an NVRTC, NVIDIA's run-time compiler, that suits the device and its driver, and compiles
// the kernels with it.
#pragma once

#include "runtime/gpu/toolkits.c"

// clang-format off
#define RD_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, (int*, int*)) X(nvrtcGetNumSupportedArchs, (int*)) X(nvrtcGetSupportedArchs, (int*)) \
  X(nvrtcCreateProgram, (void**, const char*, const char*, int, const char**, const char**)) \
  X(nvrtcCompileProgram, (void*, int, const char**)) X(nvrtcDestroyProgram, (void**)) \
  X(nvrtcGetProgramLogSize, (void*, size_t*)) X(nvrtcGetProgramLog, (void*, char*)) \
  X(nvrtcGetCUBINSize, (void*, size_t*)) X(nvrtcGetCUBIN, (void*, char*)) \
  X(nvrtcGetPTXSize, (void*, size_t*)) X(nvrtcGetPTX, (void*, char*))
#define RD_NVRTC_MEMBER(name, parameters) int (*name) parameters;
#define RD_NVRTC_LOAD(name, parameters) is_complete &= (*(void**)&nvrtc->name = dlsym(library, #name)) != NULL;
// clang-format on

typedef struct {
  int architecture;    // 86 for compute capability 8.6.
  int driver_version;  // 12040 for a driver that knows CUDA 12.4.
} rd_cuda_target;

typedef struct {
  RD_NVRTC_FUNCTIONS(RD_NVRTC_MEMBER)
  rd_cuda_target target;
  int architecture;     // The newest that it knows and that the device can run.
  char rejection[512];  // Why the first NVRTC that was found does not suit.
} rd_nvrtc;

// ---- Finding NVRTC

// The newest architecture that NVRTC knows and the device can run, or 0 if there is none.
RD_PRIVATE int rd_nearest_architecture(const rd_nvrtc* nvrtc) {
  int count = 0, nearest = 0;
  nvrtc->nvrtcGetNumSupportedArchs(&count);
  int ascending[count + 1];
  nvrtc->nvrtcGetSupportedArchs(ascending);
  for (int index = 0; index < count && ascending[index] <= nvrtc->target.architecture; index++) {
    nearest = ascending[index];
  }
  return nearest;
}

// NVRTC opens its builtins by their name alone, which works outside the loader's path only if they
// are loaded already.
RD_PRIVATE void rd_load_builtins(const char* nvrtc_path, int major, int minor) {
  const char* slash = strrchr(nvrtc_path, '/');
  char* path = slash ? rd_format("%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc_path),
                                 nvrtc_path, major, minor)
                     : NULL;
  if (path) {
    dlopen(path, RTLD_NOW);
  }
  free(path);
}

// Loads the library if it is an NVRTC whose code the driver can run, and says whether it did.
RD_PRIVATE bool rd_try_nvrtc(void* state, const char* path) {
  rd_nvrtc* nvrtc = state;
  void* library = dlopen(path, RTLD_NOW);
  if (!library) {
    return false;
  }
  bool is_complete = true;
  int major = 0, minor = 0;
  RD_NVRTC_FUNCTIONS(RD_NVRTC_LOAD)
  if (is_complete) {
    nvrtc->nvrtcVersion(&major, &minor);
    nvrtc->architecture = rd_nearest_architecture(nvrtc);
  }
  // A driver runs the machine code of any toolkit with its own major version, or an earlier one.
  const int driver_major = nvrtc->target.driver_version / 1000;
  if (is_complete && major <= driver_major && nvrtc->architecture != 0) {
    rd_load_builtins(path, major, minor);
    return true;
  }
  char* const text = nvrtc->rejection;
  const size_t room = *text ? 0 : sizeof nvrtc->rejection;
  if (!is_complete) {
    snprintf(text, room, "%.300s is older than CUDA 11.2. Install a newer toolkit", path);
  } else if (major > driver_major) {
    snprintf(text, room,
             "%.300s is from CUDA %d.%d, but the driver knows only CUDA %d. Update the driver, or "
             "install an older toolkit",
             path, major, minor, driver_major);
  } else {
    snprintf(text, room,
             "%.300s is from CUDA %d.%d, which no longer supports sm_%d. Install an older toolkit",
             path, major, minor, nvrtc->target.architecture);
  }
  dlclose(library);
  return false;
}

// Looks where NVIDIA's installer, conda and pip put NVRTC.
RD_PRIVATE bool rd_find_nvrtc(rd_nvrtc* nvrtc) {
  static const char* const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                      "libnvrtc.so.11.2", NULL};
  static const char* const variables[] = {"CUDA_HOME",   "CUDA_ROOT",    "CUDA_PATH",
                                          "VIRTUAL_ENV", "CONDA_PREFIX", NULL};
  static const char pattern[] =
      "/{lib64,lib,targets/*/lib,lib/python3*/{site,dist}-packages/nvidia/*/lib}/libnvrtc.so*";
  const rd_library_search search = {names,   variables,    "/usr/local/cuda",
                                    pattern, rd_try_nvrtc, nvrtc};
  return rd_find_library(&search);
}

// ---- Compiling

typedef struct {
  rd_bytes_read machine_code;  // Empty if NVRTC does not know the device.
  rd_bytes_read ptx;           // The driver can compile this for any later device.
} rd_compiled_kernels;

// Gives NVRTC's status.
RD_PRIVATE int rd_run_nvrtc(rd_worker* worker, const rd_nvrtc* nvrtc, void* program) {
  char architecture[32];
  snprintf(architecture, sizeof architecture, "-arch=%s_%d",
           nvrtc->architecture == nvrtc->target.architecture ? "sm" : "compute",
           nvrtc->architecture);
  return rd_run_compiler(worker, nvrtc->nvrtcCompileProgram, program,
                         rd_has_option(worker, "-arch") ? NULL : architecture);
}

RD_PRIVATE rd_compiled_kernels rd_compile_with_nvrtc(rd_worker* worker, rd_cuda_target target,
                                                     const char* source) {
  rd_nvrtc nvrtc = {.target = target};
  if (!rd_find_nvrtc(&nvrtc)) {
    rd_fail(worker, "Cannot load NVRTC: %s, and set CUDA_HOME to its folder.\n",
            *nvrtc.rejection ? nvrtc.rejection : "it is not installed. Install the CUDA toolkit");
  }
  void* program = NULL;
  int code = nvrtc.nvrtcCreateProgram(&program, source, "kernels.cu", 0, NULL, NULL);
  code = code != 0 ? code : rd_run_nvrtc(worker, &nvrtc, program);
  if (code != 0) {
    const rd_bytes_read log =
        rd_compiler_output(worker, program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
    nvrtc.nvrtcDestroyProgram(&program);
    rd_report_log(worker, "NVRTC", code, log);
  }
  rd_compiled_kernels made;
  made.machine_code =
      rd_compiler_output(worker, program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
  made.ptx = rd_compiler_output(worker, program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
  made.ptx.size = strlen(made.ptx.bytes);
  nvrtc.nvrtcDestroyProgram(&program);
  return made;
}
