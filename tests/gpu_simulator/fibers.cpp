// A thread runs until it has to wait, and a warp runs as far ahead of the others as barriers let
// it. Threads that never wait follow each other on one stack, so most kernels cost no switches.

#include "fibers.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <vector>

#include "counts.h"
#include "gpu.h"

namespace simulator {
namespace {

constexpr unsigned narrowest_warp = 32;
constexpr unsigned resident_blocks = 3;
constexpr std::size_t stack_size = 512 << 10;
constexpr std::size_t guard_size = 256;  // After the dynamic shared memory.
constexpr char garbage = '\xa5';

struct Fiber {
  void* registers[5];  // For __builtin_setjmp, which unlike swapcontext makes no system call.
  bool has_started = false;
};

struct Thread {
  Fiber* fiber = nullptr;  ///< Null until the thread starts.
  unsigned exchanges = 0;
  unsigned long long trips = 0;
};

struct Block {
  unsigned index = 0;
  unsigned unfinished = 0;
  unsigned at_barrier = 0;
  std::array<unsigned, most_threads / narrowest_warp> at_exchange{};
  std::array<Thread, most_threads> threads;
  std::deque<unsigned> ready;      ///< The last runs first.
  std::vector<unsigned> sleeping;  ///< Until the other blocks have had a turn.
  /// In turns, so that none is overwritten unread.
  std::array<std::array<unsigned long long, most_threads>, 2> offers{};
  std::vector<char> static_shared;  ///< While another block runs.
  std::vector<char> dynamic_shared;
};

struct Device {
  const Kernel* kernel = nullptr;
  void** arguments = nullptr;
  std::array<Block, resident_blocks> residents;
  Block* block = nullptr;
  Fiber host{{}, true};
  std::deque<Fiber> fibers;
  std::vector<Fiber*> idle;
};

// Never freed, since static arrays of the caller's may need the device until the very end.
Device& device = *new Device();

void barrier();
const unsigned long long* exchange(unsigned long long offer);
void let_other_threads_run();
void let_other_blocks_run();
void note(const Access& access);

Machine state = {.barrier = barrier,
                 .exchange = exchange,
                 .let_other_threads_run = let_other_threads_run,
                 .let_other_blocks_run = let_other_blocks_run,
                 .note = note};

void note(const Access& access) {
  counts::note_access(state, access);
}

Thread& current_thread() {
  return device.block->threads[state.thread.x];
}

// ---- Fibers

void run_fiber();

[[gnu::noinline]] void start_fiber() {
  void* stack = mmap(nullptr, stack_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) {
    std::abort();
  }
  // Stacks that all ended at one place in a page would compete for the same sets of the cache.
  const std::size_t stagger = device.fibers.size() % 199 * 320;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = {stack, 0, stack_size - stagger};
  makecontext(&start, run_fiber, 0);
  setcontext(&start);
}

[[gnu::noinline]] void jump(Fiber& fiber) {
  if (!fiber.has_started) {
    fiber.has_started = true;
    start_fiber();
  }
  __builtin_longjmp(fiber.registers, 1);
}

[[gnu::noinline]] void switch_fibers(Fiber& from, Fiber& to) {
  if (&from != &to && __builtin_setjmp(from.registers) == 0) {
    jump(to);
  }
}

Fiber* take_idle_fiber() {
  if (device.idle.empty()) {
    return &device.fibers.emplace_back();
  }
  Fiber* fiber = device.idle.back();
  device.idle.pop_back();
  return fiber;
}

/// Returns when some other fiber switches back to `from`.
void run_next_thread(Fiber& from) {
  std::deque<unsigned>& ready = device.block->ready;
  if (ready.empty()) {
    switch_fibers(from, device.host);
    return;
  }
  state.thread.x = ready.back();
  ready.pop_back();
  Thread& next = current_thread();
  state.trips = &next.trips;
  if (next.fiber == nullptr) {
    next.fiber = take_idle_fiber();
  }
  switch_fibers(from, *next.fiber);
}

void run_fiber() {
  Fiber& own = *current_thread().fiber;
  for (;;) {
    device.kernel->run(device.arguments);
    --device.block->unfinished;
    device.idle.push_back(&own);
    run_next_thread(own);
  }
}

// ---- Waiting

/// Every other block runs its threads backwards, so that code cannot rely on either order.
void wake(Block& block, unsigned first, unsigned count) {
  for (unsigned each = 0; each < count; ++each) {
    block.ready.push_back(first + (block.index % 2 == 0 ? each : count - 1 - each));
  }
}

void meet(unsigned& arrived, unsigned first, unsigned count) {
  if (++arrived == count) {
    arrived = 0;
    wake(*device.block, first, count);
  }
  run_next_thread(*current_thread().fiber);
}

void barrier() {
  meet(device.block->at_barrier, 0, state.threads.x);
}

const unsigned long long* exchange(unsigned long long offer) {
  unsigned long long* offers = device.block->offers[current_thread().exchanges++ % 2].data();
  const unsigned warp = state.thread.x / state.warp;
  const unsigned first = warp * state.warp;
  offers[state.thread.x] = offer;
  // AMD's devices let a block end in the lower half of a wide warp.
  meet(device.block->at_exchange[warp], first,
       state.threads.x - first == narrowest_warp ? narrowest_warp : state.warp);
  return offers + first;
}

void let_other_threads_run() {
  device.block->ready.push_front(state.thread.x);
  run_next_thread(*current_thread().fiber);
}

void let_other_blocks_run() {
  device.block->sleeping.push_back(state.thread.x);
  run_next_thread(*current_thread().fiber);
}

// ---- Blocks

void start_block(Block& block, unsigned index, const Grid& grid) {
  block.index = index;
  block.unfinished = grid.threads;
  std::fill_n(block.threads.begin(), grid.threads, Thread());
  wake(block, 0, grid.threads);
  block.static_shared.clear();
  for (const Bytes& part : device.kernel->shared) {
    block.static_shared.insert(block.static_shared.end(), part.end - part.begin, garbage);
  }
  block.dynamic_shared.assign(grid.dynamic_shared + guard_size, garbage);
}

/// Kernels have one copy of their shared variables, so a block moves its own in and out.
void swap_shared(Block& block) {
  char* saved = block.static_shared.data();
  for (const Bytes& part : device.kernel->shared) {
    saved = std::swap_ranges(part.begin, part.end, saved);
  }
}

/// Until it ends or sleeps. Gives null, or the rule that it broke.
const char* run_block(Block& block) {
  device.block = &block;
  state.block.x = block.index;
  state.dynamic_shared = block.dynamic_shared.data();
  block.ready.insert(block.ready.end(), block.sleeping.begin(), block.sleeping.end());
  block.sleeping.clear();
  swap_shared(block);
  run_next_thread(device.host);
  if (!block.sleeping.empty()) {
    swap_shared(block);
    return nullptr;
  }
  if (block.unfinished > 0) {
    return "some threads reach a barrier or a shuffle that others miss";
  }
  counts::end_block(block.index);
  const bool is_intact =
      std::all_of(block.dynamic_shared.end() - guard_size, block.dynamic_shared.end(),
                  [](char each) { return each == garbage; });
  return is_intact ? nullptr : "a block writes past its dynamic shared memory";
}

}  // namespace

Machine& machine() {
  return state;
}

const char* run_grid(const Kernel& kernel, Grid grid, unsigned warp, void** arguments) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  device.kernel = &kernel;
  device.arguments = arguments;
  state.threads.x = grid.threads;
  state.blocks.x = grid.blocks;
  state.warp = warp;
  counts::begin_launch(kernel, grid, warp);
  unsigned waiting = grid.blocks;
  for (bool is_busy = true; is_busy;) {
    is_busy = false;
    for (Block& block : device.residents) {
      if (block.unfinished == 0 && waiting > 0) {
        start_block(block, --waiting, grid);
      }
      if (block.unfinished == 0) {
        continue;
      }
      is_busy = true;
      if (const char* fault = run_block(block)) {
        std::ranges::fill(device.residents, Block());
        return fault;
      }
    }
  }
  counts::end_launch();
  return nullptr;
}

}  // namespace simulator
