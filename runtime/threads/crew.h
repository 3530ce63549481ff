// A *crew* of threads that wait for jobs. Both C99 and C++, since the library that loads programs
// has one crew for them all.
//
// Each thread has a *seat*, on cache lines of its own. To run a job, the caller marks seats as
// invited, does its own part, and then waits only for the threads that took up the invitation. So a
// thread that is slow to wake delays nothing.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "runtime/core/clock.h"
#include "runtime/threads/jobs.h"

#ifdef __EMSCRIPTEN_PTHREADS__
#include <emscripten/threading.h>
#endif

#define RD_CREW static inline __attribute__((unused))

// The states of a seat. The caller moves it from idle or asleep to invited; its thread then makes
// it busy, and idle again when done. The caller withdraws an invitation that was not taken up.
enum { RD_IDLE, RD_ASLEEP, RD_INVITED, RD_BUSY, RD_DISMISSED };
enum { RD_SPIN_MICROSECONDS = 500, RD_PLAIN_STACK = 16 << 20 };

typedef struct rd_seat {
  char padding_before[128];
  int state, number;
  rd_job* job;
  void* argument;
  char padding_after[128];
  struct rd_seat* next;
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t wake;
} rd_seat;

// One that is all zeros, but for its `stack_size`, has no threads yet. It runs one job at a time.
typedef struct {
  size_t stack_size;
  rd_seat *first, *last;
  bool was_refused;  // The system has refused a thread, so the crew makes do with those it has.
} rd_crew;

// One turn of a busy wait, which gives way now and then in case its partner needs this core.
RD_CREW void rd_relax(unsigned* turns) {
  if (++*turns % 256 == 0) {
    sched_yield();
  }
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__EMSCRIPTEN_PTHREADS__)
  // The partner may be waiting for the main thread to write its trace.
  emscripten_current_thread_process_queued_calls();
#endif
}

RD_CREW bool rd_change_state(rd_seat* seat, int from, int to) {
  return __atomic_compare_exchange_n(&seat->state, &from, to, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

// Sets a seat's state, and wakes its thread if it sleeps.
RD_CREW void rd_signal(rd_seat* seat, int state) {
  if (__atomic_exchange_n(&seat->state, state, __ATOMIC_ACQ_REL) == RD_ASLEEP) {
    pthread_mutex_lock(&seat->mutex);
    pthread_cond_signal(&seat->wake);
    pthread_mutex_unlock(&seat->mutex);
  }
}

// Waits to be invited, and gives false if the crew is dismissed. Spins briefly before it sleeps,
// since jobs come in bursts.
RD_CREW bool rd_await_invitation(rd_seat* seat) {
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

// The main function of a crew's thread.
RD_CREW void* rd_serve_in_crew(void* argument) {
  rd_seat* seat = (rd_seat*)argument;
  while (rd_await_invitation(seat)) {
    seat->job(seat->argument, seat->number);
    __atomic_store_n(&seat->state, RD_IDLE, __ATOMIC_RELEASE);
  }
  return NULL;
}

RD_CREW bool rd_start_thread(pthread_t* thread, size_t stack_size, void* (*work)(void*),
                             void* argument) {
#ifdef __EMSCRIPTEN__
  // Emscripten does not check that it gets the memory for a thread. The pointer is volatile so that
  // the C compiler keeps the attempt.
  void* volatile room = malloc(stack_size + (1 << 16));
  if (!room) {
    return false;
  }
  free(room);
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  const bool started = pthread_create(thread, &attributes, work, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

// Adds a thread, and says whether the system allowed it.
RD_CREW bool rd_hire(rd_crew* crew) {
  rd_seat* seat = (rd_seat*)calloc(1, sizeof *seat);
  if (!seat) {
    return false;
  }
  seat->number = crew->last ? crew->last->number + 1 : 1;
  pthread_mutex_init(&seat->mutex, NULL);
  pthread_cond_init(&seat->wake, NULL);
  if (!rd_start_thread(&seat->thread, crew->stack_size, rd_serve_in_crew, seat)) {
    free(seat);
    return false;
  }
  *(crew->last ? &crew->last->next : &crew->first) = seat;
  crew->last = seat;
  return true;
}

// As an `rd_job_runner`. It first starts the threads that the crew lacks.
RD_CREW void rd_run_job(rd_crew* crew, int seats, rd_job* job, void* argument) {
  while (!crew->was_refused && (crew->last ? crew->last->number + 1 : 1) < seats) {
    crew->was_refused = !rd_hire(crew);
  }
  for (rd_seat* seat = crew->first; seat && seat->number < seats; seat = seat->next) {
    seat->job = job;
    seat->argument = argument;
    rd_signal(seat, RD_INVITED);
  }
  job(argument, 0);
  for (rd_seat* seat = crew->first; seat && seat->number < seats; seat = seat->next) {
    unsigned turns = 0;
    if (!rd_change_state(seat, RD_INVITED, RD_IDLE)) {
      while (__atomic_load_n(&seat->state, __ATOMIC_ACQUIRE) == RD_BUSY) {
        rd_relax(&turns);
      }
    }
  }
}

// Frees the seats of a crew whose threads are gone, as they are in the child of a `fork`.
RD_CREW void rd_forget_crew(rd_crew* crew) {
  while (crew->first) {
    rd_seat* seat = crew->first;
    crew->first = seat->next;
    free(seat);
  }
  crew->last = NULL;
}

RD_CREW void rd_dismiss_crew(rd_crew* crew) {
  for (rd_seat* seat = crew->first; seat; seat = seat->next) {
    rd_signal(seat, RD_DISMISSED);
    pthread_join(seat->thread, NULL);
    pthread_mutex_destroy(&seat->mutex);
    pthread_cond_destroy(&seat->wake);
  }
  rd_forget_crew(crew);
}
