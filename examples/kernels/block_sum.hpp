// A sum. Each block adds up its part of the numbers, by halving a shared array and then with
// shuffles in its first warp, and adds that to the total.
#pragma once

#include <raido/raido.hpp>

class BlockSum {
 public:
  explicit BlockSum(const raido::Device& device)
      : device_(device), kernel_(raido::kernel(device, add_up)) {}

  int operator()(const raido::Array<int>& numbers) const {
    raido::Buffer<int> total(device_, {1});
    kernel_((numbers.size() + part - 1) / part, threads, numbers, total);
    return total.to_vector()[0];
  }

 private:
  static constexpr int threads = 256;
  static constexpr int part = 16 * threads;

  /// The warp's first thread gets the sum.
  static raido::Exp<int> warp_sum(const raido::Thread& thread, raido::Exp<int> number) {
    for (int distance = raido::Thread::warp_size / 2; distance > 0; distance /= 2) {
      number = number + thread.shuffle_down(number, distance);
    }
    return number;
  }

  static void add_up(raido::Thread thread, raido::Vec<int> numbers, raido::Mutable<int> total) {
    const raido::Index own = thread.index.x;
    const raido::Index begin = thread.block.x * part;
    raido::Var<int> sum = 0;
    raido::for_range(begin + own, raido::min(begin + part, numbers.size()), threads,
                     [&](raido::Index i) { sum += numbers[i]; });

    const auto sums = thread.shared<int>(threads);
    sums[own] = sum;
    // This is C++'s own loop, so it runs while tracing, and the kernel has its three steps in a
    // row.
    for (int half = threads / 2; half >= raido::Thread::warp_size; half /= 2) {
      thread.barrier();
      raido::when(own < half, [&] { sums[own] += sums[own + half]; });
    }
    raido::when(thread.warp == 0, [&] {
      const raido::Exp<int> all = warp_sum(thread, sums[own]);
      raido::when(own == 0, [&] { total[0].atomic_add(all); });
    });
  }

  raido::Device device_;
  raido::Kernel<raido::Array<int>, raido::Buffer<int>> kernel_;
};
