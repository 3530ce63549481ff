// What the GPU's own libraries take for the sizes of the benchmarks. Prints a name and the fastest
// run's microseconds on each line.

#include <cublas_v2.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

namespace {

constexpr int count = 1 << 24;
constexpr int side = 1024;

void check(int status) {
  if (status != 0) {
    std::fprintf(stderr, "A CUDA call failed with status %d.\n", status);
    std::exit(1);
  }
}

template <class T>
T* random_array(std::size_t size, int modulus, int offset) {
  std::vector<T> values(size);
  std::generate(values.begin(), values.end(), [&] { return T(std::rand() % modulus - offset); });
  T* device = nullptr;
  check(cudaMalloc(&device, size * sizeof(T)));
  check(cudaMemcpy(device, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class Work>
void time(const char* name, Work work) {
  cudaEvent_t start;
  cudaEvent_t end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  float fastest = 1e9;
  for (int run = 0; run < 20; ++run) {
    float milliseconds = 0;
    check(cudaEventRecord(start));
    check(work());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    fastest = std::min(fastest, milliseconds);
  }
  std::printf("%s %.0f\n", name, 1000 * fastest);
}

struct IsPositive {
  __device__ bool operator()(int x) const { return x > 0; }
};

}  // namespace

int main() {
  const int* keys = random_array<int>(count, 1024, 0);
  const int* numbers = random_array<int>(count, 2000, 1000);
  const float* matrix = random_array<float>(side * side, 10, 0);
  int* from = random_array<int>(2 * std::size_t{count}, 2, 0);
  int* to = random_array<int>(2 * std::size_t{count}, 2, 0);
  std::size_t room = 2 * std::size_t{count} * sizeof(int);

  // A copy reads and writes, so these move as many bytes as the programs do.
  const auto copy = [&](std::size_t moved) { return cudaMemcpyAsync(to, from, moved / 2, cudaMemcpyDeviceToDevice); };
  time("saxpy", [&] { return copy(12 * std::size_t{count}); });
  time("dot", [&] { return copy(16 * std::size_t{count}); });
  time("row_sums", [&] { return copy(8 * std::size_t{count}); });
  time("prefix_sum", [&] { return cub::DeviceScan::InclusiveSum(from, room, numbers, to, count); });
  time("filter", [&] { return cub::DeviceSelect::If(from, room, numbers, to, to + count, count, IsPositive()); });
  time("histogram", [&] { return cub::DeviceHistogram::HistogramEven(from, room, keys, to, 1025, 0, 1024, count); });

  cublasHandle_t blas;
  check(cublasCreate(&blas));
  check(cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH));
  const float one = 1;
  const float zero = 0;
  time("matmul", [&] {
    return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrix, side, matrix, side, &zero, reinterpret_cast<float*>(to), side);
  });
}
