// The library's own tests judge its results. These check that each C++ function reaches the right
// one, with its arguments in the right places.

#include "raido/standard/fft.hpp"
#include "raido/standard/linalg.hpp"
#include "raido/standard/random.hpp"
#include "raido/standard/segmented.hpp"
#include "raido/standard/sort.hpp"
#include "raido/standard/sparse.hpp"
#include "raido/standard/stats.hpp"
#include "support.h"

namespace fft = raido::fft;
namespace linalg = raido::linalg;
namespace rng = raido::random;
namespace segmented = raido::segmented;
namespace sort = raido::sort;
namespace sparse = raido::sparse;
namespace stats = raido::stats;

ON_EACH_DEVICE(Standard);

namespace {

using Doubles = std::vector<double>;
using Longs = std::vector<std::int64_t>;
using Complex = fft::Complex<double>;

template <class Value>
Vec<double> as_doubles(const Value& value) {
  if constexpr (raido::detail::is_tensor<Value>) {
    return raido::map([](auto x) { return raido::cast<double>(x); }, raido::flatten(value));
  } else {
    return raido::fill(1, raido::cast<double>(value));
  }
}

/// Traced scalars and arrays of any numbers, end to end.
template <class... Values>
Vec<double> joined(const Values&... values) {
  Vec<double> all = raido::fill(0, 0.0);
  ((all = raido::concatenate(all, as_doubles(values))), ...);
  return all;
}

template <class Function>
void expect_gives(const Function& function, const Doubles& expected,
                  const Device& device = Device(Backend::Interpreter)) {
  auto compiled = raido::compile(device, [&](Exp<int> /*unused*/) { return function(); });
  EXPECT_THAT(compiled(0).to_vector(), testing::Pointwise(testing::DoubleNear(1e-9), expected));
}

Vec<double> vector(const Doubles& numbers) {
  return raido::constant(numbers);
}

Mat<double> matrix(int rows, const Doubles& numbers) {
  return raido::reshape(raido::shape(rows, std::ssize(numbers) / rows), vector(numbers));
}

template <int Rank>
auto real_parts(const raido::Tensor<Complex, Rank>& array) {
  return raido::map([](auto z) { return z.re; }, array);
}

}  // namespace

TEST_P(Standard, SortsByATracedComparison) {
  auto sorted = raido::compile(device(), [](Vec<Point> points, Exp<float> centre) {
    const auto is_nearer = [&](auto a, auto b) { return abs(a.x - centre) <= abs(b.x - centre); };
    const auto xs = raido::map([](auto point) { return point.x; }, points);
    return std::tuple(sort::by(is_nearer, points), sort::sort(xs));
  });
  std::vector<Point> points;
  for (const int number : random_ints(many(), 0, 99)) {
    points.push_back({static_cast<float>(number), static_cast<float>(points.size())});
  }
  const auto [nearest, xs] = sorted(points, 50);
  std::ranges::stable_sort(points, {}, [](Point point) { return std::abs(point.x - 50); });
  EXPECT_TRUE(holds(nearest, points));
  EXPECT_TRUE(std::ranges::is_sorted(xs.to_vector()));
}

TEST_P(Standard, NestsAndDifferentiates) {
  const auto function = [] {
    const auto solve = [](Vec<double> b) { return linalg::solve(matrix(2, {0, 1, 2, 0}), b); };
    const auto middle = [](Vec<double> xs) { return stats::median(xs); };
    return joined(raido::map_rows(solve, matrix(2, {3, 8, 1, 2})),
                  raido::grad(middle, vector({5, 1, 3})));
  };
  expect_gives(function, {4, 3, 1, 1, 0, 0, 1}, device());
}

TEST_P(Standard, AnErrorNamesTheCallersLine) {
  auto invert = raido::compile(device(), [](Mat<double> a) { return linalg::inverse(a); });
  const raido::Error error = error_of([&] { invert(Array<double, 2>({2, 2}, {1, 2, 2, 4})); });
  EXPECT_THAT(error.what(), HasSubstr("singular"));
  EXPECT_EQ(error.line(), __LINE__ - 3);
  EXPECT_THAT(error_of([&] { invert(Array<double, 2>({1, 2}, {1, 2})); }).what(),
              HasSubstr("`inverse`"));
}

TEST(StandardFunctions, Sort) {
  const auto xs = [] { return vector({3, 1, 3, 2}); };
  const auto negated = [](auto x) { return -x; };
  expect_gives(
      [&] {
        const Vec<double> up = sort::sort(xs());
        return joined(up, sort::argsort(xs()), sort::select(1, xs()), sort::top_k(1, xs()),
                      sort::top_k_indices(2, xs()), sort::merge(up, vector({0})),
                      sort::lower_bound(up, 3), sort::upper_bound(up, 3), sort::unique(xs()),
                      sort::by_key(negated, xs()));
      },
      {1, 2, 3, 3, 1, 3, 0, 2, 2, 3, 0, 2, 0, 1, 2, 3, 3, 2, 4, 1, 2, 3, 3, 3, 2, 1});
  expect_gives(
      [&] {
        const std::greater_equal ge;
        const Vec<double> down = sort::by(ge, xs());
        return joined(down, sort::argsort(ge, xs()), sort::select(ge, 2, xs()),
                      sort::top_k(ge, 1, xs()), sort::top_k_indices(ge, 2, xs()),
                      sort::merge(ge, down, vector({9})), sort::lower_bound(ge, down, 2),
                      sort::upper_bound(ge, down, 2), sort::unique(ge, xs()),
                      sort::by_key(negated, ge, xs()));
      },
      {3, 3, 2, 1, 0, 2, 3, 1, 2, 1, 1, 3, 9, 3, 3, 2, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3});
}

TEST(StandardFunctions, RandomNumbersAreThoseOfFuthark) {
  const raido::Program program = raido::load_source(Device(Backend::Interpreter), R"(
    import "/raido/random"
    entry main (seed: i64) =
      let (a, b) = random.split (random.fold_in (random.key seed) 4)
      let (c, _, _, _) = random.philox (random.keys b 2)[1] (1, 2, 3, 4)
      in random.f64.(uniform a 2 ++ normal a 2 ++ exponential a 2
                     ++ [uniform_at b 7, normal_at b 7, exponential_at b 7])
         ++ map f64.i32 (random.i32.uniform a (5, 99) 2 ++ [random.i32.uniform_at a (5, 99) 7])
         ++ map f64.i64 (random.permutation a 5) ++ random.shuffle b [1, 2, 3] ++ [f64.u32 c])");
  expect_gives(
      [] {
        const auto [a, b] = rng::split(rng::fold_in(rng::key(1), 4));
        const auto words = rng::philox(rng::keys(b, 2)[1], {1, 2, 3, 4});
        return joined(rng::uniform<double>(a, 2), rng::normal<double>(a, 2),
                      rng::exponential<double>(a, 2), rng::uniform_at<double>(b, 7),
                      rng::normal_at<double>(b, 7), rng::exponential_at<double>(b, 7),
                      rng::uniform<int>(a, 5, 99, 2), rng::uniform_at<int>(a, 5, 99, 7),
                      rng::permutation(a, 5), rng::shuffle(b, vector({1, 2, 3})), get<0>(words));
      },
      program.entry<Array<double>(std::int64_t)>("main")(1).to_vector());
}

TEST(StandardFunctions, Segmented) {
  expect_gives(
      [] {
        const segmented::Lengths lengths = raido::constant(Longs{2, 0, 1});
        const Vec<double> xs = vector({1, 2, 4});
        const auto [keys, counts, grouped] = segmented::group(lengths, xs);
        const auto by = segmented::group_by(std::greater_equal{}, lengths, xs);
        const auto count = [](Index n) { return n; };
        return joined(
            segmented::starts(lengths), segmented::iota(lengths), segmented::replicate(lengths, xs),
            segmented::reduce(std::plus{}, 0, lengths, xs),
            segmented::scan(std::plus{}, 0, lengths, xs),
            segmented::expand(count, std::minus{}, lengths), keys, counts, grouped, get<2>(by));
      },
      {0, 2, 2, 0, 1, 0, 1, 1, 4, 3, 0, 4, 1, 3, 4, 2, 1, 1, 0, 1, 2, 1, 1, 1, 2, 4, 1, 1, 4, 2});
}

TEST(StandardFunctions, Statistics) {
  expect_gives(
      [] {
        const Vec<double> xs = vector({2, 4, 6});
        const Vec<double> ys = vector({3, 2, 1});
        return joined(stats::mean(xs), stats::variance(xs), stats::standard_deviation(xs),
                      stats::covariance(xs, ys), stats::correlation(xs, ys),
                      stats::covariance_matrix(matrix(1, {2, 4, 6})),
                      stats::quantiles(vector({0.25}), xs), stats::quantile(1, xs),
                      stats::median(ys));
      },
      {4, 4, 2, -2, -1, 4, 3, 6, 2});
}

TEST(StandardFunctions, LinearAlgebra) {
  expect_gives(
      [] {
        const Mat<double> a = matrix(2, {4, 2, 2, 10});
        const Vec<double> b = vector({8, 22});
        const auto apply = [&](Vec<double> x) { return linalg::matvec(a, x); };
        const auto [q, r] = linalg::qr(a);
        return joined(linalg::solve(a, b), linalg::lu_solve(linalg::lu(a), b),
                      linalg::cholesky_solve(linalg::cholesky(a), b), linalg::least_squares(a, b),
                      get<0>(linalg::conjugate_gradients(apply, 1e-12, 9, b)),
                      linalg::solve_lower(a, b), linalg::solve_upper(a, b), linalg::matmul(q, r),
                      linalg::solve_matrix(a, a), linalg::determinant(a),
                      exp(get<1>(linalg::log_determinant(a))));
      },
      {1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 2, 1.8, 0.9, 2.2, 4, 2, 2, 10, 1, 0, 0, 1, 36, 36});
  expect_gives(
      [] {
        const Vec<double> xs = vector({3, 4});
        return joined(linalg::identity<double>(1), linalg::dot(xs, xs), linalg::norm(xs),
                      linalg::outer(xs, vector({2})), linalg::eigenvalues(matrix(2, {2, 1, 1, 2})),
                      get<1>(linalg::eigen(matrix(1, {7}))));
      },
      {1, 25, 5, 6, 8, 1, 3, 1});
}

TEST(StandardFunctions, Sparse) {
  expect_gives(
      [] {
        const auto a = sparse::from_dense(matrix(2, {0, 2, 0, 3, 0, 1}));
        const auto& [starts, columns, values, width] = a;
        const auto again = sparse::from_rows(2, width, starts, columns, values);
        return joined(sparse::to_dense(sparse::from_triples(2, 3, sparse::to_triples(again))),
                      sparse::matvec(a, vector({1, 10, 100})),
                      sparse::matmul(a, matrix(3, {1, 2, 3})),
                      sparse::to_dense(sparse::product(a, sparse::transpose(a))));
      },
      {0, 2, 0, 3, 0, 1, 20, 103, 4, 6, 4, 0, 0, 10});
}

TEST(StandardFunctions, SparseProductsCheckTheirShapes) {
  const auto mismatched = [] {
    const auto a = sparse::from_dense(matrix(2, {0, 2, 0, 3, 0, 1}));
    return joined(sparse::to_dense(sparse::product(a, a)));
  };
  EXPECT_THAT([&] { expect_gives(mismatched, {}); },
              testing::ThrowsMessage<raido::Error>(testing::HasSubstr("width == rows_of_other")));
}

TEST(StandardFunctions, Fourier) {
  expect_gives(
      [] {
        const Mat<double> plane = matrix(2, {1, 2, 3, 5});
        const auto cube = raido::reshape(raido::shape(1, 2, 2), plane);
        const auto zs = raido::map([](auto x) { return Exp<Complex>{x, 0}; }, plane);
        const auto deep = raido::reshape(raido::shape(2, 1, 2), zs);
        return joined(real_parts(fft::fft(zs[0])), real_parts(fft::ifft(zs[0])),
                      real_parts(fft::ifft_rows(fft::fft2(zs))),
                      real_parts(fft::ifft2(fft::fft_rows(zs))),
                      real_parts(fft::ifft3(fft::fft3(deep))), fft::irfft(2, fft::rfft(plane[1])),
                      fft::irfft_rows(2, fft::rfft2(plane)), fft::irfft2(2, fft::rfft_rows(plane)),
                      fft::irfft3(2, fft::rfft3(cube)));
      },
      {3, -1, 1.5, -0.5, 4, 7,  -2, -3, 2,   3.5, -1,   -1.5, 1, 2, 3,
       5, 3,  5,   4,    7, -2, -3, 2,  3.5, -1,  -1.5, 1,    2, 3, 5});
  expect_gives(
      [] {
        const Exp<Complex> z{3, 4};
        const Exp<Complex> back = fft::polar(fft::magnitude(z), fft::angle(z));
        const Exp<Complex> mixed =
            (z * fft::conjugate(z) + z) / fft::scale(2, z) - fft::exp(z - fft::scale(1, z));
        return joined(back.re, back.im, mixed.re, mixed.im);
      },
      {3, 4, 1, -2});
}
