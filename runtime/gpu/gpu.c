// The part of the GPU run-time system that all drivers share: configuration, building and
// caching kernels, device memory, and reporting the checks that fail in kernels.
#pragma once

#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "runtime/gpu/driver.h"

// ---- Configuration

RD_BASELINE RD_PRIVATE void rd_set_text(char** setting, const char* text) {
  free(*setting);
  *setting = text ? strdup(text) : NULL;
}

RD_BASELINE RD_PRIVATE void rd_add_option(struct futhark_context_config* cfg, const char* option) {
  rd_append_text(&cfg->device.options, option);
  rd_append_text(&cfg->device.options, "\n");
}

// The API has other names for CUDA's options and PTX, and no setters for HIP's binaries.
#ifndef RD_CUDA
RD_BASELINE void futhark_context_config_add_build_option(struct futhark_context_config* cfg,
                                                         const char* opt) {
  rd_add_option(cfg, opt);
}
#endif

#if !defined(RD_CUDA) && !defined(RD_HIP)
RD_BASELINE void futhark_context_config_load_binary_from(struct futhark_context_config* cfg,
                                                         const char* path) {
  rd_set_text(&cfg->device.binary_from, path);
}

RD_BASELINE void futhark_context_config_dump_binary_to(struct futhark_context_config* cfg,
                                                       const char* path) {
  rd_set_text(&cfg->device.binary_to, path);
}
#endif

RD_BASELINE void futhark_context_config_set_device(struct futhark_context_config* cfg,
                                                   const char* s) {
  rd_set_text(&cfg->device.name, s);
}

RD_BASELINE void futhark_context_config_set_default_thread_block_size(
    struct futhark_context_config* cfg, int size) {
  cfg->device.block_size = size;
}

RD_BASELINE void futhark_context_config_set_default_group_size(struct futhark_context_config* cfg,
                                                               int size) {
  cfg->device.block_size = size;
}

RD_BASELINE void futhark_context_config_set_default_grid_size(struct futhark_context_config* cfg,
                                                              int num) {
  cfg->device.blocks = num;
}

RD_BASELINE void futhark_context_config_set_default_num_groups(struct futhark_context_config* cfg,
                                                               int num) {
  cfg->device.blocks = num;
}

RD_BASELINE void futhark_context_config_set_borrow_raw(struct futhark_context_config* cfg,
                                                       int flag) {
  cfg->device.borrows_raw_data = flag != 0;
}

// These two settings are accepted and ignored. Tiles follow from the block size, and arrays are
// always in the device's own memory.
RD_BASELINE void futhark_context_config_set_default_tile_size(
    struct futhark_context_config* cfg RD_UNUSED, int num RD_UNUSED) {}
RD_BASELINE void futhark_context_config_set_unified_memory(
    struct futhark_context_config* cfg RD_UNUSED, int flag RD_UNUSED) {}

RD_BASELINE const char* futhark_context_config_get_program(struct futhark_context_config* cfg) {
  return cfg->device.program ? cfg->device.program : rd_the_device_program.source;
}

RD_BASELINE void futhark_context_config_set_program(struct futhark_context_config* cfg,
                                                    const char* program) {
  rd_set_text(&cfg->device.program, program);
}

// ---- Kernels, and their cache

// Gives the file's contents, or null bytes if it cannot be read.
RD_PRIVATE rd_bytes_read rd_read_file(const char* path) {
  rd_bytes_read read = {NULL, 0};
  struct stat status;
  FILE* file = fopen(path, "rb");
  if (file && fstat(fileno(file), &status) == 0 &&
      (read.bytes = calloc(1, (size_t)status.st_size + 1))) {
    read.size = fread(read.bytes, 1, (size_t)status.st_size, file);
  }
  if (file) {
    fclose(file);
  }
  return read;
}

// Replaces the file whole, so that other processes never see a part of it.
RD_PRIVATE bool rd_write_file(const char* path, const void* header, size_t header_size,
                              rd_bytes_read contents) {
  char* temporary = rd_format("%s.%ld.%p.tmp", path, (long)getpid(), (void*)&contents);
  FILE* file = temporary ? fopen(temporary, "wb") : NULL;
  bool written = file && fwrite(header, 1, header_size, file) == header_size &&
                 fwrite(contents.bytes, 1, contents.size, file) == contents.size;
  written = file && fclose(file) == 0 && written && rename(temporary, path) == 0;
  if (file && !written) {
    remove(temporary);
  }
  free(temporary);
  return written;
}

// Continues an FNV-1a hash over more bytes.
RD_PRIVATE uint64_t rd_hash(uint64_t hash, const char* bytes, size_t size) {
  for (size_t at = 0; at < size; at++) {
    hash = (hash ^ (unsigned char)bytes[at]) * 0x100000001b3u;
  }
  return hash;
}

// The file that caches the kernels with this key, or null if there is nowhere to keep them. Makes
// the folders of the default path.
RD_PRIVATE char* rd_cache_path(const rd_device_config* config, uint64_t key) {
  const char* base = getenv("XDG_CACHE_HOME");
  const char* home = getenv("HOME");
  if (config->cache_file || (!(base && *base) && !home)) {
    return config->cache_file ? strdup(config->cache_file) : NULL;
  }
  char* path = rd_format("%s%s/raido/kernels-%016" PRIx64, base && *base ? base : home,
                         base && *base ? "" : "/.cache", key);
  for (char* slash = path; slash && (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
  return path;
}

// A cache file starts with a hash of its key and its contents, since a driver may crash on a binary
// that is damaged. This gives null bytes for such a file.
RD_PRIVATE rd_bytes_read rd_read_cached(const char* path, uint64_t key) {
  const rd_bytes_read file = rd_read_file(path);
  if (file.size > sizeof key) {
    const size_t size = file.size - sizeof key;
    const uint64_t hash = rd_hash(key, file.bytes + sizeof key, size);
    if (memcmp(file.bytes, &hash, sizeof hash) == 0) {
      return (rd_bytes_read){memmove(file.bytes, file.bytes + sizeof key, size + 1), size};
    }
  }
  free(file.bytes);
  return (rd_bytes_read){NULL, 0};
}

RD_PRIVATE void rd_write_cached(const char* path, uint64_t key, rd_bytes_read contents) {
  const uint64_t hash = rd_hash(key, contents.bytes, contents.size);
  rd_write_file(path, &hash, sizeof hash, contents);
}

RD_PRIVATE bool rd_load_cached(rd_worker* worker, const char* path, uint64_t key) {
  const rd_bytes_read binary = rd_read_cached(path, key);
  const bool loaded = binary.bytes && rd_driver_load(worker, binary);
  free(binary.bytes);
  return loaded;
}

// Kernels for another block size would run, and give wrong results.
RD_PRIVATE void rd_load_binary(rd_worker* worker, const struct rd_device* device,
                               const char* path) {
  const rd_bytes_read binary = rd_read_file(path);
  const bool loaded = binary.size > 0 && rd_driver_load(worker, binary);
  free(binary.bytes);
  if (!loaded) {
    rd_fail(worker, "Cannot load kernels from %s.\n", path);
  }
  if (!rd_driver_has_block_size(device)) {
    rd_fail(worker,
            "The kernels in %s are not for blocks of %d threads. Set "
            "--default-thread-block-size to the size that -L reports when they are dumped.\n",
            path, device->block_size);
  }
}

// Loads the kernels from the user's binary or from the cache, or else compiles and caches them.
RD_PRIVATE void rd_build_kernels(rd_worker* worker, struct rd_device* device) {
  const rd_device_config* config = &worker->context->config->device;
  if (config->binary_from) {
    rd_load_binary(worker, device, config->binary_from);
    return;
  }
  const char* source = futhark_context_config_get_program(worker->context->config);
  const char* const parts[] = {device->name, source, config->options ? config->options : ""};
  uint64_t key = (uint64_t)device->block_size;
  for (int part = 0; part < 3; part++) {
    key = rd_hash(key, parts[part], strlen(parts[part]) + 1);
  }
  char* path = !config->binary_to && (device->caches_kernels || config->cache_file)
                   ? rd_cache_path(config, key)
                   : NULL;
  const bool caches = path != NULL;
  const bool was_cached = caches && rd_load_cached(worker, path, key);
  if (was_cached && !config->cache_file) {
    utime(path, NULL);  // The compiler removes the entries that were used longest ago.
  }
  free(path);
  if (was_cached) {
    return;
  }
  const rd_bytes_read binary = rd_driver_compile(worker, source, caches || config->binary_to);
  if (caches && (path = rd_cache_path(config, key))) {
    rd_write_cached(path, key, binary);
    free(path);
  }
  const bool dumped = !config->binary_to || rd_write_file(config->binary_to, "", 0, binary);
  free(binary.bytes);
  if (!dumped) {
    rd_fail(worker, "Cannot write %s.\n", config->binary_to);
  }
}

// Builds and looks up the kernels. Gives the most threads that every kernel allows in a block, up
// to the block size.
RD_PRIVATE int64_t rd_load_kernels(rd_worker* worker, struct rd_device* device) {
  const rd_kernel* kernels = rd_the_device_program.kernels;
  if (kernels[0].name || worker->context->config->device.binary_to) {
    rd_build_kernels(worker, device);
  }
  int64_t most = device->block_size;
  for (size_t index = 0; kernels[index].name; index++) {
    device->kernels[index].function = rd_driver_kernel(worker, kernels[index].name);
    most = rd_min_i64(most, rd_driver_most_threads(worker, device->kernels[index].function));
  }
  return most;
}

// The block size is compiled into the kernels, so they are built again if it is too large for one.
RD_PRIVATE void rd_fit_kernels(rd_worker* worker, struct rd_device* device) {
  for (int64_t most; (most = rd_load_kernels(worker, device)) < device->block_size;) {
    if (rd_the_device_program.threads > 0) {
      rd_fail(worker, "This kernel can have at most %d threads in a block on this device.\n", most);
    }
    if (worker->context->config->device.binary_from || most < 1) {
      rd_fail(worker,
              "The kernels allow blocks of only %d threads. Compile and load them with a block "
              "size that is no larger.\n",
              most);
    }
    rd_driver_unload(device);
    device->block_size = (int64_t)1 << (63 - __builtin_clzll((uint64_t)most));
  }
}

RD_PRIVATE void rd_clear_status(rd_worker* worker) {
  rd_driver_clear(worker, worker->context->device->status->buffer, sizeof(rd_status));
}

// A grid is never cut to less than would fill the device this many times.
enum { RD_WAVES = 16 };

// An explicit kernel has the blocks that its caller asks for. Any other strides over its work.
RD_PRIVATE void rd_choose_grids(struct rd_device* device, const rd_device_config* config) {
  device->blocks = config->blocks > 0 ? config->blocks : device->blocks;
  device->most_blocks = rd_max_i64(device->most_blocks, RD_WAVES * device->blocks);
  if (rd_the_device_program.threads > 0) {
    device->block_size = rd_the_device_program.threads;
    device->most_blocks = INT32_MAX;
    device->merged_blocks = 1;
  }
  if (device->most_grid_threads > 0) {
    device->most_blocks =
        rd_min_i64(device->most_blocks, device->most_grid_threads / device->block_size);
  }
}

// What the kernels need and a device with these features lacks, or null.
RD_PRIVATE const char* rd_unmet_need(bool has_f64, bool has_wide_atomics) {
#ifdef RD_SPIRV
#define RD_F64_FEATURE "shaderFloat64"
#define RD_WIDE_ATOMICS_FEATURE "shaderBufferInt64Atomics and shaderSharedInt64Atomics"
#else
#define RD_F64_FEATURE "cl_khr_fp64"
#define RD_WIDE_ATOMICS_FEATURE "cl_khr_int64_base_atomics"
#endif
  if (rd_the_device_program.uses_f64 && !has_f64) {
    return "double precision (" RD_F64_FEATURE "), which this program needs for f64";
  }
  if (rd_the_device_program.uses_wide_atomics && !has_wide_atomics) {
    return "64-bit atomics (" RD_WIDE_ATOMICS_FEATURE
           "), which this program needs for histograms or derivatives of 64-bit numbers";
  }
  return NULL;
}

RD_PRIVATE void rd_open_device(rd_worker* worker) {
  const rd_device_config* config = &worker->context->config->device;
  struct rd_device* device = worker->context->device = rd_checked_memory(worker, sizeof *device);
  rd_driver_open(worker, device);
  rd_choose_grids(device, config);
  size_t count = 0;
  while (rd_the_device_program.kernels[count].name) {
    count++;
  }
  device->kernels = rd_checked_memory(worker, (count + 1) * sizeof *device->kernels);
  rd_fit_kernels(worker, device);
  if (worker->context->config->logging) {
    fprintf(worker->context->log, "Using %s, with %" PRId64 " blocks of %" PRId64 " threads.\n",
            device->name, device->blocks, device->block_size);
  }
  device->status = rd_device_allocate(worker, 1, sizeof(rd_status));
  device->status->exported = true;
  rd_clear_status(worker);
}

RD_PRIVATE void rd_close_device(struct futhark_context* ctx) {
  if (ctx->device) {
    rd_driver_close(ctx->device);
    free(ctx->device->kernels);
    free(ctx->device);
  }
}

// ---- Memory

RD_PRIVATE void rd_attach_buffer(rd_worker* worker, rd_block* block) {
  if (!worker->context->device || !worker->context->device->kernels) {
    rd_fail(worker, "This context has no device.\n");
  }
  // An atomic update of a byte takes the word around it.
  const size_t bytes = (block->capacity + 3) / 4 * 4;
  if (!block->buffer && !(block->buffer = rd_driver_allocate(worker, bytes))) {
    rd_clear_cache(worker);
    rd_driver_wait(worker);  // A buffer that is freed keeps its memory while a kernel uses it.
    if (!(block->buffer = rd_driver_allocate(worker, bytes))) {
      rd_escape(worker, FUTHARK_OUT_OF_MEMORY,
                rd_format("Out of memory: the device has no room for %zu more bytes. Use less "
                          "data, or the multicore back end.\n",
                          block->capacity));
    }
  }
}

RD_PRIVATE void rd_detach_buffer(rd_block* block) {
  if (block->buffer) {
    rd_driver_free(block->owner->context->device, block->buffer);
  }
}

RD_API rd_memory rd_device_allocate(rd_worker* worker, int64_t elements, size_t element_size) {
  rd_block* block =
      rd_allocate(worker, elements < RD_TOO_MANY ? rd_bytes(element_size, elements) : UINT64_MAX);
  rd_attach_buffer(worker, block);
  return block;
}

RD_API void rd_send(rd_worker* worker, rd_memory block, int64_t offset, const void* table,
                    int64_t bytes) {
  if (bytes > 0) {
    rd_driver_queue_write(worker, block->buffer, (size_t)offset, table, (size_t)bytes);
  }
}

// Reads bytes into the host's memory at `data`, once the queued kernels have run without failing.
RD_PRIVATE void rd_receive(rd_worker* worker, rd_memory block, int64_t offset, void* data,
                           int64_t bytes) {
  rd_inbox* inbox = worker->context->device->inbox;
  const bool is_small = (size_t)bytes <= sizeof inbox->value;
  if (bytes > 0) {
    rd_driver_queue_read(worker, block->buffer, (size_t)offset, is_small ? inbox->value : data,
                         (size_t)bytes);
  }
  rd_finish(worker);
  if (bytes > 0 && is_small) {
    memcpy(data, inbox->value, (size_t)bytes);
  }
}

RD_API void* rd_fetch(rd_worker* worker, rd_memory block, int64_t offset, int64_t bytes) {
  char* staged = (char*)rd_data(block) + offset;
  rd_receive(worker, block, offset, staged, bytes);
  return staged;
}

RD_API void rd_device_copy(rd_worker* worker, rd_memory to, int64_t to_offset, rd_memory from,
                           int64_t from_offset, int64_t bytes) {
  if (bytes > 0) {
    rd_driver_copy(worker, to->buffer, (size_t)to_offset, from->buffer, (size_t)from_offset,
                   (size_t)bytes);
  }
}

typedef struct {
  rd_block* block;
  int64_t offset;
  void* data;
  uint64_t bytes;
  bool to_device;
} rd_transfer;

RD_PRIVATE void rd_run_transfer(rd_worker* worker, void* argument) {
  const rd_transfer* transfer = argument;
  if (!transfer->to_device) {
    rd_receive(worker, transfer->block, transfer->offset, transfer->data, (int64_t)transfer->bytes);
  } else if (transfer->bytes > 0) {
    rd_driver_write(worker, transfer->block->buffer, (size_t)transfer->offset, transfer->data,
                    transfer->bytes);
  }
}

RD_PRIVATE int rd_move(rd_block* block, void* place, void* data, uint64_t bytes, bool to_device) {
  if (!block) {
    return rd_move_on_host(place, data, bytes, to_device);
  }
  rd_transfer transfer = {block, (char*)place - (char*)rd_data(block), data, bytes, to_device};
  return rd_enter(block->owner->context, rd_run_transfer, &transfer);
}

// ---- Failures

// Fails with the message of the check that has this number.
RD_PRIVATE __attribute__((noreturn)) void rd_report(rd_worker* worker, int check,
                                                    const int64_t* values) {
  char* message = NULL;
  size_t size;
  FILE* text = open_memstream(&message, &size);
  for (const char* format = rd_the_device_program.failures[check]; text && *format; format++) {
    if (*format != '%' || *++format == '%') {
      fputc(*format, text);
    } else {
      fprintf(text, *format == 'd' ? "%" PRId64 : "%" PRIu64, *values++);
    }
  }
  if (text) {
    fclose(text);
  }
  rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
}

// Reads and resets the kernels' status, and reports a failed check. If a thread ran out of heap,
// gives the slots that it needed, and otherwise 0.
RD_PRIVATE int64_t rd_read_status(rd_worker* worker) {
  struct rd_device* device = worker->context->device;
  rd_status* status = rd_data(device->status);
  rd_driver_read(worker, device->status->buffer, 0, device->inbox->status,
                 sizeof device->inbox->status);
  memcpy(status, device->inbox->status, sizeof device->inbox->status);
  device->may_have_failed = false;
  const uint32_t failure = status->failure;
  if (failure == 0) {
    return 0;
  }
  int64_t values[RD_FAILURE_VALUES];
  memcpy(values, status->values, sizeof values);
  rd_clear_status(worker);
  if (failure != RD_OUT_OF_HEAP) {
    rd_report(worker, (int)failure, values);
  }
  return values[0];
}

RD_PRIVATE void rd_check_kernels(rd_worker* worker) {
  if (worker->context->device->may_have_failed && rd_read_status(worker) != 0) {
    rd_out_of_memory(worker, UINT64_MAX);
  }
}

RD_PRIVATE void rd_run_check(rd_worker* worker, void* argument RD_UNUSED) {
  rd_end_trips(worker);
  rd_check_kernels(worker);
}

// After an error on the host, gives the status to report. If a kernel had already failed, its error
// replaces the host's: it is the cause, and must not be left for a later call to find.
RD_PRIVATE int rd_earliest_error(rd_worker* worker, int status) {
  if (status == 0 || !worker->context->device) {
    return status;
  }
  char* const later = worker->error;
  const int earlier = rd_try(worker, rd_run_check, NULL);
  if (earlier == 0) {
    return status;
  }
  free(later);
  return earlier;
}

RD_API void rd_finish(rd_worker* worker) {
  if (worker->context->device->may_have_failed) {
    rd_check_kernels(worker);
  } else {
    rd_driver_wait(worker);
  }
}

RD_PRIVATE void rd_wait_for_device(rd_worker* worker) {
  rd_finish(worker);
}

RD_API void rd_finish_call(rd_worker* worker) {
  if (!worker->context->leaves_device_running) {
    rd_finish(worker);
  }
}

RD_API void rd_gpu_fail(rd_worker* worker, int check, const int64_t* values) {
  rd_finish(worker);
  rd_report(worker, check, values);
}
