// Times the first call in a process, and then calls on a tiny array. The first run fills the cache.
//
// Usage: overheads BENCHMARKS_FOLDER

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "raido/raido.hpp"

namespace {

template <class Work>
double microseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median of batches.
template <class Work>
double microseconds_each(const Work& work) {
  constexpr int calls = 2000;
  std::vector<double> batches(51);
  for (double& batch : batches) {
    batch = microseconds([&] {
      for (int call = 0; call < calls; ++call) {
        work();
      }
    });
  }
  std::ranges::sort(batches);
  return batches[batches.size() / 2] / calls;
}

template <class Make>
void report(const char* name, const Make& make) {
  const std::vector<double> xs = {1, 2, 3, 4};
  std::optional<decltype(make())> function;
  const double first = microseconds([&] { function.emplace(make())(xs, xs); });
  std::printf("%-24s first call %7.2f ms   then %5.2f us\n", name, first / 1000,
              microseconds_each([&] { (*function)(xs, xs); }));
}

}  // namespace

int main(int argc, char** argv) {
  using raido::Array;
  using raido::Vec;
  const std::string folder = argc > 1 ? argv[1] : "benchmarks";
  const auto device = [] { return raido::Device(raido::Backend::Multicore); };
  report("traced, scalar result", [&] {
    return raido::compile(device(), [](Vec<double> xs, Vec<double> ys) {
      return raido::fold(std::plus{}, 0.0, raido::zip_with(std::multiplies{}, xs, ys));
    });
  });
  report("traced, array result", [&] {
    return raido::compile(device(), [](Vec<double> xs, Vec<double> ys) {
      return raido::zip_with(std::plus{}, xs, ys);
    });
  });
  report("dot.fut", [&] {
    return raido::load(device(), folder + "/dot.fut")
        .entry<double(Array<double>, Array<double>)>("main");
  });
  std::printf("%-24s first call %7.2f ms\n", "best_device",
              microseconds(raido::best_device) / 1000);
}
