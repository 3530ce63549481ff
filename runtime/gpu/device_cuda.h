// What only the kernels of CUDA and HIP use: warp shuffles, wide loads and stores, and the messages
// between running blocks that let a scan take a single pass.
#include "runtime/gpu/device.h"

// The host defines the threads in a warp, which AMD calls a wavefront.
#if !defined(RD_WARP) && (defined(__GFX8__) || defined(__GFX9__))
#define RD_WARP 64
#elif !defined(RD_WARP)
#define RD_WARP 32
#endif

// All of a warp's threads must reach these. A thread's number may be that in its block.
#ifdef __HIP_DEVICE_COMPILE__
#define rd_shuffle(value, thread) __shfl(+(value), (thread) & (RD_WARP - 1))
#define rd_shuffle_up(value, distance) __shfl_up(+(value), distance)
#define rd_vote(condition) ((rd_u64)__ballot(condition))
#else
#define rd_shuffle(value, thread) __shfl_sync(0xffffffffu, +(value), thread)
#define rd_shuffle_up(value, distance) __shfl_up_sync(0xffffffffu, +(value), distance)
#define rd_vote(condition) ((rd_u64)__ballot_sync(0xffffffffu, condition))
#endif

// Consecutive elements, aligned so that they can be loaded or stored with wide instructions.
template <class T, int count>
struct alignas(sizeof(T) * count < 16 ? sizeof(T) * count : 16) rd_pack {
  T at[count];
};

template <int count, class T>
RD_SCALAR void rd_move_elements(T* to, const T* from) {
  *(rd_pack<T, count>*)to = *(const rd_pack<T, count>*)from;
}
#define rd_move_pack(to, from, count) rd_move_elements<count>(to, from)

// A scan is cut into tiles, and the blocks tell each other the tiles' totals through a *board* in
// global memory. The board is a counter of the tiles handed out, then a record for each tile. Each
// 32 bits of a record share a 64-bit word with a tag, so a reader needs no fence to know that it
// has them all. The tag holds the number of the launch, so the board need not be cleared in
// between.

// Gives the block its next tile. Each block stops when it draws a number past the tiles, and the
// last such draw wraps the counter back to 0 for the next launch.
RD_SCALAR rd_i64 rd_next_tile(rd_memory board, rd_i64 tiles) {
  RD_SHARED rd_u32 tile;
  if (RD_LANE == 0) {
    tile = atomicInc((rd_u32*)board, (rd_u32)(tiles + RD_BLOCKS - 1));
  }
  rd_barrier();
  return tile;
}

// Posts a tile's total, as 32-bit words. If `is_inclusive`, it covers all the tiles before as well.
template <int size>
RD_SCALAR void rd_post_total(rd_memory board, rd_i64 tile, rd_u32 launch, bool is_inclusive,
                             const rd_u32 (&words)[size]) {
  volatile rd_u64* const record = (volatile rd_u64*)board + 1 + tile * size;
  for (int word = 0; word < size; word++) {
    record[word] = (rd_u64)(2 * launch + is_inclusive) << 32 | words[word];
  }
}

// Waits for a tile's total, and says whether it includes all the tiles before.
template <int size>
RD_SCALAR bool rd_await_total(rd_memory board, rd_i64 tile, rd_u32 launch, rd_u32 (&words)[size]) {
  const volatile rd_u64* const record = (volatile rd_u64*)board + 1 + tile * size;
  for (;;) {
    rd_u32 all = ~0u, any = 0;
    for (int word = 0; word < size; word++) {
      const rd_u64 tagged = record[word];
      words[word] = (rd_u32)tagged;
      all &= (rd_u32)(tagged >> 32);
      any |= (rd_u32)(tagged >> 32);
    }
    if (all == any && all / 2 == launch) {
      return all % 2 == 1;
    }
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_amdgcn_s_sleep(1);
#elif __CUDA_ARCH__ >= 700
    __nanosleep(32);
#endif
  }
}
