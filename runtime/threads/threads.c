// Parallel regions. A context's *pool* has the state of the current region, which runs as a job of
// a crew (crew.h).
//
// Each seat is dealt a run of consecutive chunks, so that the same data returns to the same core. A
// thread that finishes its own run takes chunks from the others. In an ordered region, all threads
// draw from one run.
#pragma once

#include <unistd.h>

#include "runtime/core/memory.c"
#include "runtime/threads/crew.h"
#include "runtime/threads/processors.h"
#include "runtime/threads/stack_size.h"

enum { RD_LOCKS = 4096 };

// A seat's chunks.
typedef struct {
  char padding[128];
  int64_t next_chunk, last_chunk;  // What is left of its run; `last_chunk` is past the end.
  int64_t current_chunk;           // The latest that its thread started, to put errors in order.
} rd_hand;

// For each chunk: the last stage that it published, and how many of the two threads have reached
// the merge in which it is the right half.
typedef struct {
  int stage, arrivals;
} rd_progress;

typedef struct rd_pool {
  rd_task* task;
  const void* captured;
  rd_split split;
  int seats_in_use;  // With the caller's.
  bool failed;
  rd_progress* progress;
  void* slots;
  size_t progress_size, slots_size;
  int locks[RD_LOCKS];
  rd_crew crew;  // Unused if the context shares threads with others.
  rd_hand hands[];
} rd_pool;

// Makes streaming stores, which bypass the cache, visible before the next ordinary store.
RD_PRIVATE void rd_flush_streams(void) {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

// ---- Running chunks

// Runs chunks until none is left or one has failed.
RD_PRIVATE void rd_take_chunks(rd_worker* worker, void* argument) {
  rd_pool* pool = argument;
  const rd_split split = pool->split;
  const int own = (int)(worker - worker->context->workers);
  for (int turn = 0; turn < (split.ordered ? 1 : pool->seats_in_use); turn++) {
    rd_hand* hand = &pool->hands[split.ordered ? 0 : (own + turn) % pool->seats_in_use];
    while (__atomic_load_n(&hand->next_chunk, __ATOMIC_RELAXED) < hand->last_chunk &&
           !__atomic_load_n(&pool->failed, __ATOMIC_RELAXED)) {
      const int64_t chunk = __atomic_fetch_add(&hand->next_chunk, 1, __ATOMIC_RELAXED);
      if (chunk < hand->last_chunk) {
        const int64_t begin = chunk * split.chunk_size;
        pool->hands[own].current_chunk = chunk;
        rd_poll(worker);
        pool->task(worker, pool->captured, begin,
                   begin + rd_min_i64(split.chunk_size, split.width - begin), chunk);
      }
    }
  }
}

// The job of a region.
RD_PRIVATE void rd_join_region(void* argument, int seat) {
  struct futhark_context* context = argument;
  rd_worker* worker = &context->workers[seat];
  rd_find_stack_limit(worker);
  if (rd_try(worker, rd_take_chunks, context->pool) != 0) {
    __atomic_store_n(&context->pool->failed, true, __ATOMIC_RELAXED);
  }
  rd_flush_streams();
}

// The stack size for each of `count` new threads. A stack takes memory only as far as it is used,
// but in WebAssembly all of it is lost to arrays.
RD_PRIVATE size_t rd_stack_size(int count) {
#ifdef __wasm__
  return (size_t)rd_max_i32(1, (rd_the_program.recursive ? 64 : 16) / count) << 20;
#else
  return rd_affordable_stack(rd_the_program.recursive ? (size_t)512 << 20 : RD_PLAIN_STACK, count);
#endif
}

// Gives the pool, and makes it on the first call.
RD_PRIVATE rd_pool* rd_open_pool(rd_worker* worker) {
  struct futhark_context* context = worker->context;
  if (!context->pool) {
    const size_t size = sizeof(rd_pool) + (size_t)(context->worker_count + 1) * sizeof(rd_hand);
    context->pool = calloc(1, size);
    if (!context->pool) {
      rd_out_of_memory(worker, size);
    }
    context->pool->crew.stack_size = rd_stack_size(context->worker_count);
  }
  return context->pool;
}

// Frees the memory of a pool whose threads are gone. It may be null.
RD_PRIVATE void rd_free_pool(rd_pool* pool) {
  if (pool) {
    rd_forget_crew(&pool->crew);
    free(pool->progress);
    free(pool->slots);
    free(pool);
  }
}

RD_PRIVATE void rd_close_pool(rd_pool* pool) {
  rd_dismiss_crew(&pool->crew);
  rd_free_pool(pool);
}

// Makes a buffer of the pool hold `size` zeroed bytes.
RD_PRIVATE void* rd_cleared(rd_worker* worker, void* buffer, size_t* capacity, size_t size) {
  if (size > *capacity) {
    if (!(buffer = realloc(buffer, size))) {
      rd_out_of_memory(worker, size);
    }
    *capacity = size;
  }
  return memset(buffer, 0, size);
}

RD_API rd_slot* rd_slots(rd_worker* worker, int64_t count) {
  rd_pool* pool = rd_open_pool(worker);
  return pool->slots =
             rd_cleared(worker, pool->slots, &pool->slots_size, (size_t)count * sizeof(rd_slot));
}

RD_API rd_split rd_split_work(rd_worker* worker, int64_t width, int64_t granule, float work,
                              float inner_work, rd_sharing sharing) {
  const int64_t threads = worker->threads;
  const int64_t granules = width / granule + (width % granule != 0);
  rd_split split = {width, 1, width, sharing == RD_ORDERED};
  if (granules < 2 || (granules < threads && inner_work >= RD_WORTH_SHARING * (float)threads)) {
    return split;
  }
  int64_t chunks = (int64_t)rd_min_f32(work / (RD_WORTH_SHARING / 2), 32.0f * (float)threads);
  if (sharing == RD_FEW) {
    chunks = rd_min_i64(chunks, threads);
    split.ordered = true;
  } else if (sharing == RD_ORDERED) {
    chunks = rd_max_i64(rd_min_i64(chunks, 4 * threads), rd_min_i64(width >> 14, 1 << 20));
  }
  if (chunks > threads) {
    chunks -= chunks % threads;
  }
  chunks = rd_max_i64(1, rd_min_i64(chunks, granules));
  // Long chunks start at cache lines.
  const int64_t unit = width / chunks >= 1024 && 64 % granule == 0 ? 64 : granule;
  split.chunk_size = ((width - 1) / chunks / unit + 1) * unit;
  split.chunks = (width - 1) / split.chunk_size + 1;
  return split;
}

// Passes on the error of the earliest chunk that failed.
RD_PRIVATE void rd_forward_error(rd_worker* worker, rd_pool* pool) {
  rd_worker* workers = worker->context->workers;
  int first = -1;
  for (int index = 0; index < pool->seats_in_use; index++) {
    if (workers[index].error &&
        (first < 0 || pool->hands[index].current_chunk < pool->hands[first].current_chunk)) {
      first = index;
    }
  }
  char* message = first < 0 ? NULL : workers[first].error;
  for (int index = 0; index < pool->seats_in_use; index++) {
    if (index != first) {
      free(workers[index].error);
    }
    workers[index].error = NULL;
  }
  rd_escape(worker, first < 0 ? FUTHARK_OUT_OF_MEMORY : workers[first].status, message);
}

RD_API void rd_share(rd_worker* worker, rd_task* task, const void* captured,
                     const rd_split* split) {
  rd_pool* pool = rd_open_pool(worker);
  const int64_t chunks = split->chunks;
  pool->progress = rd_cleared(worker, pool->progress, &pool->progress_size,
                              (size_t)chunks * sizeof(rd_progress));
  pool->task = task;
  pool->captured = captured;
  pool->split = *split;
  pool->failed = false;
  struct futhark_context* context = worker->context;
  const int seats = pool->seats_in_use = (int)rd_min_i64(context->worker_count, chunks);
  for (int index = 0; index < seats; index++) {
    pool->hands[index].next_chunk = chunks * index / seats;
    pool->hands[index].last_chunk = split->ordered ? chunks : chunks * (index + 1) / seats;
    // A write would take the line from that worker's cache in each region.
    if (context->workers[index].stop != worker->stop) {
      context->workers[index].stop = worker->stop;
    }
  }
  rd_flush_streams();
  const int threads = worker->threads;
  worker->threads = 1;
  if (context->config->shared_threads) {
    context->config->shared_threads(seats, rd_join_region, context);
  } else {
    rd_run_job(&pool->crew, seats, rd_join_region, context);
  }
  worker->threads = threads;
  if (pool->failed) {
    memset(pool->locks, 0, sizeof pool->locks);
    rd_forward_error(worker, pool);
  }
}

// ---- Between chunks

// One turn of waiting for another chunk. If any chunk has failed, the wait may never end, so this
// abandons the chunk, with no message of its own.
RD_PRIVATE void rd_wait_for_chunk(rd_worker* worker, unsigned* turns) {
  if (__atomic_load_n(&worker->context->pool->failed, __ATOMIC_RELAXED)) {
    rd_escape(worker, FUTHARK_PROGRAM_ERROR, NULL);
  }
  rd_relax(turns);
}

RD_API void rd_await(rd_worker* worker, int64_t chunk, int stage) {
  const int* published = &worker->context->pool->progress[chunk - 1].stage;
  for (unsigned turns = 0; __atomic_load_n(published, __ATOMIC_ACQUIRE) < stage;) {
    rd_wait_for_chunk(worker, &turns);
  }
}

RD_API void rd_publish(rd_worker* worker, int64_t chunk, int stage) {
  __atomic_store_n(&worker->context->pool->progress[chunk].stage, stage, __ATOMIC_RELEASE);
}

RD_API bool rd_next_merge(rd_worker* worker, int64_t merge[3]) {
  enum { RD_LEFT, RD_RIGHT, RD_STEP };
  rd_pool* pool = worker->context->pool;
  while (merge[RD_STEP] < pool->split.chunks) {
    merge[RD_LEFT] &= ~merge[RD_STEP];
    merge[RD_RIGHT] = merge[RD_LEFT] + merge[RD_STEP];
    merge[RD_STEP] *= 2;
    if (merge[RD_RIGHT] < pool->split.chunks) {
      rd_flush_streams();
      return __atomic_fetch_add(&pool->progress[merge[RD_RIGHT]].arrivals, 1, __ATOMIC_ACQ_REL) ==
             1;
    }
  }
  return false;
}

RD_API int* rd_lock(rd_worker* worker, const void* address) {
  int* lock = &worker->context->pool->locks[((uintptr_t)address * 0x9E3779B1u >> 16) % RD_LOCKS];
  for (unsigned turns = 0; __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE);) {
    rd_wait_for_chunk(worker, &turns);
  }
  return lock;
}
