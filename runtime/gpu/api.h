// The part of the C API that configures a GPU, for every driver alike.
#include "runtime/core/api.h"

void futhark_context_config_set_device(struct futhark_context_config* cfg, const char* s);
void futhark_context_config_set_default_thread_block_size(struct futhark_context_config* cfg,
                                                          int size);
void futhark_context_config_set_default_group_size(struct futhark_context_config* cfg, int size);
void futhark_context_config_set_default_grid_size(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_default_num_groups(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_default_tile_size(struct futhark_context_config* cfg, int num);
void futhark_context_config_set_unified_memory(struct futhark_context_config* cfg, int flag);
// With this set, futhark_new_raw_* makes no copy, so the buffer must outlive the array.
void futhark_context_config_set_borrow_raw(struct futhark_context_config* cfg, int flag);
const char* futhark_context_config_get_program(struct futhark_context_config* cfg);
void futhark_context_config_set_program(struct futhark_context_config* cfg, const char* program);
