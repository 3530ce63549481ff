// Runs a grid's threads as fibers, which take turns at barriers and shuffles. A few blocks are
// resident at once, and take turns where one waits for another.
#pragma once

#include <ucontext.h>

// The linker gathers the kernels' shared variables between these.
extern "C" char __start_simulated_shared[], __stop_simulated_shared[];

namespace simulator {

struct Dimension {
  unsigned x;
};

constexpr unsigned most_threads = 256;
constexpr unsigned resident_blocks = 3;
constexpr unsigned long stack_size = 256UL << 10;

struct Fiber {
  void* registers[5];  // For __builtin_setjmp, which unlike swapcontext makes no system call.
  bool has_started, has_finished;
  unsigned exchanges;
  char stack[stack_size];
};

struct Meeting {
  unsigned arrived, round;
};

struct Block {
  unsigned index, unfinished;
  Meeting barrier, warps[most_threads / 32];
  unsigned long long offers[2][most_threads];  // In turns, so that none is overwritten unread.
  char* shared;                                // While another block runs.
  Fiber fibers[most_threads];
};

static Block residents[resident_blocks];
static Block* block;
static unsigned thread, threads, blocks;
static bool has_progressed, is_waiting;
static void* scheduler[5];
static void (*entry)(void**);
static void** arguments;

__attribute__((noinline)) static void jump(void** registers) {
  __builtin_longjmp(registers, 1);
}

__attribute__((noinline)) static void pause() {
  if (__builtin_setjmp(block->fibers[thread].registers) == 0) {
    jump(scheduler);
  }
}

static void meet(Meeting& meeting, unsigned count) {
  const unsigned round = meeting.round;
  has_progressed = true;
  if (++meeting.arrived == count) {
    meeting = {0, round + 1};
  }
  do {
    pause();
  } while (meeting.round == round);
  has_progressed = true;
}

static void let_other_blocks_run() {
  has_progressed = is_waiting = true;
  pause();
}

/// What each thread of the warp offers.
static const unsigned long long* exchange(unsigned long long offer) {
  unsigned long long* offers = block->offers[block->fibers[thread].exchanges++ % 2];
  offers[thread] = offer;
  meet(block->warps[thread / 32], 32);
  return offers + thread / 32 * 32;
}

static void run_fiber() {
  for (;;) {
    entry(arguments);
    block->fibers[thread].has_finished = has_progressed = true;
    --block->unfinished;
    pause();
  }
}

__attribute__((noinline)) static void resume(Fiber& fiber) {
  static ucontext_t start;
  if (__builtin_setjmp(scheduler) != 0) {
    return;
  }
  if (fiber.has_started) {
    jump(fiber.registers);
  }
  fiber.has_started = true;
  getcontext(&start);
  start.uc_stack = {fiber.stack, 0, stack_size};
  makecontext(&start, run_fiber, 0);
  setcontext(&start);
}

/// Until it ends or waits. False if some of its threads reach a barrier that others never do.
static bool run_block() {
  const unsigned long size = __stop_simulated_shared - __start_simulated_shared;
  if (block->shared != nullptr) {
    __builtin_memcpy(__start_simulated_shared, block->shared, size);
    __builtin_free(block->shared);
    block->shared = nullptr;
  }
  has_progressed = true;
  for (is_waiting = false; has_progressed && !is_waiting && block->unfinished > 0;) {
    has_progressed = false;
    // Backwards, since code that wrongly relies on an order most often relies on the forward one.
    for (thread = threads; thread-- > 0;) {
      if (!block->fibers[thread].has_finished) {
        resume(block->fibers[thread]);
      }
    }
  }
  if (is_waiting) {
    block->shared = static_cast<char*>(
        __builtin_memcpy(__builtin_malloc(size), __start_simulated_shared, size));
  }
  return has_progressed;
}

static bool launch(void (*kernel)(void**), unsigned grid, unsigned block_size, void** addresses) {
  entry = kernel;
  arguments = addresses;
  threads = block_size;
  blocks = grid;
  for (bool is_busy = true; is_busy;) {
    is_busy = false;
    for (block = residents; block != residents + resident_blocks; ++block) {
      if (block->unfinished == 0 && grid > 0) {
        block->index = --grid;
        block->unfinished = threads;
        for (unsigned each = 0; each < threads; ++each) {
          block->fibers[each].has_finished = false;
          block->fibers[each].exchanges = 0;
        }
      }
      is_busy |= block->unfinished > 0;
      if (block->unfinished > 0 && !run_block()) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace simulator
