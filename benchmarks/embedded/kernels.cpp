// Times the explicit kernels of examples/kernels on `Multicore`, on the first OpenCL device, and as
// the OpenCL C of kernels.cl on that device. They take turns, and their results must agree.
//
// Usage: kernels KERNELS_CL

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

#include "../../examples/kernels/bitonic_sort.hpp"
#include "../../examples/kernels/block_sum.hpp"
#include "../../examples/kernels/histogram.hpp"
#include "../../examples/kernels/matrix_product.hpp"
#include "../../examples/kernels/random_numbers.hpp"

namespace {

constexpr int threads = 256;

/// The kernels in OpenCL C.
class Baseline {
 public:
  explicit Baseline(const char* path) {
    std::ifstream file(path);
    program_ = cl::Program(std::string(std::istreambuf_iterator(file), {}), true);
  }

  template <class T>
  static cl::Buffer buffer(std::vector<T> elements) {
    return {CL_MEM_COPY_HOST_PTR, elements.size() * sizeof(T), elements.data()};
  }

  template <class T>
  static std::vector<T> elements(const cl::Buffer& buffer) {
    std::vector<T> all(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
    cl::enqueueReadBuffer(buffer, true, 0, all.size() * sizeof(T), all.data());
    return all;
  }

  /// It does not wait.
  template <class... Arguments>
  void launch(const char* name, const cl::NDRange& all, const cl::NDRange& block,
              const Arguments&... arguments) const {
    cl::KernelFunctor<Arguments...>(program_, name)(cl::EnqueueArgs(all, block), arguments...);
  }

 private:
  cl::Program program_;
};

/// Each form gives its result on the host.
template <class Result>
void race(const char* name, const std::array<std::function<Result()>, 3>& forms) {
  constexpr int turns = 11;
  if (forms[0]() != forms[1]() || forms[0]() != forms[2]()) {
    throw std::runtime_error(std::string(name) + ": the results differ");
  }
  std::array<std::vector<double>, 3> times;
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t form = 0; form < forms.size(); ++form) {
      const auto start = std::chrono::steady_clock::now();
      forms.at(form)();
      const std::chrono::duration<double, std::milli> taken =
          std::chrono::steady_clock::now() - start;
      times.at(form).push_back(taken.count());
    }
  }
  const auto median = [&](int form) {
    std::ranges::sort(times.at(form));
    return times.at(form)[turns / 2];
  };
  std::printf("%-16s %9.2f ms %9.2fx %9.2fx\n", name, median(0), median(1) / median(0),
              median(2) / median(0));
}

const raido::Device& processor() {
  static const raido::Device device(raido::Backend::Multicore);
  return device;
}

const raido::Device& opencl() {
  static const raido::Device device(raido::Backend::OpenCL);
  return device;
}

void race_products(const Baseline& baseline) {
  constexpr int size = 768;
  const auto numbers = random_numbers<float>(size * size, 9);
  const raido::Array<float, 2> matrix({size, size}, numbers);
  const cl::Buffer operand = Baseline::buffer(numbers);
  const cl::Buffer product = Baseline::buffer(numbers);
  const auto traced = [&](const raido::Device& device) {
    return [&, multiply = MatrixProduct(device)] { return multiply(matrix, matrix).to_vector(); };
  };
  const auto plain = [&] {
    baseline.launch("multiply", {size, size}, {16, 16}, operand, operand, product, size, size,
                    size);
    return Baseline::elements<float>(product);
  };
  race<std::vector<float>>("matrix product", {traced(processor()), traced(opencl()), plain});
}

void race_sums(const Baseline& baseline) {
  constexpr int count = 1 << 24;
  const auto numbers = random_numbers<int>(count, 99);
  const raido::Array<int> array(numbers);
  const cl::Buffer operand = Baseline::buffer(numbers);
  const auto traced = [&](const raido::Device& device) {
    return [&, sum = BlockSum(device)] { return sum(array); };
  };
  const auto plain = [&] {
    const cl::Buffer total = Baseline::buffer(std::vector<int>(1));
    baseline.launch("add_up", count / 16, threads, operand, count, total);
    return Baseline::elements<int>(total)[0];
  };
  race<int>("block sum", {traced(processor()), traced(opencl()), plain});
}

void race_histograms(const Baseline& baseline) {
  constexpr int count = 1 << 24;
  const auto bytes = random_numbers<std::uint8_t>(count, 255);
  const raido::Array<std::uint8_t> array(bytes);
  const cl::Buffer operand = Baseline::buffer(bytes);
  const auto traced = [&](const raido::Device& device) {
    return [&, histogram = Histogram(device)] { return histogram(array).to_vector(); };
  };
  const auto plain = [&] {
    const cl::Buffer counts = Baseline::buffer(std::vector<int>(threads));
    baseline.launch("count_bytes", count / 64, threads, operand, count, counts);
    return Baseline::elements<int>(counts);
  };
  race<std::vector<int>>("histogram", {traced(processor()), traced(opencl()), plain});
}

void race_sorts(const Baseline& baseline) {
  constexpr int count = 1 << 20;
  const auto unsorted = random_numbers<int>(count, 1 << 30);
  const auto traced = [&](const raido::Device& device) {
    return
        [&, sort = BitonicSort(device)] { return sort(raido::Array<int>(unsorted)).to_vector(); };
  };
  const auto plain = [&] {
    const cl::Buffer keys = Baseline::buffer(unsorted);
    baseline.launch("near_steps", count, threads, keys, 2, threads);
    for (int run = 2 * threads; run <= count; run *= 2) {
      for (int distance = run / 2; distance >= threads; distance /= 2) {
        baseline.launch("far_step", count, threads, keys, run, distance);
      }
      baseline.launch("near_steps", count, threads, keys, run, run);
    }
    return Baseline::elements<int>(keys);
  };
  race<std::vector<int>>("bitonic sort", {traced(processor()), traced(opencl()), plain});
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("Usage: kernels KERNELS_CL\n", stderr);
    return 2;
  }
  const Baseline baseline(arguments[1]);
  std::printf("Times on %s, over those of Multicore\n%-16s %12s %10s %10s\n",
              opencl().info().platform.c_str(), "", "Multicore", "traced", "OpenCL C");
  race_products(baseline);
  race_sums(baseline);
  race_histograms(baseline);
  race_sorts(baseline);
}
