// Times four benchmarks as traced C++ and as their `.fut` files, in turns, on the same arrays.
//
// Usage: forms BENCHMARKS_FOLDER [BACKEND]

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

#include "raido/raido.hpp"

using raido::Array;
using raido::Exp;
using raido::Index;
using raido::Mat;
using raido::Vec;

struct Vector {
  float x, y, z;
};
RAIDO_STRUCT(Vector, x, y, z);

namespace {

Exp<double> dot(Vec<double> xs, Vec<double> ys) {
  return raido::fold(std::plus{}, 0.0, raido::zip_with(std::multiplies{}, xs, ys));
}

Exp<float> normal_cdf(Exp<float> d) {
  const auto k = 1 / (1 + 0.2316419 * abs(d));
  const auto polynomial =
      k *
      (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const auto upper = 0.39894228 * exp(-0.5 * d * d) * polynomial;
  return raido::select(d > 0, 1 - upper, upper);
}

Exp<float> call_price(Exp<float> spot, Exp<float> strike, Exp<float> years) {
  constexpr float rate = 0.02F;
  constexpr float volatility = 0.3F;
  const auto spread = volatility * sqrt(years);
  const auto d1 = (log(spot / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
  return spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d1 - spread);
}

Vec<float> black_scholes(Vec<float> spots, Vec<float> strikes, Vec<float> times) {
  return raido::zip_with(
      [](auto spot, auto strike, auto time) {
        return call_price(20 + 20 * spot, 20 + 20 * strike, 0.25 + 4 * time);
      },
      spots, strikes, times);
}

Exp<float> squared_length(Exp<Vector> v) {
  return v.x * v.x + v.y * v.y + v.z * v.z;
}

Vec<float> nbody(Vec<float> xs, Vec<float> ys, Vec<float> zs, Vec<float> masses) {
  const Vec<Vector> positions =
      raido::zip_with([](auto x, auto y, auto z) { return Exp<Vector>{x, y, z}; }, xs, ys, zs);
  const auto add = [](auto a, auto b) { return Exp<Vector>{a.x + b.x, a.y + b.y, a.z + b.z}; };
  const auto acceleration = [&](Exp<Vector> on) {
    const auto pull = [&](Exp<Vector> from, Exp<float> mass) {
      const Exp<Vector> r{from.x - on.x, from.y - on.y, from.z - on.z};
      const auto inverse = 1 / sqrt(squared_length(r) + 0.01);
      const auto scale = mass * inverse * inverse * inverse;
      return Exp<Vector>{scale * r.x, scale * r.y, scale * r.z};
    };
    return sqrt(
        squared_length(raido::fold(add, Vector{}, raido::zip_with(pull, positions, masses))));
  };
  return raido::map(acceleration, positions);
}

Mat<float> heat(Exp<int> steps, Mat<float> start) {
  const Index n = start.size(0);
  const Index m = start.size(1);
  const auto diffuse = [&](const auto& at) {
    const auto [i, j] = at.centre();
    const auto inside = [&] {
      return at(0, 0) + 0.2 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
    };
    return raido::cond(
        i == 0 || i == n - 1 || j == 0 || j == m - 1, [&] { return at(0, 0); }, inside);
  };
  return raido::for_loop(steps, start, [&](auto /*step*/, Mat<float> plate) {
    return raido::stencil(diffuse, raido::Boundary::Clamp, plate);
  });
}

template <class T, int Rank = 1>
Array<T, Rank> random_array(const raido::Extents<Rank>& shape) {
  static std::mt19937 generator;
  std::vector<T> elements(Rank == 1 ? shape[0] : shape[0] * shape[Rank - 1]);
  std::ranges::generate(elements, [] { return std::uniform_real_distribution<T>()(generator); });
  return {shape, elements};
}

double difference(double first, double second) {
  return std::abs(first - second) / std::max(1.0, std::abs(second));
}

template <int Rank>
double difference(const Array<float, Rank>& first, const Array<float, Rank>& second) {
  double greatest = 0;
  for (std::size_t position = 0; position < first.size(); ++position) {
    greatest =
        std::max(greatest, difference(first.elements()[position], second.elements()[position]));
  }
  return greatest;
}

template <class Signature, class... Arguments>
void compare(const std::string& name, const raido::Function<Signature>& traced,
             const raido::Program& program, const Arguments&... arguments) {
  constexpr int rounds = 101;
  const raido::Function<Signature> forms[] = {traced, program.entry<Signature>("main")};
  const double error = difference(forms[0](arguments...), forms[1](arguments...));
  std::vector<double> times[2];
  for (int run = 0; run < 2 * rounds; ++run) {
    const auto start = std::chrono::steady_clock::now();
    forms[run % 2](arguments...);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    times[run % 2].push_back(time.count());
  }
  std::ranges::for_each(times, std::ranges::sort);
  std::printf("%-14s C++ %8.3f ms   .fut %8.3f ms   ratio %.3f   results differ by %.1e\n",
              name.c_str(), times[0][rounds / 2], times[1][rounds / 2],
              times[0][rounds / 2] / times[1][rounds / 2], error);
}

raido::Device device_named(std::string_view name) {
  for (const raido::Device& device : raido::devices()) {
    if (name == raido::backend_name(device.backend())) {
      return device;
    }
  }
  throw std::runtime_error("there is no such device");
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : "benchmarks";
  const raido::Device device = device_named(argc > 2 ? argv[2] : "multicore");
  const auto run = [&](const std::string& name, const auto& body, const auto&... arguments) {
    compare(name, raido::compile(device, body), raido::load(device, folder + "/" + name + ".fut"),
            arguments...);
  };
  const auto floats = [](std::int64_t count) { return random_array<float>({count}); };
  run("dot", dot, random_array<double>({1 << 24}), random_array<double>({1 << 24}));
  run("black_scholes", black_scholes, floats(1 << 22), floats(1 << 22), floats(1 << 22));
  run("nbody", nbody, floats(8192), floats(8192), floats(8192), floats(8192));
  run("heat", heat, 100, random_array<float, 2>({1024, 1024}));
}
