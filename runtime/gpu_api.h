// The configuration of a GPU. Raw arrays are CUdeviceptr or cl_mem handles, cast to pointers.
#include "api.h"

void futhark_context_config_set_device(struct futhark_context_config* cfg, const char* s);
void futhark_context_config_set_default_thread_block_size(struct futhark_context_config* cfg,
                                                          int size);
void futhark_context_config_set_default_group_size(struct futhark_context_config* cfg, int size);
void futhark_context_config_set_default_grid_size(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_default_num_groups(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_default_tile_size(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_unified_memory(struct futhark_context_config* cfg, int flag);
const char* futhark_context_config_get_program(struct futhark_context_config* cfg);
void futhark_context_config_set_program(struct futhark_context_config* cfg, const char* program);
#ifdef FUTHARK_BACKEND_cuda
void futhark_context_config_add_nvrtc_option(struct futhark_context_config* cfg, const char* opt);
void futhark_context_config_load_ptx_from(struct futhark_context_config* cfg, const char* path);
void futhark_context_config_dump_ptx_to(struct futhark_context_config* cfg, const char* path);
#else
void futhark_context_config_set_platform(struct futhark_context_config* cfg, const char* s);
void futhark_context_config_add_build_option(struct futhark_context_config* cfg, const char* opt);
void futhark_context_config_load_binary_from(struct futhark_context_config* cfg, const char* path);
void futhark_context_config_dump_binary_to(struct futhark_context_config* cfg, const char* path);
#endif
