// What kernels tell the host, and the sizes that both sides agree on. This file is part of both the
// host's source and the kernels'.
#pragma once

#include "runtime/core/scalar.h"

enum { RD_FAILURE_VALUES = 30, RD_DEVICE_LOCKS = 4096 };
// How many values of this many bytes a thread takes from a tile of a scan. An odd number keeps the
// threads' runs in different banks of shared memory.
#define rd_most_items(bytes, threads) \
  (24576 / ((bytes) * (threads)) >= 15 ? 15 : (24576 / ((bytes) * (threads)) - 1) / 2 * 2 + 1)
// No allocation of this many elements can succeed, and a few of them still add up in 64 bits.
#define RD_TOO_MANY ((rd_i64)1 << 56)

// A kernel's own shared arrays fit in 32 KiB, or in this much for each thread of a larger block.
#define RD_SHARED_BYTES_PER_THREAD 128
// In place of a check's number: a thread needed `values[0]` slots of heap.
#define RD_OUT_OF_HEAP 0xffffffffu

// The buffer that all kernels report to. Only the first failure is recorded, since a later one may
// be caused by the values that the first left unset.
typedef struct {
  rd_u32 failure;  // The number of the check that failed, or 0.
  rd_u32 zero;     // Always 0, which the kernels' compiler cannot know; see `rd_tries_again`.
  rd_i64 values[RD_FAILURE_VALUES];  // For the check's message.
  rd_u32 locks[RD_DEVICE_LOCKS];
} rd_status;

// Gives count * size, but at most RD_TOO_MANY, even if the product overflows.
RD_SCALAR rd_i64 rd_elements(rd_i64 count, rd_i64 size) {
  const rd_u64 product = (rd_u64)count * (rd_u64)size;
  return rd_mul_hi_u64((rd_u64)count, (rd_u64)size) != 0 || product > RD_TOO_MANY ? RD_TOO_MANY
                                                                                  : (rd_i64)product;
}

// The bytes that an array takes in a block's pool. An impossible count takes none, since a size may
// be nonsense where its array is in a branch that no block takes.
RD_SCALAR rd_i64 rd_pool_bytes(rd_i64 count, rd_i64 element_size) {
  return count < RD_TOO_MANY ? (count * element_size + 7) / 8 * 8 : 0;
}
