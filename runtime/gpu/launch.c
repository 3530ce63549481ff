// How work is cut up for the device, and how kernels are queued.
#pragma once

#include "runtime/gpu/gpu.c"

enum {
  // A bound on a block's heap is taken on trust up to this size.
  RD_PLAUSIBLE_HEAP_BYTES = 256 << 20,
  // The shared memory that a block's copies of a histogram may always take. Up to this size, many
  // blocks still fit a multiprocessor.
  RD_SMALL_HISTOGRAM_BYTES = 16 << 10,
  // The part of the last cache that each multiprocessor has, on the GPUs that have least.
  RD_CACHE_BYTES_PER_PROCESSOR = 64 << 10
};

RD_API bool rd_reaches(rd_worker* worker, const char* name, int64_t threshold, int64_t value) {
  if (worker->context->config->logging) {
    fprintf(worker->context->log, "Compared %s <= %" PRId64 ": %s.\n", name, value,
            threshold <= value ? "true" : "false");
  }
  return threshold <= value;
}

RD_API int64_t rd_block_size(rd_worker* worker) {
  return worker->context->device->block_size;
}

RD_API int64_t rd_resident_blocks(rd_worker* worker) {
  return worker->context->device->blocks;
}

RD_API int64_t rd_processors(rd_worker* worker) {
  return worker->context->device->processors;
}

RD_API int64_t rd_pool_limit(rd_worker* worker) {
  return worker->context->device->pool_limit;
}

RD_API int64_t rd_blocks_for(rd_worker* worker, int64_t elements, int64_t per_thread) {
  const int64_t per_block = rd_block_size(worker) * per_thread;
  return (elements + per_block - 1) / per_block;
}

// Each pass reads all the input again, which soon costs more than updates in main memory would.
RD_API int64_t rd_histogram_passes(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                   int64_t updates, bool may_repeat) {
  const int64_t room = rd_max_i64(rd_pool_limit(worker) - 16, RD_SMALL_HISTOGRAM_BYTES) / bin_bytes;
  const int64_t passes = (bins + room - 1) / room;
  return passes <= (may_repeat ? 3 : 1) && 4 * bins * passes <= updates ? passes : 0;
}

// More copies than a warp or a block has threads gain nothing, and each must be cleared and merged.
RD_PRIVATE int64_t rd_useful_copies(rd_worker* worker, int64_t copies) {
  return rd_max_i64(1, rd_min_i64(copies, rd_min_i64(32, rd_block_size(worker))));
}

RD_API int64_t rd_shared_copies(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                int64_t updates) {
  if (bins == 0 || rd_pool_limit(worker) < 0) {
    return 1;
  }
  const int64_t per_block = updates / rd_max_i64(1, rd_histogram_blocks(worker, bins, updates));
  const int64_t copies =
      rd_min_i64(RD_SMALL_HISTOGRAM_BYTES / (bins * bin_bytes), per_block / (8 * bins));
  return rd_useful_copies(worker, copies);
}

// The copies should stay in the cache together, where atomic updates happen.
RD_API int64_t rd_global_copies(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                int64_t updates) {
  const struct rd_device* device = worker->context->device;
  const int64_t room =
      rd_min_i64(device->processors * RD_CACHE_BYTES_PER_PROCESSOR, device->memory / 256);
  const int64_t copies = rd_min_i64(room / bin_bytes, updates / 8) / rd_max_i64(bins, 1);
  return rd_useful_copies(worker, copies);
}

// Each block must clear and merge its own copy of the bins, so the blocks are few enough for each
// to have several updates for every bin.
RD_API int64_t rd_histogram_blocks(rd_worker* worker, int64_t bins, int64_t updates) {
  const int64_t blocks = rd_min_i64(rd_resident_blocks(worker), updates / (32 * bins + 1) + 1);
  const int64_t busy =
      rd_min_i64(worker->context->device->processors, updates / (4 * bins + 1) + 1);
  return rd_min_i64(rd_max_i64(blocks, busy), rd_blocks_for(worker, updates, 1));
}

RD_API rd_memory rd_board(rd_worker* worker, int64_t tiles, int64_t scalars) {
  struct rd_device* device = worker->context->device;
  const uint64_t bytes = rd_bytes(2 * sizeof(uint64_t), tiles * scalars + 1);
  // The board is replaced before the launch numbers in its tags could overflow.
  if (!device->board || device->board->capacity < bytes || device->launches >= 1u << 30) {
    rd_memory board = rd_device_allocate(worker, (int64_t)bytes, 1);
    rd_driver_clear(worker, board->buffer, board->capacity);
    if (device->board) {
      device->board->exported = false;
      rd_drop(device->board);
    }
    board->exported = true;
    device->board = board;
    device->launches = 0;
  }
  return device->board;
}

// Kernels stride over their work, so a launch can have fewer threads where each needs a large heap.
// Together they take up to a quarter of the memory that is left.
RD_PRIVATE rd_grid rd_fit_heap(rd_worker* worker, rd_grid grid) {
  const struct rd_device* device = worker->context->device;
  const int64_t left = device->memory - (int64_t)worker->live_bytes;
  const int64_t affordable = rd_max_i64(1, left / 4 / 8 / (grid.slots + grid.mailboxes));
  if (grid.iterations > 0) {
    // Vulkan compiles a kernel for each size of block, so there are few of those.
    while (grid.threads > affordable || grid.threads / 2 >= grid.iterations) {
      grid.threads /= 2;
    }
  }
  grid.blocks = rd_min_i64(grid.blocks, device->blocks);
  grid.blocks = rd_min_i64(grid.blocks, rd_max_i64(1, affordable / grid.threads));
  return grid;
}

// Kernels stride over their work, so a large grid can be thinned where blocks are slow to start. An
// odd stride keeps a thread's trips in different sets of the cache.
RD_PRIVATE int64_t rd_blocks_to_start(const struct rd_device* device, int64_t wanted) {
  const int64_t merged = device->merged_blocks > 1 ? (wanted / device->merged_blocks) | 1 : wanted;
  return rd_min_i64(merged > RD_WAVES * device->blocks ? merged : wanted, device->most_blocks);
}

RD_API void rd_launch(rd_worker* worker, int kernel, rd_grid grid, const rd_argument* arguments) {
  enum { RD_OWN_ARGUMENTS = 4 };
  if (grid.blocks <= 0) {
    return;
  }
  grid.threads = grid.threads > 0 ? grid.threads : rd_block_size(worker);
  struct futhark_context* ctx = worker->context;
  struct rd_device* device = ctx->device;
  if (rd_the_device_program.threads > 0 && grid.blocks > device->most_blocks) {
    rd_fail(worker, "A grid of these blocks can have at most %d of them on this device.\n",
            device->most_blocks);
  }
  grid.blocks = rd_blocks_to_start(device, grid.blocks);
  grid = grid.slots + grid.mailboxes > 0 ? rd_fit_heap(worker, grid) : grid;
  const int64_t block_slots = rd_elements(grid.slots + grid.mailboxes, grid.threads);
  rd_memory heap = block_slots > 0
                       ? rd_device_allocate(worker, rd_elements(block_slots, grid.blocks), 8)
                       : device->status;
  // Other launches all have the same number, so that a graph of them needs no update.
  const bool is_numbered = rd_the_device_program.kernels[kernel].is_numbered;
  device->launches += is_numbered && device->launches < INT32_MAX;
  const uint32_t number = is_numbered ? device->launches : 0;

  int count = 0;
  while (arguments[count].address) {
    count++;
  }
  rd_argument all[count + RD_OWN_ARGUMENTS];
  all[0] = (rd_argument){&device->status, 0};
  all[1] = (rd_argument){&heap, 0};
  all[2] = (rd_argument){&grid.slots, sizeof grid.slots};
  all[3] = (rd_argument){&number, sizeof number};
  memcpy(all + RD_OWN_ARGUMENTS, arguments, (size_t)count * sizeof *all);
  for (int index = 0; index < count + RD_OWN_ARGUMENTS; index++) {
    if (all[index].size == 0) {
      all[index] =
          (rd_argument){&(*(const rd_memory*)all[index].address)->buffer, sizeof heap->buffer};
    }
  }
  const bool is_timed = rd_is_timing(ctx);
  const int64_t start = is_timed ? (rd_finish(worker), rd_microseconds()) : 0;
  rd_driver_launch(worker, device->kernels[kernel].function, grid, all, count + RD_OWN_ARGUMENTS);
  device->may_have_failed |= rd_the_device_program.kernels[kernel].can_fail;
  if (is_timed) {
    rd_driver_wait(worker);
    const rd_kernel* timed = &rd_the_device_program.kernels[kernel];
    rd_record_event(ctx, timed->name, timed->location, start);
  }
  rd_drop(heap);
}

RD_API void rd_launch_until_fit(rd_worker* worker, int kernel, rd_grid grid,
                                const rd_argument* arguments, const rd_memory* updated) {
  if (grid.blocks <= 0) {
    return;
  }
  rd_check_kernels(worker);
  int count = 0;
  while (updated[count]) {
    count++;
  }
  rd_memory saved[count + 1];
  for (int index = 0; index < count; index++) {
    const int64_t bytes = (int64_t)updated[index]->capacity;
    saved[index] = rd_device_allocate(worker, bytes, 1);
    rd_device_copy(worker, saved[index], 0, updated[index], 0, bytes);
  }
  int64_t* enough = &worker->context->device->kernels[kernel].slots;
  grid.slots = rd_max_i64(*enough, 64);
  rd_launch(worker, kernel, grid, arguments);
  for (int64_t needed; (needed = rd_read_status(worker)) != 0;) {
    for (int index = 0; index < count; index++) {
      rd_device_copy(worker, updated[index], 0, saved[index], 0, (int64_t)updated[index]->capacity);
    }
    grid.slots = rd_max_i64(needed, 2 * grid.slots);
    rd_launch(worker, kernel, grid, arguments);
  }
  *enough = grid.slots;
  for (int index = 0; index < count; index++) {
    rd_drop(saved[index]);
  }
}

RD_API void rd_launch_with_heap(rd_worker* worker, int kernel, rd_grid grid,
                                const rd_argument* arguments, const rd_memory* updated) {
  const int64_t threads = grid.threads > 0 ? grid.threads : rd_block_size(worker);
  if (grid.slots <= RD_PLAUSIBLE_HEAP_BYTES / 8 / threads) {
    rd_launch(worker, kernel, grid, arguments);
  } else {
    rd_launch_until_fit(worker, kernel, grid, arguments, updated);
  }
}
