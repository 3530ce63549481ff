// Configurations and contexts of the C API. All work on a context that can fail, such as a call of
// an entry point, goes through `rd_enter`.
//
// What a client calls before it learns of a missing processor feature is RD_BASELINE.
#pragma once

#include "runtime/core/profile.c"
#include "runtime/threads/cold.c"
#include "runtime/threads/filter.c"
#include "runtime/threads/forks.c"

RD_BASELINE int futhark_get_tuning_param_count(void) {
  int count = 0;
  while (rd_the_program.tuning_names[count]) {
    count++;
  }
  return count;
}

RD_BASELINE const char* futhark_get_tuning_param_name(int i) {
  return i >= 0 && i < futhark_get_tuning_param_count() ? rd_the_program.tuning_names[i] : NULL;
}

RD_BASELINE const char* futhark_get_tuning_param_class(int i) {
  const char* name = futhark_get_tuning_param_name(i);
  if (!name) {
    return NULL;
  }
  const bool is_threshold =
      strncmp(name, "suff_", 5) == 0 || strcmp(name, "default_threshold") == 0;
  return is_threshold ? "threshold" : "user";
}

// The index of a tuning parameter, or -1 if there is none with this name.
RD_BASELINE RD_PRIVATE int rd_tuning_param_named(const char* name) {
  int index = futhark_get_tuning_param_count() - 1;
  while (index >= 0 && strcmp(rd_the_program.tuning_names[index], name) != 0) {
    index--;
  }
  return index;
}

RD_BASELINE struct futhark_context_config* futhark_context_config_new(void) {
  const size_t tuning_size = (size_t)futhark_get_tuning_param_count() * sizeof(int64_t);
  struct futhark_context_config* cfg = calloc(1, sizeof *cfg + tuning_size);
  for (size_t index = 0; cfg && index < tuning_size / sizeof(int64_t); index++) {
    cfg->tuning[index] = -1;
  }
  return cfg;
}

RD_BASELINE void futhark_context_config_free(struct futhark_context_config* cfg) {
  const rd_device_config* device = &cfg->device;
  char* const texts[] = {device->name,    device->platform,    device->cache_file, device->options,
                         device->program, device->binary_from, device->binary_to};
  for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
    free(texts[index]);
  }
  free(cfg);
}

RD_BASELINE void futhark_context_config_set_debugging(struct futhark_context_config* cfg,
                                                      int flag) {
  cfg->profiling = cfg->logging = flag != 0;
}

RD_BASELINE void futhark_context_config_set_profiling(struct futhark_context_config* cfg,
                                                      int flag) {
  cfg->profiling = flag != 0;
}

RD_BASELINE void futhark_context_config_set_logging(struct futhark_context_config* cfg, int flag) {
  cfg->logging = flag != 0;
}

// Only kernels for a GPU need caching.
RD_BASELINE void futhark_context_config_set_cache_file(struct futhark_context_config* cfg,
                                                       const char* fname) {
  free(cfg->device.cache_file);
  cfg->device.cache_file = fname ? strdup(fname) : NULL;
}

RD_BASELINE void futhark_context_config_set_num_threads(struct futhark_context_config* cfg, int n) {
  cfg->threads = n;
}

RD_BASELINE int futhark_context_config_set_tuning_param(struct futhark_context_config* cfg,
                                                        const char* param_name, size_t new_value) {
  const int index = rd_tuning_param_named(param_name);
  if (index >= 0) {
    cfg->tuning[index] = (int64_t)new_value;
  }
  return index < 0;
}

// The status for a bad index or shape in a call of the API, which clients expect to be 1.
enum { RD_REFUSED = 1 };

// Records an error of the caller's, taking ownership of `message`, and gives its status.
RD_PRIVATE int rd_refuse(struct futhark_context* ctx, char* message) {
  pthread_mutex_lock(&ctx->lock);
  free(ctx->error);
  ctx->error = message;
  pthread_mutex_unlock(&ctx->lock);
  return RD_REFUSED;
}

// Gives the status for a use of a context that a fork has lost.
RD_PRIVATE int rd_refuse_lost(struct futhark_context* ctx) {
  rd_refuse(ctx, rd_format("This context cannot be used after a fork, since %s.\n",
                           ctx->device ? "it has a GPU" : "another thread was using it"));
  return FUTHARK_PROGRAM_ERROR;
}

// Runs `work` on the calling thread with the context locked. On an error, keeps the message, takes
// back the memory that was in use, and gives the status.
RD_PRIVATE int rd_enter(struct futhark_context* ctx, void (*work)(rd_worker*, void*),
                        void* argument) {
  if (ctx->is_lost) {
    return rd_refuse_lost(ctx);
  }
  rd_worker* worker = &ctx->workers[0];
  pthread_mutex_lock(&ctx->lock);
  rd_find_stack_limit(worker);
  __atomic_store_n(&ctx->is_cancelled, 0, __ATOMIC_RELAXED);
  worker->stop = &ctx->is_cancelled;
  const int status = rd_earliest_error(worker, rd_try(worker, work, argument));
  rd_flush_streams();
  if (status != 0) {
    free(ctx->error);
    ctx->error = worker->error;
    worker->error = NULL;
    for (int index = 0; index < ctx->worker_count; index++) {
      rd_reclaim(&ctx->workers[index]);
    }
  }
  pthread_mutex_unlock(&ctx->lock);
  return status;
}

// Opens the device and computes the program's constants. The blocks that are still held afterwards
// are exported, so that a later error does not free them.
RD_PRIVATE void rd_compute_constants(rd_worker* worker, void* argument RD_UNUSED) {
  struct futhark_context* ctx = worker->context;
  void* constants = rd_data(rd_allocate(worker, rd_the_program.constants_size));
  for (int index = 0; index < ctx->worker_count; index++) {
    ctx->workers[index].constants = constants;
  }
  rd_open_device(worker);
  rd_the_program.initialise(worker);
  rd_wait_for_device(worker);
  for (rd_block *block = worker->known, *next; block; block = next) {
    next = block->next_known;
    if (block->references > 0) {
      rd_export(block);
    }
  }
}

RD_PRIVATE struct futhark_context* rd_new_context(struct futhark_context_config* cfg) {
  const int threads = !rd_the_program.threaded ? 1
                      : cfg->threads > 0       ? rd_min_i32(cfg->threads, 4096)
                                               : rd_available_processors();
  struct futhark_context* ctx = calloc(1, sizeof *ctx + (size_t)threads * sizeof(rd_worker));
  if (!ctx) {
    return NULL;
  }
  ctx->config = cfg;
  ctx->log = stderr;
  ctx->worker_count = threads;
  pthread_mutex_init(&ctx->lock, NULL);
  for (int index = 0; index < threads; index++) {
    ctx->workers[index].context = ctx;
    ctx->workers[index].tuning = cfg->tuning;
    ctx->workers[index].threads = index == 0 ? threads : 1;
  }
  if (cfg->logging) {
    fprintf(ctx->log, "Using %d thread%s.\n", threads, threads == 1 ? "" : "s");
  }
  rd_register_context(ctx);
  rd_enter(ctx, rd_compute_constants, NULL);
  return ctx;
}

// On a processor that cannot run the program, the context has only an error, and no workers.
RD_BASELINE struct futhark_context* futhark_context_new(struct futhark_context_config* cfg) {
  char* missing = rd_missing_features();
  if (!missing) {
    return rd_new_context(cfg);
  }
  struct futhark_context* ctx = calloc(1, sizeof *ctx);
  if (!ctx) {
    free(missing);
    return NULL;
  }
  pthread_mutex_init(&ctx->lock, NULL);
  ctx->error = missing;
  return ctx;
}

RD_PRIVATE void rd_free_context(struct futhark_context* ctx) {
  rd_unregister_context(ctx);
  if (ctx->is_lost) {
    return;
  }
  if (ctx->pool) {
    rd_close_pool(ctx->pool);
  }
  for (rd_object* next; ctx->objects; ctx->objects = next) {
    next = ctx->objects->next;
    for (int leaf = 0; leaf < ctx->objects->type->leaf_count; leaf++) {
      rd_give_up_block(ctx->objects->leaves[leaf].block);
    }
    free(ctx->objects);
  }
  for (int index = 0; index < ctx->worker_count; index++) {
    rd_delete_all_blocks(&ctx->workers[index]);
  }
  rd_close_device(ctx);
  pthread_mutex_destroy(&ctx->lock);
  free(ctx->events);
  free(ctx->error);
  free(ctx);
}

RD_BASELINE void futhark_context_free(struct futhark_context* ctx) {
  if (ctx->worker_count > 0) {
    rd_free_context(ctx);
    return;
  }
  pthread_mutex_destroy(&ctx->lock);
  free(ctx->error);
  free(ctx);
}

RD_PRIVATE void rd_run_sync(rd_worker* worker RD_UNUSED, void* argument RD_UNUSED) {
  rd_wait_for_device(worker);
}

int futhark_context_sync(struct futhark_context* ctx) {
  return ctx->device ? rd_enter(ctx, rd_run_sync, NULL) : FUTHARK_SUCCESS;
}

RD_BASELINE void futhark_context_cancel(struct futhark_context* ctx) {
  __atomic_store_n(&ctx->is_cancelled, 1, __ATOMIC_RELAXED);
}

RD_BASELINE char* futhark_context_get_error(struct futhark_context* ctx) {
  pthread_mutex_lock(&ctx->lock);
  char* error = ctx->error;
  ctx->error = NULL;
  pthread_mutex_unlock(&ctx->lock);
  return error;
}

void futhark_context_set_logging_file(struct futhark_context* ctx, FILE* f) {
  pthread_mutex_lock(&ctx->lock);
  ctx->log = f;
  pthread_mutex_unlock(&ctx->lock);
}

int futhark_context_clear_caches(struct futhark_context* ctx) {
  if (ctx->is_lost) {
    return FUTHARK_SUCCESS;
  }
  pthread_mutex_lock(&ctx->lock);
  for (int index = 0; index < ctx->worker_count; index++) {
    rd_worker* worker = &ctx->workers[index];
    rd_clear_cache(worker);
    worker->peak_bytes = worker->live_bytes;
    worker->most_bytes = worker->live_bytes + worker->small_bytes;
  }
  pthread_mutex_unlock(&ctx->lock);
  return FUTHARK_SUCCESS;
}
