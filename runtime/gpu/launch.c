// How work is cut up for the device, and how kernels are queued.
#pragma once

#include "runtime/gpu/gpu.c"

// A launch has fewer blocks where its heap would otherwise be much larger than this.
enum { RD_HEAP_BYTES = 256 << 20 };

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
    memset(rd_data(board), 0, board->capacity);
    rd_send(worker, board, 0, rd_data(board), (int64_t)board->capacity);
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

RD_API void rd_launch(rd_worker* worker, int kernel, rd_grid grid, const rd_argument* arguments) {
  enum { RD_OWN_ARGUMENTS = 4 };
  if (grid.blocks <= 0) {
    return;
  }
  grid.threads = grid.threads > 0 ? grid.threads : rd_block_size(worker);
  struct futhark_context* ctx = worker->context;
  struct rd_device* device = ctx->device;
  // Kernels stride over their work, so threads that need much memory can be fewer.
  const int64_t block_slots = rd_elements(grid.slots + grid.mailboxes, grid.threads);
  grid.blocks = rd_min_i64(
      grid.blocks, block_slots > 0 ? rd_min_i64(device->blocks, RD_HEAP_BYTES / 8 / block_slots + 1)
                                   : device->most_blocks);
  rd_memory heap = block_slots > 0
                       ? rd_device_allocate(worker, rd_elements(block_slots, grid.blocks), 8)
                       : device->status;
  device->launches += device->launches < INT32_MAX;

  int count = 0;
  while (arguments[count].address) {
    count++;
  }
  rd_argument all[count + RD_OWN_ARGUMENTS];
  all[0] = (rd_argument){&device->status, 0};
  all[1] = (rd_argument){&heap, 0};
  all[2] = (rd_argument){&grid.slots, sizeof grid.slots};
  all[3] = (rd_argument){&device->launches, sizeof device->launches};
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
  if (grid.slots <= RD_HEAP_BYTES / 8 / threads) {
    rd_launch(worker, kernel, grid, arguments);
  } else {
    rd_launch_until_fit(worker, kernel, grid, arguments, updated);
  }
}
