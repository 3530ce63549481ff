// The part of Futhark's C API that is the same for every program.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define FUTHARK_SUCCESS 0
#define FUTHARK_PROGRAM_ERROR 2
#define FUTHARK_OUT_OF_MEMORY 3
#define FUTHARK_CANCELLED 4

// Configuration. Make changes before creating the context, and free the context first.
struct futhark_context_config;
struct futhark_context_config* futhark_context_config_new(void);
void futhark_context_config_free(struct futhark_context_config* cfg);
void futhark_context_config_set_debugging(struct futhark_context_config* cfg, int flag);
void futhark_context_config_set_profiling(struct futhark_context_config* cfg, int flag);
void futhark_context_config_set_logging(struct futhark_context_config* cfg, int flag);
void futhark_context_config_set_cache_file(struct futhark_context_config* cfg, const char* fname);
void futhark_context_config_set_num_threads(struct futhark_context_config* cfg, int n);
int futhark_context_config_set_tuning_param(struct futhark_context_config* cfg,
                                            const char* param_name, size_t new_value);
int futhark_get_tuning_param_count(void);
const char* futhark_get_tuning_param_name(int i);
const char* futhark_get_tuning_param_class(int i);

// Contexts. After creating one, call futhark_context_get_error to learn whether that worked.
// The caller frees the strings that get_error and report return.
struct futhark_context;
struct futhark_context* futhark_context_new(struct futhark_context_config* cfg);
void futhark_context_free(struct futhark_context* ctx);
int futhark_context_sync(struct futhark_context* ctx);
char* futhark_context_get_error(struct futhark_context* ctx);
char* futhark_context_report(struct futhark_context* ctx);
void futhark_context_set_logging_file(struct futhark_context* ctx, FILE* f);
void futhark_context_pause_profiling(struct futhark_context* ctx);
void futhark_context_unpause_profiling(struct futhark_context* ctx);
int futhark_context_clear_caches(struct futhark_context* ctx);

// Makes the call that is running, if any, fail with FUTHARK_CANCELLED. Any thread or signal handler
// may use it. Only Raido has this function.
void futhark_context_cancel(struct futhark_context* ctx);
