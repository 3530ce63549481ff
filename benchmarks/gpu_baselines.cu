// What the GPU's own libraries take for the work of the benchmarks, timed as gpu.sh describes. Prints
// a name and the fastest run's microseconds on each line.
//
//     gpu_baselines SIDE RUNS

#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <limits>
#include <vector>

namespace {

constexpr int bins = 1024;

void check(int status) {
  if (status != 0) {
    std::fprintf(stderr, "A CUDA call failed with status %d.\n", status);
    std::exit(1);
  }
}

template <class T>
T* allocate(std::size_t size) {
  void* device = nullptr;
  check(cudaMalloc(&device, size * sizeof(T)));
  return static_cast<T*>(device);
}

template <class T>
const T* random_array(std::size_t size, int least, int most) {
  std::vector<T> values(size);
  std::generate(values.begin(), values.end(),
                [&] { return T(least + std::rand() % (most - least + 1)); });
  T* device = allocate<T>(size);
  check(cudaMemcpy(device, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class Work>
void report(const char* name, int runs, Work work) {
  using Clock = std::chrono::steady_clock;
  double fastest = std::numeric_limits<double>::infinity();
  for (int run = 0; run <= runs; ++run) {
    const Clock::time_point start = Clock::now();
    check(work());
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> taken = Clock::now() - start;
    if (run > 0) {
      fastest = std::min(fastest, taken.count());
    }
  }
  std::printf("%s %.0f\n", name, fastest);
}

/// Given no scratch memory, a function of CUB's only says how much it needs.
template <class Work>
void report_cub(const char* name, int runs, Work work) {
  std::size_t bytes = 0;
  check(work(nullptr, bytes));
  void* scratch = allocate<char>(bytes + 1);
  report(name, runs, [&] { return work(scratch, bytes); });
}

/// A copy reads and writes, so these move as many bytes as the programs do.
void report_copies(std::size_t count, int runs) {
  const int* from = random_array<int>(2 * count, 0, 1000);
  int* to = allocate<int>(2 * count);
  const auto copy = [&](std::size_t moved) {
    return cudaMemcpyAsync(to, from, moved / 2, cudaMemcpyDeviceToDevice);
  };
  report("saxpy", runs, [&] { return copy(12 * count); });
  report("dot", runs, [&] { return copy(16 * count); });
  report("row_sums", runs, [&] { return copy(8 * count); });
}

struct IsPositive {
  __host__ __device__ bool operator()(int x) const { return x > 0; }
};

void report_primitives(int count, int runs) {
  const int* numbers = random_array<int>(count, -1000, 999);
  const int* keys = random_array<int>(count, 0, bins - 1);
  int* results = allocate<int>(std::max(count, bins));
  int* kept = allocate<int>(1);
  report_cub("prefix_sum", runs, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, results, count);
  });
  // The program's caller learns the size of the result, so this one does too.
  report_cub("filter", runs, [&](void* scratch, std::size_t& bytes) {
    check(cub::DeviceSelect::If(scratch, bytes, numbers, results, kept, count, IsPositive()));
    int size = 0;
    return cudaMemcpy(&size, kept, sizeof size, cudaMemcpyDeviceToHost);
  });
  report_cub("histogram", runs, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, results, bins + 1, 0, bins,
                                               count);
  });
}

void report_sort(int count, int runs) {
  const unsigned* keys = random_array<unsigned>(count, 1, RAND_MAX);
  unsigned* sorted = allocate<unsigned>(count);
  report_cub("gpu/sort", runs, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count);
  });
}

void report_product(int side, int runs) {
  const std::size_t size = static_cast<std::size_t>(side) * side;
  const float* left = random_array<float>(size, 0, 9);
  const float* right = random_array<float>(size, 0, 9);
  float* product = allocate<float>(size);
  cublasHandle_t blas;
  check(cublasCreate(&blas));
  // This keeps to full single precision, as the program does.
  check(cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH));
  const float one = 1;
  const float zero = 0;
  report("matmul", runs, [&] {
    return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, left, side, right,
                       side, &zero, product, side);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const int side = argc == 3 ? std::atoi(argv[1]) : 0;
  const int runs = argc == 3 ? std::atoi(argv[2]) : 0;
  // CUB counts the 16 * side * side elements in an `int`.
  if (side < 1 || side > 8192 || runs < 1) {
    std::fputs("Usage: gpu_baselines SIDE RUNS, with a side from 1 to 8192.\n", stderr);
    return 2;
  }
  report_copies(16 * side * side, runs);
  report_primitives(16 * side * side, runs);
  report_sort(16 * side * side, runs);
  report_product(side, runs);
}
