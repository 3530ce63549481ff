// The thread pool. Each worker has a *seat*, on cache lines of its own. To run a region, the caller
// marks the other seats as invited, works on chunks itself, and then waits only for the threads
// that took up the invitation. So a thread that is slow to wake delays nothing.
//
// Each seat is dealt a run of consecutive chunks, so that the same data returns to the same core. A
// thread that finishes its own run takes chunks from the others. In an ordered region, all threads
// draw from one run.
#pragma once

#include <sched.h>
#include <unistd.h>

#include "runtime/core/memory.c"
#include "runtime/threads/processors.h"
#include "runtime/threads/stack_size.h"

// The states of a seat. The caller moves it from idle or asleep to invited; its thread then makes
// it busy, and idle again when done. The caller withdraws an invitation that was not taken up.
enum { RD_IDLE, RD_ASLEEP, RD_INVITED, RD_BUSY, RD_DISMISSED };
enum { RD_LOCKS = 4096, RD_SPIN_MICROSECONDS = 500 };

typedef struct {
  int state;
  char padding_after_state[124];
  int64_t next_chunk, last_chunk;  // What is left of its run; `last_chunk` is past the end.
  int64_t current_chunk;           // The latest that its thread started, to put errors in order.
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t wake;
  char padding[128];
} rd_seat;

// For each chunk: the last stage that it published, and how many of the two threads have reached
// the merge in which it is the right half.
typedef struct {
  int stage, arrivals;
} rd_progress;

typedef struct rd_pool {
  rd_task* task;
  const void* captured;
  rd_split split;
  int seats_in_use, started;  // Both count the caller, which has seat 0.
  bool failed;
  rd_progress* progress;
  void* slots;
  size_t progress_size, slots_size;
  int locks[RD_LOCKS];
  rd_seat seats[];
} rd_pool;

// ---- Waiting

// One turn of a busy wait, which gives way now and then in case its partner needs this core.
RD_PRIVATE void rd_relax(unsigned* turns) {
  if (++*turns % 256 == 0) {
    sched_yield();
  }
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

// Makes streaming stores, which bypass the cache, visible before the next ordinary store.
RD_PRIVATE void rd_flush_streams(void) {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

RD_PRIVATE bool rd_change_state(rd_seat* seat, int from, int to) {
  return __atomic_compare_exchange_n(&seat->state, &from, to, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

// Sets a seat's state, and wakes its thread if it sleeps.
RD_PRIVATE void rd_signal(rd_seat* seat, int state) {
  if (__atomic_exchange_n(&seat->state, state, __ATOMIC_ACQ_REL) == RD_ASLEEP) {
    pthread_mutex_lock(&seat->mutex);
    pthread_cond_signal(&seat->wake);
    pthread_mutex_unlock(&seat->mutex);
  }
}

// Waits to be invited, and gives false if the pool is closing. Spins briefly before it sleeps,
// since regions come in bursts.
RD_PRIVATE bool rd_await_invitation(rd_seat* seat) {
  int64_t since = rd_microseconds();
  for (unsigned turns = 0;; rd_relax(&turns)) {
    const int state = __atomic_load_n(&seat->state, __ATOMIC_ACQUIRE);
    if (state == RD_DISMISSED) {
      return false;
    }
    if (state == RD_INVITED && rd_change_state(seat, RD_INVITED, RD_BUSY)) {
      return true;
    }
    if (turns % 64 == 63 && rd_microseconds() - since > RD_SPIN_MICROSECONDS &&
        rd_change_state(seat, RD_IDLE, RD_ASLEEP)) {
      pthread_mutex_lock(&seat->mutex);
      while (__atomic_load_n(&seat->state, __ATOMIC_ACQUIRE) == RD_ASLEEP) {
        pthread_cond_wait(&seat->wake, &seat->mutex);
      }
      pthread_mutex_unlock(&seat->mutex);
      since = rd_microseconds();
    }
  }
}

// ---- Running chunks

// Runs chunks until none is left or one has failed.
RD_PRIVATE void rd_take_chunks(rd_worker* worker, void* argument) {
  rd_pool* pool = argument;
  const rd_split split = pool->split;
  const int own = (int)(worker - worker->context->workers);
  for (int turn = 0; turn < (split.ordered ? 1 : pool->seats_in_use); turn++) {
    rd_seat* seat = &pool->seats[split.ordered ? 0 : (own + turn) % pool->seats_in_use];
    while (__atomic_load_n(&seat->next_chunk, __ATOMIC_RELAXED) < seat->last_chunk &&
           !__atomic_load_n(&pool->failed, __ATOMIC_RELAXED)) {
      const int64_t chunk = __atomic_fetch_add(&seat->next_chunk, 1, __ATOMIC_RELAXED);
      if (chunk < seat->last_chunk) {
        const int64_t begin = chunk * split.chunk_size;
        pool->seats[own].current_chunk = chunk;
        pool->task(worker, pool->captured, begin,
                   begin + rd_min_i64(split.chunk_size, split.width - begin), chunk);
      }
    }
  }
}

RD_PRIVATE void rd_join_region(rd_worker* worker, rd_pool* pool) {
  if (rd_try(worker, rd_take_chunks, pool) != 0) {
    __atomic_store_n(&pool->failed, true, __ATOMIC_RELAXED);
  }
  rd_flush_streams();
}

// The main function of a thread of the pool.
RD_PRIVATE void* rd_serve(void* argument) {
  rd_worker* worker = argument;
  rd_pool* pool = worker->context->pool;
  rd_seat* seat = &pool->seats[worker - worker->context->workers];
  rd_find_stack_limit(worker);
  while (rd_await_invitation(seat)) {
    rd_join_region(worker, pool);
    __atomic_store_n(&seat->state, RD_IDLE, __ATOMIC_RELEASE);
  }
  return NULL;
}

// The stack size for each of `count` new threads. A stack takes memory only as far as it is used.
RD_PRIVATE size_t rd_stack_size(int count) {
  return rd_affordable_stack((size_t)(rd_the_program.recursive ? 512 : 16) << 20, count);
}

RD_PRIVATE bool rd_start_thread(pthread_t* thread, size_t stack_size, void* (*work)(void*),
                                void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  const bool started = pthread_create(thread, &attributes, work, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

// Gives the pool, and starts its threads on the first call. Where the system refuses a thread, the
// pool makes do with those it has.
RD_PRIVATE rd_pool* rd_open_pool(rd_worker* worker) {
  struct futhark_context* context = worker->context;
  if (!context->pool) {
    const size_t size = sizeof(rd_pool) + (size_t)context->worker_count * sizeof(rd_seat);
    rd_pool* pool = context->pool = calloc(1, size);
    if (!pool) {
      rd_out_of_memory(worker, size);
    }
    const size_t stack_size = rd_stack_size(context->worker_count);
    for (pool->started = 1; pool->started < context->worker_count; pool->started++) {
      rd_seat* seat = &pool->seats[pool->started];
      pthread_mutex_init(&seat->mutex, NULL);
      pthread_cond_init(&seat->wake, NULL);
      if (!rd_start_thread(&seat->thread, stack_size, rd_serve, &context->workers[pool->started])) {
        break;
      }
    }
  }
  return context->pool;
}

// Frees the memory of a pool that has no threads. It may be null.
RD_PRIVATE void rd_free_pool(rd_pool* pool) {
  if (pool) {
    free(pool->progress);
    free(pool->slots);
    free(pool);
  }
}

RD_PRIVATE void rd_close_pool(rd_pool* pool) {
  for (int index = 1; index < pool->started; index++) {
    rd_signal(&pool->seats[index], RD_DISMISSED);
    pthread_join(pool->seats[index].thread, NULL);
    pthread_mutex_destroy(&pool->seats[index].mutex);
    pthread_cond_destroy(&pool->seats[index].wake);
  }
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
        (first < 0 || pool->seats[index].current_chunk < pool->seats[first].current_chunk)) {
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
  const int seats = pool->seats_in_use = (int)rd_min_i64(pool->started, chunks);
  for (int index = 0; index < seats; index++) {
    pool->seats[index].next_chunk = chunks * index / seats;
    pool->seats[index].last_chunk = split->ordered ? chunks : chunks * (index + 1) / seats;
  }
  rd_flush_streams();
  for (int index = 1; index < seats; index++) {
    rd_signal(&pool->seats[index], RD_INVITED);
  }
  const int threads = worker->threads;
  worker->threads = 1;
  rd_join_region(worker, pool);
  worker->threads = threads;
  for (int index = 1; index < seats; index++) {
    rd_seat* seat = &pool->seats[index];
    unsigned turns = 0;
    if (!rd_change_state(seat, RD_INVITED, RD_IDLE)) {
      while (__atomic_load_n(&seat->state, __ATOMIC_ACQUIRE) == RD_BUSY) {
        rd_relax(&turns);
      }
    }
  }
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
