#include <cmath>
#include <numeric>

#include "support.h"

using testing::DoubleNear;
using testing::Pointwise;

ON_EACH_DEVICE(Control);

TEST_P(Control, ScalarsFollowCpp) {
  const auto of_ints = [](auto x, auto y) {
    return std::tuple(x / y, x % y, 100 / y, (x << 3) ^ (x >> 1), (~x & y) | 1, x <= y,
                      x > 0 && (y >= 3 || x == y));
  };
  const auto of_floats = [](auto x) {
    using std::abs, std::atan2, std::cos, std::exp, std::floor, std::fma, std::log, std::pow,
        std::sqrt, std::tanh;
    return sqrt(abs(x)) + exp(-x * x) * cos(x) - log(2 + x * x) / 3 + atan2(x, 2.0) +
           pow(1.5, tanh(x)) + fma(floor(x), x, 0.5);
  };
  const auto function = raido::compile(device(), [&](Vec<int> xs, Vec<int> ys,
                                                     Exp<raido::Half> half) {
    return std::tuple(raido::zip_with(of_ints, xs, ys),
                      raido::map([&](auto x) { return of_floats(raido::cast<double>(x) / 8); }, xs),
                      half * 2 + 0.25, popcount(raido::cast<std::uint8_t>(xs[0])));
  });
  Ints xs = random_ints(100, -40, 40);
  xs[0] = -2;
  const Ints ys = tabulated(100, 1, [](int i, int) { return 2 * (i % 9) - 7; });
  const auto [ints, floats, half, bits] = function(xs, ys, raido::Half(1.5));
  EXPECT_TRUE(holds(ints, tabulated(100, 1, [&](int i, int) { return of_ints(xs[i], ys[i]); })));
  EXPECT_THAT(floats.to_vector(), Pointwise(DoubleNear(1e-9), tabulated(100, 1, [&](int i, int) {
                                              return of_floats(xs[i] / 8.0);
                                            })));
  EXPECT_EQ(static_cast<float>(half), 3.25F);
  EXPECT_EQ(bits, 7);
}

TEST_P(Control, ScalarsBranchAndLoop) {
  const auto function = raido::compile(device(), [](Vec<int> xs) {
    const auto of_element = [&](Index i, Exp<int> x) {
      const auto collatz = raido::while_loop(
          std::tuple(x, 0), [](auto state) { return get<0>(state) != 1; },
          [](auto state) {
            const auto [value, steps] = state;
            return std::tuple(raido::select(value % 2 == 0, value / 2, 3 * value + 1), steps + 1);
          });
      return std::tuple(
          get<1>(collatz),
          raido::for_loop(x % 10, 0, [](auto k, auto total) { return total + k * k; }),
          raido::cond(i + 1 < xs.size(), [&] { return xs[i + 1]; }, [] { return -1; }));
    };
    return raido::imap(of_element, xs);
  });
  const Ints xs = random_ints(many(), 1, 999);
  EXPECT_TRUE(holds(function(xs), tabulated(many(), 1, [&](int i, int) {
                      int steps = 0;
                      int squares = 0;
                      for (int value = xs[i]; value != 1; ++steps) {
                        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
                      }
                      for (int k = 0; k < xs[i] % 10; ++k) {
                        squares += k * k;
                      }
                      return std::tuple(steps, squares, i + 1 < many() ? xs[i + 1] : -1);
                    })));
}

TEST_P(Control, ArraysBranchAndLoop) {
  const auto function = raido::compile(device(), [](Vec<int> xs, Exp<int> rounds) {
    // Both arrays start with one size; the first then shrinks, and the second follows a round late.
    const auto shrink = [](auto state) {
      const Vec<int> halves = raido::map([](auto x) { return x / 2; }, get<0>(state));
      return std::tuple(raido::filter([](auto x) { return x > 0; }, halves), get<0>(state));
    };
    return std::tuple(
        raido::for_loop(
            rounds, xs,
            [](auto k, auto ys) { return raido::map([&](auto y) { return 2 * y + k; }, ys); }),
        raido::while_loop(
            std::tuple(xs, xs), [](auto state) { return get<0>(state).size() > 4; }, shrink),
        raido::cond(rounds > 1, [&] { return raido::concatenate(xs, xs); }, [&] { return xs; }));
  });
  for (const int rounds : {0, 3}) {
    const Ints xs = random_ints(3 + 30 * rounds, 0, 99);
    Ints doubled = xs;
    for (int k = 0; k < rounds; ++k) {
      std::ranges::for_each(doubled, [&](int& y) { y = 2 * y + k; });
    }
    Ints last = xs;
    Ints before = xs;
    while (last.size() > 4) {
      before = last;
      std::ranges::for_each(last, [](int& x) { x /= 2; });
      std::erase(last, 0);
    }
    const auto [counted, shrunk, chosen] = function(xs, rounds);
    EXPECT_TRUE(holds(counted, doubled));
    EXPECT_TRUE(holds(get<0>(shrunk), last));
    EXPECT_TRUE(holds(get<1>(shrunk), before));
    EXPECT_TRUE(holds(
        chosen, tabulated(rounds > 1 ? 2 : 1, std::ssize(xs), [&](int, int i) { return xs[i]; })));
  }
}

TEST_P(Control, Differentiates) {
  const auto function = raido::compile(device(), [](Vec<double> xs, Vec<double> seeds) {
    const auto cubes = [](Vec<double> ys) {
      return raido::map([](auto y) { return y * y * y; }, ys);
    };
    const auto sums = [&](Vec<double> ys) { return raido::scan(std::plus{}, 0, cubes(ys)); };
    const auto second = [](Exp<double> x) {
      return raido::grad([](auto y) { return raido::grad([](auto z) { return sin(z); }, y); }, x);
    };
    return std::tuple(
        raido::value_and_grad([&](auto ys) { return raido::sum(cubes(ys)); }, xs),
        raido::jvp([&](auto ys) { return raido::concatenate(sums(ys), ys); }, xs, seeds),
        raido::vjp(sums, xs, seeds), second(xs[0]),
        raido::grad([](Exp<Point> p) { return p.x * p.x * p.y; }, Point{3, 5}));
  });
  const std::vector xs = {0.5, -1.0, 2.0, 3.0};
  const std::vector seeds = {1.0, 2.0, -1.0, 0.5};
  std::vector<double> gradient;
  std::vector<double> forward;
  std::vector<double> backward;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    gradient.push_back(3 * xs[i] * xs[i]);
    forward.push_back((i > 0 ? forward.back() : 0) + gradient[i] * seeds[i]);
    backward.push_back(gradient[i] * std::accumulate(seeds.begin() + i, seeds.end(), 0.0));
  }
  forward.insert(forward.end(), seeds.begin(), seeds.end());
  const auto [both, jvp, vjp, second, of_struct] = function(xs, seeds);
  EXPECT_EQ(get<0>(both), 0.125 - 1 + 8 + 27);
  EXPECT_TRUE(holds(get<1>(both), gradient));
  EXPECT_TRUE(holds(jvp, forward));
  EXPECT_TRUE(holds(vjp, backward));
  EXPECT_NEAR(second, -std::sin(0.5), 1e-12);
  EXPECT_EQ(of_struct, (Point{30, 9}));
}

TEST_P(Control, AFailureNamesItsLine) {
  int line = 0;
  const auto function = raido::compile(device(), [&](Vec<int> xs, Vec<int> ys, Exp<int> k) {
    line = __LINE__;
    const Vec<int> sums = raido::zip_with(std::plus{}, xs, ys);
    const Vec<int> picked = raido::map([&](auto y) { return sums[y]; }, ys);
    const Exp<int> quotient = raido::sum(picked) / k;
    return raido::require(k != 9, "k is 100% \"wrong\"", quotient);
  });
  const auto fails = [&](const Ints& ys, int k, int offset, const std::string& message) {
    const raido::Error error = error_of([&] { function({5, 6}, ys, k); });
    const std::string caller = __FILE__ ":" + std::to_string(__LINE__ - 1);
    EXPECT_EQ(error.kind(), raido::Error::Kind::Run);
    EXPECT_EQ(error.file(), __FILE__);
    EXPECT_EQ(error.what(), __FILE__ ":" + std::to_string(line + offset) + ": " + message +
                                "\nCalled from " + caller + ".");
  };
  fails({0}, 1, 1, "The arrays differ in shape: [2] and [1].");
  fails({0, 2}, 1, 2, "Index [2] out of bounds for array of shape [2].");
  fails({0, 1}, 0, 3, "Division by zero.");
  fails({0, 1}, 9, 4, "k is 100% \"wrong\"");
  EXPECT_EQ(function({5, 6}, {0, 1}, 2), 6);
}

TEST(Checks, GuardEachOperation) {
  using raido::Range;
  const auto failure = [](const auto& body, int k) {
    return error_of([&] {
             raido::compile<Vec<int>, Exp<int>>(Device(Backend::Interpreter), body)({1, 2, 3}, k);
           })
        .message();
  };
  using Xs = Vec<int>;
  using K = Exp<int>;
  const auto segments = [](Xs xs, K k) {
    return raido::fold_segments(std::plus{}, 0, xs, raido::fill(3, k));
  };
  EXPECT_THAT(failure(segments, 2), HasSubstr("segments have 6 elements, but the axis has 3"));
  EXPECT_THAT(failure(segments, -1), HasSubstr("size cannot be -1"));
  EXPECT_THAT(failure([](Xs, K k) { return raido::iota(k); }, -2), HasSubstr("size cannot be -2"));
  EXPECT_THAT(failure([](Xs xs, K k) { return raido::replicate(k, xs); }, -3),
              HasSubstr("size cannot be -3"));
  EXPECT_THAT(failure([](Xs xs, K k) { return raido::reshape(raido::shape(k, -1), xs); }, -3),
              HasSubstr("[3] cannot have shape [-3][-1]"));
  const auto stepped = [](Xs xs, K k) { return raido::slice(xs, Range(0, 3, k)); };
  EXPECT_THAT(failure(stepped, 0), HasSubstr("Index [0:3:0] out of bounds"));
  EXPECT_THAT(failure(stepped, -1), HasSubstr("Index [0:3:-1] out of bounds"));
  EXPECT_THAT(
      failure([](Xs xs, K k) { return raido::fold1(std::plus{}, raido::slice(xs, Range(0, k))); },
              0),
      HasSubstr("at least one element"));
  EXPECT_THAT(
      failure([](Xs xs, K) { return raido::map([](K x) { return raido::iota(x); }, xs); }, 0),
      HasSubstr("Rows differ in shape: [1] and [2]"));
  EXPECT_THAT(failure([](Xs xs, K k) { return raido::scatter(raido::iota(k), xs, xs); }, 2),
              HasSubstr("do not fit the indices: [2] and [3]"));
  const auto huge = [](Xs xs, K) {
    return raido::expand([](K) { return Index(INT64_MAX); }, [](K x, Index) { return x; }, xs);
  };
  EXPECT_THAT(failure(huge, 0), HasSubstr("add up to 2^63"));
}

TEST(Tracing, ComputesASharedValueOnce) {
  // As a tree, this expression would have 2^60 nodes.
  const auto function = raido::compile(Device(Backend::Interpreter), [](Exp<std::int64_t> x) {
    for (int level = 0; level < 60; ++level) {
      x = x + x;
    }
    return x;
  });
  EXPECT_EQ(function(3), std::int64_t{3} << 60);
}

TEST(Tracing, TellsCloseConstantsApart) {
  std::vector<raido::Function<double()>> functions;
  for (const double constant : {0.0, -0.0, 0.1, std::nextafter(0.1, 1.0)}) {
    functions.push_back(raido::compile(Device(Backend::Interpreter), [=] { return constant; }));
    EXPECT_EQ(std::bit_cast<std::uint64_t>(functions.back()()),
              std::bit_cast<std::uint64_t>(constant));
  }
}

TEST(Tracing, RefusesValuesThatEscape) {
  const auto refusal = [](const auto& body) {
    const raido::Error error = error_of([&] { raido::compile(Device(Backend::C), body); });
    EXPECT_EQ(error.kind(), raido::Error::Kind::Usage);
    return error.message();
  };
  Exp<int> escaped;
  EXPECT_THAT(refusal([&](Vec<int> xs) {
                raido::map([&](auto x) { return escaped = x; }, xs);
                return escaped + 1;
              }),
              HasSubstr("outside the function that made it"));
  EXPECT_THAT(refusal([&](Exp<int> x) { return x + escaped; }), HasSubstr("outside the function"));
  EXPECT_THAT(refusal([] { return raido::sum(Vec<int>()); }), HasSubstr("before it has a value"));
  EXPECT_THAT(refusal([](Vec<int> xs) { return xs.size(1); }), HasSubstr("has no axis 1"));
  EXPECT_THAT(
      refusal([](Vec<int> xs) { return raido::scan1(std::plus{}, xs, raido::Scan::Exclusive); }),
      HasSubstr("needs an initial value"));
  EXPECT_THAT(error_of([&] { return escaped + 1; }).message(), HasSubstr("only inside"));
}
