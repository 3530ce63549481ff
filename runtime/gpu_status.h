// What kernels tell the host, and the sizes that both sides agree on.
#pragma once

#include "scalar.h"

enum { RD_FAILURE_VALUES = 30, RD_DEVICE_LOCKS = 4096 };
#define RD_HISTOGRAM_BYTES 16384
// A tile's threads stand in rows of RD_TILE_THREADS, and each keeps a square of results.
enum { RD_TILE_THREADS = 16, RD_TILE_REGISTERS = 4, RD_TILE_STEPS = 16 };
// No allocation of this many elements can succeed, and a few of them still add up in 64 bits.
#define RD_TOO_MANY ((rd_i64)1 << 56)

typedef struct {
  rd_u32 failure;  // The number of the first check that failed, or 0.
  rd_u32 unused;
  rd_i64 slots_needed;  // By some thread that ran out of heap, or 0.
  rd_i64 values[RD_FAILURE_VALUES];
  rd_u32 locks[RD_DEVICE_LOCKS];
} rd_status;

// A product of sizes, which sticks at RD_TOO_MANY.
RD_SCALAR rd_i64 rd_elements(rd_i64 count, rd_i64 size) {
  const rd_u64 product = (rd_u64)count * (rd_u64)size;
  return rd_mul_hi_u64((rd_u64)count, (rd_u64)size) != 0 || product > RD_TOO_MANY ? RD_TOO_MANY
                                                                                  : (rd_i64)product;
}
