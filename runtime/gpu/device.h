// The start of every kernel source. Its macros hide the differences between CUDA C, HIP and OpenCL
// C, so that one code generator serves all. The host defines RD_BLOCK_SIZE. Raido defines
// RD_NO_F64, RD_WIDE_ATOMICS, RD_NARROW_ATOMICS and RD_LOCKS, so that a device needs, and its
// compiler reads, only the features that the kernels use.
//
// Here a *block* is a group of threads, RD_BLOCK is its number, and RD_LANE is a thread's number
// within it. gpu.h describes a kernel's heap and pool.
// clang-format off
#define RD_DEVICE
#ifndef RD_BLOCK_SIZE
#define RD_BLOCK_SIZE 256
#endif

#ifdef __OPENCL_VERSION__

#ifndef RD_NO_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef RD_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
typedef char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef uchar uint8_t; typedef ushort uint16_t; typedef uint uint32_t; typedef ulong uint64_t;
// OpenCL's own NaN may have any payload, and a constant must have the same bits as on the host.
#undef NAN
#define NAN (0.0f / 0.0f)
#define RD_SCALAR static inline
#define RD_MATH_f32(name) name
#define RD_POPC(x) popcount(x)
#define RD_CLZ(x) clz(x)
#define RD_MUL_HI(x, y) mul_hi(x, y)
#define RD_KERNEL __kernel void
#define RD_GLOBAL __global
#define RD_LOCAL __local
#define RD_SHARED __local
#define RD_CONSTANT __constant
#define RD_LANE ((int)get_local_id(0))
#define RD_BLOCK ((rd_i64)get_group_id(0))
#define RD_BLOCKS ((rd_i64)get_num_groups(0))
#define RD_LAUNCHED ((int)get_local_size(0))
#define RD_RESTRICT restrict
#define RD_ROLLED
#define RD_POOL_PARAMETER , __local ulong* pool
// A CPU device gains nothing from unrolling, and PoCL is slow to compile it.
#ifdef RD_ON_PROCESSOR
#define RD_UNROLL
#define RD_UNROLL_SHORT
#else
#define RD_UNROLL _Pragma("unroll")
#define RD_UNROLL_SHORT _Pragma("unroll 4")
#endif
#define rd_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// A fence for the whole device. `mem_fence` holds only within a block, but OpenCL C 1.2 has no
// other.
#if defined(__NV_CL_C_VERSION)
#define rd_fence() __asm__ __volatile__("membar.gl;" ::: "memory")
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
#define rd_fence() atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#else
#define rd_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define RD_CAS_u32 atomic_cmpxchg
#define RD_CAS_u64 atom_cmpxchg

#else

typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef decltype(sizeof 0) size_t;
#ifndef INFINITY
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#endif
#define RD_SCALAR static __device__ inline
#define RD_MATH_f32(name) name##f
#define RD_POPC(x) __popcll(x)
#define RD_CLZ(x) __clzll((long long)(x))
#define RD_MUL_HI(x, y) __umul64hi(x, y)
// Without the second bound, ptxas spills registers to fit more blocks.
#define RD_KERNEL extern "C" __global__ __launch_bounds__(RD_BLOCK_SIZE, 1) void
#define RD_GLOBAL
#define RD_LOCAL
#define RD_SHARED __shared__
#define RD_CONSTANT static __device__ const
#define RD_LANE ((int)threadIdx.x)
#define RD_BLOCK ((rd_i64)blockIdx.x)
#define RD_BLOCKS ((rd_i64)gridDim.x)
#define RD_LAUNCHED ((int)blockDim.x)
#define RD_RESTRICT __restrict__
// Unrolling a loop that strides would cost a 64-bit division to count its trips.
#define RD_ROLLED _Pragma("unroll 1")
#define RD_POOL_PARAMETER
extern __shared__ uint64_t pool[];
#define RD_UNROLL _Pragma("unroll")
#define RD_UNROLL_SHORT _Pragma("unroll 4")
#define rd_barrier() __syncthreads()
#define rd_fence() __threadfence()
#define RD_CAS_u32 atomicCAS
#define RD_CAS_u64 atomicCAS

// One instruction converts half precision either way, with the same rounding as scalar.h has.
#if defined(__HIPCC_RTC__)
#define RD_CONVERTS_HALVES
RD_SCALAR float rd_widen_half(uint16_t x) { return (float)__builtin_bit_cast(_Float16, x); }
RD_SCALAR uint16_t rd_narrow_to_half(float x) { return __builtin_bit_cast(uint16_t, (_Float16)x); }
#elif defined(__CUDACC_RTC__)
#define RD_CONVERTS_HALVES
RD_SCALAR float rd_widen_half(uint16_t x) { float y; asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x)); return y; }
RD_SCALAR uint16_t rd_narrow_to_half(float x) { uint16_t y; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y) : "f"(x)); return y; }
#endif

#endif

#define RD_CTZ(x) RD_POPC(((x) & (0 - (x))) - 1)
#ifndef INT64_MIN
#define INT64_MIN (-9223372036854775807 - 1)
#endif

#include "runtime/gpu/status.h"

typedef RD_GLOBAL rd_u8* rd_memory;
#define RD_AT(type, memory) ((RD_GLOBAL type*)(memory))
// A memory that the kernel does not write, so that its loads can go ahead of any store.
typedef RD_GLOBAL rd_u8* RD_RESTRICT rd_input;
#define RD_LOCAL_AT(type, memory) ((RD_LOCAL type*)(memory))
#define RD_ALIGNED __attribute__((aligned(16)))

// Every kernel starts with these parameters, which `rd_launch` supplies. `slots` is the size of a
// thread's share of the heap, and `launch` is the number of this launch.
#define RD_KERNEL_PARAMETERS RD_GLOBAL rd_status* status, rd_memory heap, rd_i64 slots, rd_u32 launch
#define RD_HEAP heap
#define RD_SLOTS slots
#define RD_LAUNCH launch
#define RD_POOL pool

// Most indices fit in 32 bits, where division is several times faster.
RD_SCALAR rd_i64 rd_divide_index(rd_i64 index, rd_i64 size) {
  return (index | size) >> 32 == 0 ? (rd_i64)((rd_u32)index / (rd_u32)size) : index / size;
}

// Records that a check failed, unless one already has. If this gives true, the thread may store the
// values for the message.
RD_SCALAR bool rd_claim_failure(RD_GLOBAL rd_status* status, rd_u32 check) {
  return RD_CAS_u32(&status->failure, 0u, check) == 0;
}

#define rd_nothing_failed(status) ((status)->failure == 0)
// The opposite, read anew each time.
#define rd_has_failed(status) (((volatile RD_GLOBAL rd_status*)(status))->failure != 0)
#define rd_report_value(status, position, value) ((status)->values[position] = (value))

// Reports that a thread needs more slots of heap than it has.
RD_SCALAR void rd_ask_for_slots(RD_GLOBAL rd_status* status, rd_i64 needed) {
  if (rd_claim_failure(status, RD_OUT_OF_HEAP)) rd_report_value(status, 0, needed);
}

#ifdef RD_LOCKS
RD_SCALAR bool rd_try_lock(RD_GLOBAL rd_status* status, rd_i64 place) {
  const bool taken = RD_CAS_u32(&status->locks[place & (RD_DEVICE_LOCKS - 1)], 0u, 1u) == 0;
  rd_fence();
  return taken;
}

RD_SCALAR void rd_release_lock(RD_GLOBAL rd_status* status, rd_i64 place) {
  rd_fence();
  RD_CAS_u32(&status->locks[place & (RD_DEVICE_LOCKS - 1)], 1u, 0u);
}

// Gives !had_lock, in a way that the compiler cannot see through. If it saw that a thread which had
// the lock never tries again, it could move the update and the unlocking to after the loop. Where a
// warp's threads run in step, the holder would then wait there for the others, which wait for the
// lock.
RD_SCALAR bool rd_tries_again(volatile RD_GLOBAL rd_status* status, bool had_lock) {
  return (rd_u32)had_lock == status->zero;
}
#endif

#define RD_SAME(x) (x)

// Defines compare-and-swap for a type. It stores `next` if the place still holds `*old`, and
// otherwise sets `*old` to what the place holds.
#define RD_EXCHANGE(T, U, to_bits, from_bits, space, SPACE) \
  RD_SCALAR bool rd_exchange_##T##_##space(SPACE rd_##T* place, rd_##T* old, rd_##T next) { \
    const rd_##U expected = (rd_##U)to_bits(*old); \
    const rd_##U found = RD_CAS_##U((SPACE rd_##U*)place, expected, (rd_##U)to_bits(next)); \
    *old = (rd_##T)from_bits(found); \
    return found == expected; \
  } \
  /* An atomic read. */ \
  RD_SCALAR rd_##T rd_peek_##T##_##space(SPACE rd_##T* place) { \
    return (rd_##T)from_bits(RD_CAS_##U((SPACE rd_##U*)place, (rd_##U)0, (rd_##U)0)); \
  }

// The same for a type of 8 or 16 bits, on the word that holds it. The other bytes of that word may
// change meanwhile.
#define RD_NARROW_EXCHANGE(T, U, space, SPACE) \
  RD_SCALAR bool rd_exchange_##T##_##space(SPACE rd_##T* place, rd_##T* old, rd_##T next) { \
    const rd_u32 skipped = (rd_u32)(size_t)place % 4, shift = 8 * skipped; \
    SPACE rd_u32* const word = (SPACE rd_u32*)((SPACE rd_u8*)place - skipped); \
    const rd_u32 own = (rd_u32)(rd_##U)*old << shift, changes = own ^ (rd_u32)(rd_##U)next << shift; \
    for (rd_u32 expected = own, found;; expected = found) { \
      if ((found = RD_CAS_u32(word, expected, expected ^ changes)) == expected) return true; \
      if ((rd_##U)(found >> shift) != (rd_##U)*old) return *old = (rd_##T)(found >> shift), false; \
    } \
  }

// These two define an atomic update that gives the old value, such as rd_atomic_add_i32_global: the
// first as a loop of compare-and-swap, and the second as one built-in function.
#define RD_BY_EXCHANGE(name, T, space, SPACE) \
  RD_SCALAR rd_##T rd_atomic##name##_##T##_##space(SPACE rd_##T* place, rd_##T value) { \
    rd_##T old = rd_peek_##T##_##space(place); \
    while (!rd_exchange_##T##_##space(place, &old, rd##name##_##T(old, value))) {} \
    return old; \
  }

#define RD_BY_HARDWARE(name, function, T, As, space, SPACE) \
  RD_SCALAR rd_##T rd_atomic##name##_##T##_##space(SPACE rd_##T* place, rd_##T value) { \
    return (rd_##T)function((SPACE rd_##As*)place, (rd_##As)value); \
  }

#ifdef __OPENCL_VERSION__
#define RD_ATOMIC_u32(name, cuda, T, As, space, SPACE) RD_BY_HARDWARE(name, atomic##name, T, As, space, SPACE)
#define RD_ATOMIC_u64(name, cuda, T, As, space, SPACE) RD_BY_EXCHANGE(name, T, space, SPACE)
#else
#define RD_ATOMIC_u32 RD_BY_HARDWARE
#define RD_ATOMIC_u64 RD_BY_HARDWARE
#endif

// OpenCL has no atomic addition of floats, and CUDA has it for f64 only from sm_60.
#if defined(__OPENCL_VERSION__) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600)
#define RD_ATOMIC_FLOAT(T, space, SPACE) RD_BY_EXCHANGE(_add, T, space, SPACE)
#else
#define RD_ATOMIC_FLOAT(T, space, SPACE) RD_BY_HARDWARE(_add, atomicAdd, T, T, space, SPACE)
#endif

#define RD_INTEGER_ATOMICS(T, U, space, SPACE) \
  RD_EXCHANGE(T, U, RD_SAME, RD_SAME, space, SPACE) \
  RD_ATOMIC_##U(_add, atomicAdd, T, U, space, SPACE) \
  RD_ATOMIC_##U(_min, atomicMin, T, T, space, SPACE) \
  RD_ATOMIC_##U(_max, atomicMax, T, T, space, SPACE) \
  RD_ATOMIC_##U(_and, atomicAnd, T, U, space, SPACE) \
  RD_ATOMIC_##U(_or, atomicOr, T, U, space, SPACE) \
  RD_ATOMIC_##U(_xor, atomicXor, T, U, space, SPACE)

#define RD_FLOAT_ATOMICS(T, U, space, SPACE) \
  RD_EXCHANGE(T, U, rd_to_bits_##T, rd_from_bits_##T, space, SPACE) \
  RD_ATOMIC_FLOAT(T, space, SPACE)

#define RD_IN_BOTH_SPACES(ATOMICS, T, U) ATOMICS(T, U, global, RD_GLOBAL) ATOMICS(T, U, local, RD_LOCAL)

RD_IN_BOTH_SPACES(RD_INTEGER_ATOMICS, i32, u32)
RD_IN_BOTH_SPACES(RD_INTEGER_ATOMICS, u32, u32)
RD_IN_BOTH_SPACES(RD_FLOAT_ATOMICS, f32, u32)
#ifdef RD_NARROW_ATOMICS
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, i8, u8)
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, u8, u8)
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, i16, u16)
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, u16, u16)
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, f16, u16)
RD_IN_BOTH_SPACES(RD_NARROW_EXCHANGE, bool, u8)
#endif
#ifdef RD_WIDE_ATOMICS
RD_IN_BOTH_SPACES(RD_INTEGER_ATOMICS, i64, u64)
RD_IN_BOTH_SPACES(RD_INTEGER_ATOMICS, u64, u64)
#ifndef RD_NO_F64
RD_IN_BOTH_SPACES(RD_FLOAT_ATOMICS, f64, u64)
#endif
#endif

// This kernel never runs. Its name tells the host the block size of a binary.
#define RD_JOINED(first, second) first##second
#define RD_MARK_FOR(threads) RD_JOINED(rd_block_size_, threads)
#define RD_BLOCK_SIZE_MARK RD_MARK_FOR(RD_BLOCK_SIZE)
RD_KERNEL RD_BLOCK_SIZE_MARK(RD_KERNEL_PARAMETERS) {}
// clang-format on
