// The kernels of examples/kernels, as one would write them in OpenCL C: with 32-bit indices and no
// checks. OpenCL 1.2 has no shuffles, so the sum halves its shared array to the end.

#define TILE 16
#define THREADS 256

kernel void multiply(global const float* left, global const float* right, global float* product,
                     int rows, int inner, int columns) {
  local float left_tile[TILE][TILE];
  local float right_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  float total = 0;
  for (int start = 0; start < inner; start += TILE) {
    left_tile[y][x] = row < rows && start + x < inner ? left[row * inner + start + x] : 0;
    right_tile[y][x] = start + y < inner && column < columns ? right[(start + y) * columns + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) {
      total += left_tile[y][k] * right_tile[k][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns) {
    product[row * columns + column] = total;
  }
}

kernel void add_up(global const int* numbers, int count, global int* total) {
  local int sums[THREADS];
  const int own = get_local_id(0);
  const int begin = get_group_id(0) * 16 * THREADS;
  int sum = 0;
  for (int i = begin + own; i < min(begin + 16 * THREADS, count); i += THREADS) {
    sum += numbers[i];
  }
  sums[own] = sum;
  for (int step = THREADS / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step) {
      sums[own] += sums[own + step];
    }
  }
  if (own == 0) {
    atomic_add(total, sums[0]);
  }
}

kernel void count_bytes(global const uchar* bytes, int count, global int* counts) {
  local int block_counts[THREADS];
  const int own = get_local_id(0);
  const int begin = get_group_id(0) * 64 * THREADS;
  block_counts[own] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = begin + own; i < min(begin + 64 * THREADS, count); i += THREADS) {
    atomic_add(&block_counts[bytes[i]], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[own], block_counts[own]);
}

#define ORDER(keys, own, distance, rises)                                       \
  if (((own) & (distance)) == 0) {                                              \
    const int first = keys[own];                                                \
    const int second = keys[(own) + (distance)];                                \
    keys[own] = (rises) ? min(first, second) : max(first, second);              \
    keys[(own) + (distance)] = (rises) ? max(first, second) : min(first, second); \
  }

kernel void far_step(global int* keys, int run, int distance) {
  const int own = get_global_id(0);
  ORDER(keys, own, distance, (own & run) == 0)
}

kernel void near_steps(global int* keys, int first_run, int last_run) {
  local int tile[THREADS];
  const int own = get_local_id(0);
  const int at = get_global_id(0);
  tile[own] = keys[at];
  for (int run = first_run; run <= last_run; run *= 2) {
    for (int distance = min(run, THREADS) / 2; distance > 0; distance >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      ORDER(tile, own, distance, (at & run) == 0)
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  keys[at] = tile[own];
}
