// The part of the C API that only the Vulkan back end has.

#include "runtime/gpu/api.h"

// The option is for glslangValidator.
void futhark_context_config_add_build_option(struct futhark_context_config* cfg, const char* opt);
// With SPIR-V from such a file, a program needs no shader compiler.
void futhark_context_config_load_binary_from(struct futhark_context_config* cfg, const char* path);
void futhark_context_config_dump_binary_to(struct futhark_context_config* cfg, const char* path);
