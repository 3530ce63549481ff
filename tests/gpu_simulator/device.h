// Stands in for CUDA's device side, so that kernels compile as C++ and run on the processor. The
// threads of a block are fibers, which take turns at barriers and shuffles.
#pragma once

#include <ucontext.h>

namespace simulator {

struct Dimension {
  unsigned x;
};

constexpr unsigned most_threads = 1024;
constexpr unsigned long stack_size = 256UL << 10;

struct Fiber {
  ucontext_t context;
  bool finished;
  unsigned long long offered;  // To a shuffle.
  char stack[stack_size];
};

static Fiber fibers[most_threads];
static ucontext_t scheduler;
static void (*entry)(void**);
static void** arguments;

}  // namespace simulator

static simulator::Dimension threadIdx, blockIdx, gridDim;

#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(threads)

// clang-format off
#define SIMULATED_1(name) extern "C" double name(double); extern "C" float name##f(float);
#define SIMULATED_2(name) extern "C" double name(double, double); extern "C" float name##f(float, float);
SIMULATED_1(sqrt) SIMULATED_1(cbrt) SIMULATED_1(exp) SIMULATED_1(log) SIMULATED_1(log2) SIMULATED_1(log10)
SIMULATED_1(log1p) SIMULATED_1(sin) SIMULATED_1(cos) SIMULATED_1(tan) SIMULATED_1(asin) SIMULATED_1(acos)
SIMULATED_1(atan) SIMULATED_1(sinh) SIMULATED_1(cosh) SIMULATED_1(tanh) SIMULATED_1(asinh) SIMULATED_1(acosh)
SIMULATED_1(atanh) SIMULATED_1(lgamma) SIMULATED_1(tgamma) SIMULATED_1(erf) SIMULATED_1(erfc) SIMULATED_1(ceil)
SIMULATED_1(floor) SIMULATED_1(trunc) SIMULATED_1(rint) SIMULATED_1(fabs)
SIMULATED_2(pow) SIMULATED_2(atan2) SIMULATED_2(hypot) SIMULATED_2(copysign) SIMULATED_2(nextafter) SIMULATED_2(fmod)
extern "C" double fma(double, double, double); extern "C" float fmaf(float, float, float);
extern "C" double ldexp(double, int); extern "C" float ldexpf(float, int);

// Only one fiber runs at a time, so plain operations are atomic.
#define SIMULATED_ATOMIC(name, value) \
  template <class T> T name(T* place, T x) { const T old = *place; *place = (value); return old; }
SIMULATED_ATOMIC(atomicAdd, old + x) SIMULATED_ATOMIC(atomicMin, x < old ? x : old)
SIMULATED_ATOMIC(atomicMax, x > old ? x : old) SIMULATED_ATOMIC(atomicAnd, old & x)
SIMULATED_ATOMIC(atomicOr, old | x) SIMULATED_ATOMIC(atomicXor, old ^ x)
    // clang-format on

    template <class T>
    T atomicCAS(T* place, T expected, T next) {
  const T old = *place;
  *place = old == expected ? next : old;
  return old;
}

#define __popcll __builtin_popcountll
#define __clzll __builtin_clzll
#define __umul64hi(x, y) (unsigned long long)((unsigned __int128)(x) * (y) >> 64)

static void __threadfence() {}

static void __syncthreads() {
  swapcontext(&simulator::fibers[threadIdx.x].context, &simulator::scheduler);
}

template <class T>
T __shfl_up_sync(unsigned /*mask*/, T value, unsigned distance) {
  __builtin_memcpy(&simulator::fibers[threadIdx.x].offered, &value, sizeof value);
  __syncthreads();
  if (threadIdx.x % 32 >= distance) {
    __builtin_memcpy(&value, &simulator::fibers[threadIdx.x - distance].offered, sizeof value);
  }
  __syncthreads();
  return value;
}

namespace simulator {

template <class... Parameters>
void call(void (*kernel)(Parameters...), void** addresses) {
  // The elements of a braced list are evaluated in order.
  struct InOrder {
    InOrder(void (*function)(Parameters...), Parameters... values) { function(values...); }
  };
  InOrder{kernel, *static_cast<Parameters*>(*addresses++)...};
}

static void run_fiber() {
  entry(arguments);
  fibers[threadIdx.x].finished = true;
}

/// False if some threads of the block reach a barrier that others never do.
static bool run_block(unsigned threads) {
  for (unsigned thread = 0; thread < threads; ++thread) {
    Fiber& fiber = fibers[thread];
    if (fiber.context.uc_link == nullptr) {
      getcontext(&fiber.context);
    }
    fiber.finished = false;
    fiber.context.uc_link = &scheduler;
    fiber.context.uc_stack = {fiber.stack, 0, stack_size};
    makecontext(&fiber.context, run_fiber, 0);
  }
  for (;;) {
    unsigned finished = 0;
    // Backwards, since code that wrongly relies on an order most often relies on the forward one.
    for (threadIdx.x = threads; threadIdx.x-- > 0;) {
      swapcontext(&scheduler, &fibers[threadIdx.x].context);
      finished += fibers[threadIdx.x].finished ? 1 : 0;
    }
    if (finished != 0) {
      return finished == threads;
    }
  }
}

static bool launch(void (*kernel)(void**), unsigned blocks, unsigned threads, void** addresses) {
  entry = kernel;
  arguments = addresses;
  gridDim.x = blocks;
  bool in_step = threads <= most_threads;
  for (blockIdx.x = blocks; in_step && blockIdx.x-- > 0;) {
    in_step = run_block(threads);
  }
  return in_step;
}

}  // namespace simulator

#define SIMULATED_KERNEL(name)                                                                \
  extern "C" bool launch_##name(unsigned blocks, unsigned threads, void** addresses) {        \
    return simulator::launch([](void** all) { simulator::call(name, all); }, blocks, threads, \
                             addresses);                                                      \
  }
