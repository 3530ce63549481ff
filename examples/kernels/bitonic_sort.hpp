// Batcher's bitonic sort, for a power of two of keys. Its steps compare the keys that lie some
// distance apart, in runs that rise and fall in turn. The steps of a short distance stay within a
// block, which takes them all in a shared array. Each of the others is a launch.
#pragma once

#include <bit>
#include <raido/raido.hpp>
#include <stdexcept>

class BitonicSort {
 public:
  static constexpr int threads = 256;

  explicit BitonicSort(const raido::Device& device)
      : near_steps_(raido::kernel(device, near_steps)),
        far_step_(raido::kernel(device, far_step)) {}

  raido::Array<int> operator()(raido::Array<int> unsorted) const {
    const std::int64_t count = unsorted.size();
    if (count < threads || !std::has_single_bit(static_cast<std::uint64_t>(count))) {
      throw std::invalid_argument("The keys must be a power of two, and fill a block.");
    }
    raido::Buffer<int> keys(std::move(unsorted));
    near_steps_(count / threads, threads, keys, 2, threads);
    for (std::int64_t run = std::int64_t{2} * threads; run <= count; run *= 2) {
      for (std::int64_t distance = run / 2; distance >= threads; distance /= 2) {
        far_step_(count / threads, threads, keys, run, distance);
      }
      near_steps_(count / threads, threads, keys, run, run);
    }
    return keys.array();
  }

 private:
  /// The earlier thread of each pair puts it in order.
  static void order(const raido::Mutable<int>& keys, raido::Index own, raido::Index distance,
                    raido::Exp<bool> rises) {
    raido::when((own & distance) == 0, [&] {
      const raido::Exp<int> first = keys[own];
      const raido::Exp<int> second = keys[own + distance];
      keys[own] = raido::select(rises, raido::min(first, second), raido::max(first, second));
      keys[own + distance] =
          raido::select(rises, raido::max(first, second), raido::min(first, second));
    });
  }

  static void far_step(raido::Thread thread, raido::Mutable<int> keys, raido::Index run,
                       raido::Index distance) {
    order(keys, thread.global.x, distance, (thread.global.x & run) == 0);
  }

  static void near_steps(raido::Thread thread, raido::Mutable<int> keys, raido::Index first_run,
                         raido::Index last_run) {
    const auto tile = thread.shared<int>(threads);
    tile[thread.index.x] = keys[thread.global.x];
    raido::Var<std::int64_t> run = first_run;
    raido::repeat_while([&] { return run <= last_run; },
                        [&] {
                          raido::Var<std::int64_t> distance = raido::min(*run, threads) / 2;
                          raido::repeat_while([&] { return distance > 0; },
                                              [&] {
                                                thread.barrier();
                                                order(tile, thread.index.x, distance,
                                                      (thread.global.x & run) == 0);
                                                distance >>= 1;
                                              });
                          run *= 2;
                        });
    thread.barrier();
    keys[thread.global.x] = tile[thread.index.x];
  }

  raido::Kernel<raido::Buffer<int>, std::int64_t, std::int64_t> near_steps_;
  raido::Kernel<raido::Buffer<int>, std::int64_t, std::int64_t> far_step_;
};
