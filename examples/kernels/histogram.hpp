// Counts each value of a byte. A block counts its part in a shared array, where atomic updates are
// cheap, and then adds that to the result.
#pragma once

#include <raido/raido.hpp>

class Histogram {
 public:
  explicit Histogram(const raido::Device& device)
      : device_(device), kernel_(raido::kernel(device, count)) {}

  raido::Array<int> operator()(const raido::Array<std::uint8_t>& bytes) const {
    raido::Buffer<int> counts(device_, {bins});
    kernel_((bytes.size() + part - 1) / part, bins, bytes, counts);
    return counts.array();
  }

 private:
  static constexpr int bins = 256;  ///< A block has a thread for each.
  static constexpr int part = 64 * bins;

  static void count(raido::Thread thread, raido::Vec<std::uint8_t> bytes,
                    raido::Mutable<int> counts) {
    const raido::Index own = thread.index.x;
    const raido::Index begin = thread.block.x * part;
    const auto block_counts = thread.shared<int>(bins);
    block_counts[own] = 0;
    thread.barrier();
    raido::for_range(begin + own, raido::min(begin + part, bytes.size()), bins,
                     [&](raido::Index i) { block_counts[bytes[i]].atomic_add(1); });
    thread.barrier();
    counts[own].atomic_add(block_counts[own]);
  }

  raido::Device device_;
  raido::Kernel<raido::Array<std::uint8_t>, raido::Buffer<int>> kernel_;
};
