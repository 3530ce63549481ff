// Stands in for the device side of CUDA and HIP, so that kernels compile as C++ and run on the
// processor.
#pragma once

#include "machine.h"

#define SIMULATED_EXPORT extern "C" __attribute__((visibility("default")))
#define SIMULATED_TEXT(name) #name
#define SIMULATED_SECTION(name) __attribute__((section("shared_" SIMULATED_TEXT(name))))
#define SIMULATED_UNWATCHED __attribute__((no_sanitize("thread"), noinline))

// The driver sets this when it loads the kernels.
SIMULATED_EXPORT const simulator::Machine* simulated_machine;

#define __device__
#define __global__
// SIMULATED_OWNER is redefined as each kernel's name, so its variables get a section of their own.
#define SIMULATED_OWNER functions
#define __shared__ static SIMULATED_SECTION(SIMULATED_OWNER)
#define __launch_bounds__(threads, blocks)
#define memcpy __builtin_memcpy
#define __popcll __builtin_popcountll
#define __clzll __builtin_clzll
#define __umul64hi(x, y) (unsigned long long)((unsigned __int128)(x) * (y) >> 64)

#define threadIdx (simulated_machine->thread)
#define blockIdx (simulated_machine->block)
#define blockDim (simulated_machine->threads)
#define gridDim (simulated_machine->blocks)
#define __syncthreads() simulated_machine->barrier()
#define __builtin_amdgcn_s_sleep(cycles) simulated_machine->let_other_blocks_run()
#define __nanosleep(nanoseconds) simulated_machine->let_other_blocks_run()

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

#ifdef __SANITIZE_THREAD__
#define SIMULATED_NOTE(place) simulated_machine->note({(const char*)(place), sizeof *(place), simulator::Access::Atomic, __builtin_return_address(0)})
#else
#define SIMULATED_NOTE(place) (void)0
#endif

// Only one fiber runs at a time, so plain operations are atomic.
#define SIMULATED_ATOMIC(name, value) \
  template <class T> SIMULATED_UNWATCHED T name(T* place, T x) { SIMULATED_NOTE(place); const T old = *place; *place = (value); return old; }
SIMULATED_ATOMIC(atomicAdd, old + x) SIMULATED_ATOMIC(atomicMin, x < old ? x : old)
SIMULATED_ATOMIC(atomicMax, x > old ? x : old) SIMULATED_ATOMIC(atomicAnd, old & x)
SIMULATED_ATOMIC(atomicOr, old | x) SIMULATED_ATOMIC(atomicXor, old ^ x)
SIMULATED_ATOMIC(atomicInc, old >= x ? 0 : old + 1)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
double atomicAdd(double*, double) = delete;
#endif
// clang-format on

/// A thread that fails to change the place may be waiting for a lock, so its holder gets a turn.
template <class T>
SIMULATED_UNWATCHED T atomicCAS(T* place, T expected, T next) {
  SIMULATED_NOTE(place);
  const T old = *place;
  if (old == expected) {
    *place = next;
  } else if (next != expected) {
    simulated_machine->let_other_threads_run();
  }
  return old;
}

/// Fences stand just inside locks. Stopping at some of them makes other threads meet a held lock.
static void __threadfence() {
  static unsigned fences;
  if (++fences % 61 == 0) {
    simulated_machine->let_other_threads_run();
  }
}

template <class T>
T __shfl(T value, unsigned lane) {
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  memcpy(&value, &simulated_machine->exchange(bits)[lane % simulated_machine->warp], sizeof value);
  return value;
}

template <class T>
T __shfl_up(T value, unsigned distance) {
  const unsigned lane = threadIdx.x % simulated_machine->warp;
  return __shfl(value, lane >= distance ? lane - distance : lane);
}

/// Also lets other blocks overtake, so that scans meet tiles that are only half done.
static unsigned long long __ballot(bool condition) {
  simulated_machine->let_other_blocks_run();
  const unsigned long long* offers = simulated_machine->exchange(condition ? 1 : 0);
  const unsigned first = threadIdx.x - threadIdx.x % simulated_machine->warp;
  unsigned long long votes = 0;
  for (unsigned lane = 0; lane < simulated_machine->warp && first + lane < blockDim.x; ++lane) {
    votes |= offers[lane] << lane;
  }
  return votes;
}

#define __shfl_sync(mask, value, lane) __shfl(value, lane)
#define __shfl_up_sync(mask, value, distance) __shfl_up(value, distance)
#define __ballot_sync(mask, condition) (unsigned)__ballot(condition)

namespace simulator {

template <class... Parameters>
void call(void (*kernel)(Parameters...), void** addresses) {
  // The elements of a braced list are evaluated in order.
  struct InOrder {
    InOrder(void (*function)(Parameters...), Parameters... values) { function(values...); }
  };
  InOrder{kernel, *static_cast<Parameters*>(*addresses++)...};
}

template <class Function>
struct Signature;
template <class... Parameters>
struct Signature<void(Parameters...)> {
  static constexpr unsigned char sizes[] = {sizeof(Parameters)...};
};

}  // namespace simulator

// The linker defines these around a section, if there is one.
#define SIMULATED_BOUNDS(owner)                                                         \
  extern "C" __attribute__((weak, visibility("hidden"))) char __start_shared_##owner[], \
      __stop_shared_##owner[];
SIMULATED_BOUNDS(functions)

// A kernel's name may be a macro, which this expands.
#define SIMULATED_KERNEL(name) SIMULATED_KERNEL_NAMED(name)
#define SIMULATED_KERNEL_NAMED(name)                              \
  SIMULATED_BOUNDS(name)                                          \
  SIMULATED_EXPORT const simulator::Kernel simulated_##name = {   \
      #name,                                                      \
      [](void** addresses) { simulator::call(name, addresses); }, \
      sizeof simulator::Signature<decltype(name)>::sizes,         \
      simulator::Signature<decltype(name)>::sizes,                \
      RD_BLOCK_SIZE,                                              \
      {{__start_shared_##name, __stop_shared_##name},             \
       {__start_shared_functions, __stop_shared_functions}}};
