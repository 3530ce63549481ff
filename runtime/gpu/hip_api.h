// The part of the C API that only the HIP back end has.

#include "runtime/gpu/api.h"

// ROCm is not needed to build. The type is a macro, since a typedef would clash with those of
// binding generators. It also clashes with ROCm's own, so that is taken wherever it may be used.
#if __has_include(<hip/hip_runtime_api.h>)
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#include <hip/hip_runtime_api.h>
#pragma GCC diagnostic pop
#elif !defined(hipDeviceptr_t)
#define hipDeviceptr_t void*
#endif

void futhark_context_config_add_build_option(struct futhark_context_config* cfg, const char* opt);
