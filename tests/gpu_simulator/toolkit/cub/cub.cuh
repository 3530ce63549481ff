// As much of CUB as benchmarks/gpu_baselines.cu uses, on the processor. None of it needs scratch
// memory.
#pragma once

#include <algorithm>
#include <numeric>

namespace cub {

struct DeviceScan {
  static int InclusiveSum(void*, std::size_t&, const int* from, int* to, int count) {
    std::partial_sum(from, from + count, to);
    return 0;
  }
};

struct DeviceSelect {
  template <class Test>
  static int If(void*, std::size_t&, const int* from, int* to, int* kept, int count, Test test) {
    *kept = std::copy_if(from, from + count, to, test) - to;
    return 0;
  }
};

struct DeviceRadixSort {
  static int SortKeys(void*, std::size_t&, const unsigned* from, unsigned* to, int count) {
    std::partial_sort_copy(from, from + count, to, to + count);
    return 0;
  }
};

struct DeviceHistogram {
  static int HistogramEven(void*, std::size_t&, const int* samples, int* bins, int levels, int low,
                           int high, int count) {
    std::fill_n(bins, levels - 1, 0);
    for (int at = 0; at < count; ++at) {
      if (samples[at] >= low && samples[at] < high) {
        ++bins[(samples[at] - low) * (levels - 1) / (high - low)];
      }
    }
    return 0;
  }
};

}  // namespace cub
