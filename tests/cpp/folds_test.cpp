#include "support.h"

using raido::Scan;

ON_EACH_DEVICE(Folds);

namespace {

/// The function `x * scale + shift`. Composing two is associative but not commutative.
using Affine = std::tuple<unsigned, unsigned>;

constexpr auto then = [](const auto& first, const auto& second) {
  return std::tuple(get<0>(first) * get<0>(second),
                    get<1>(first) * get<0>(second) + get<1>(second));
};

constexpr Affine identity = {1, 0};
constexpr Affine start = {3, 7};

std::vector<Affine> random_functions(int count) {
  std::vector<Affine> functions;
  for (const int number : random_ints(count, 0, 999)) {
    functions.emplace_back(2 * number + 1, number % 17);
  }
  return functions;
}

/// Some are empty, and one is long.
Ints random_lengths(int total) {
  Ints lengths = {0, total / 2};
  total -= total / 2;
  for (const int length : random_ints(total, 0, 5)) {
    total -= lengths.emplace_back(std::min(length, total));
    if (total == 0) {
      break;
    }
  }
  lengths.insert(lengths.end(), {total, 0});
  return lengths;
}

/// The segments of `elements`, whose `lengths` repeat until they run out.
template <class T>
struct Reference {
  std::vector<T> elements;
  Ints lengths;
  int repeats = 1;

  template <class Combine>
  std::vector<T> fold(Combine combine, T initial) const {
    std::vector<T> totals;
    auto next = elements.begin();
    for (int segment = 0; segment < repeats * std::ssize(lengths); ++segment) {
      T total = initial;
      for (int count = lengths[segment % lengths.size()]; count > 0; --count) {
        total = combine(total, *next++);
      }
      totals.push_back(total);
    }
    return totals;
  }

  template <class Combine>
  std::vector<T> scan(Combine combine, T initial, Scan mode) const {
    const bool is_right = mode == Scan::InclusiveRight || mode == Scan::ExclusiveRight;
    const bool is_exclusive = mode == Scan::Exclusive || mode == Scan::ExclusiveRight;
    std::vector<T> totals(elements.size());
    for (int segment = 0, first = 0; segment < repeats * std::ssize(lengths); ++segment) {
      const int length = lengths[segment % lengths.size()];
      T total = initial;
      for (int step = 0; step < length; ++step) {
        const int at = first + (is_right ? length - 1 - step : step);
        const T next = is_right ? combine(elements[at], total) : combine(total, elements[at]);
        totals[at] = is_exclusive ? total : next;
        total = next;
      }
      first += length;
    }
    return totals;
  }
};

}  // namespace

TEST_P(Folds, CombineRowsAllAndSegments) {
  const auto function = raido::compile(device(), [](Mat<Affine> functions, Mat<int> xs,
                                                    Vec<int> lengths) {
    const auto least = [](auto x, auto y) { return min(x, y); };
    return std::tuple(
        raido::fold(then, start, functions), raido::fold(then, raido::neutral(identity), functions),
        raido::fold(std::plus{}, 10, xs),
        raido::fold_all(then, start, raido::map([](auto f) { return f; }, functions)),
        raido::fold_all(least, 5, xs), raido::fold_segments(then, start, functions, lengths),
        raido::fold1(
            then, raido::concatenate(raido::fill(raido::shape(xs.size(), 1), start), functions)));
  });
  for (const auto& [n, m] : {std::pair(0, 3), {2, 0}, {1, 1}, {2, many()}, {many() / 9, 9}}) {
    const std::vector<Affine> functions = random_functions(n * m);
    const Ints xs = random_ints(n * m, -99, 999);
    const Ints lengths = random_lengths(m);
    const auto [rows, neutral_rows, sums, all, least, segments, rows1] = function(
        raido::View<Affine, 2>({n, m}, functions), raido::View<int, 2>({n, m}, xs), lengths);
    const Reference<Affine> by_rows{functions, {m}, n};
    EXPECT_TRUE(holds(rows, by_rows.fold(then, start)));
    EXPECT_TRUE(holds(rows1, by_rows.fold(then, start)));
    EXPECT_TRUE(holds(neutral_rows, by_rows.fold(then, identity)));
    EXPECT_TRUE(holds(sums, Reference<int>{xs, {m}, n}.fold(std::plus{}, 10)));
    EXPECT_EQ(all, (Reference<Affine>{functions, {n * m}}.fold(then, start)[0]));
    EXPECT_EQ(least, (Reference<int>{xs, {n * m}}.fold([](int x, int y) { return std::min(x, y); },
                                                       5)[0]));
    EXPECT_TRUE(holds(segments, {n, std::ssize(lengths)},
                      Reference<Affine>{functions, lengths, n}.fold(then, start)));
  }
}

TEST_P(Folds, ScanInEachMode) {
  for (const Scan mode :
       {Scan::Inclusive, Scan::Exclusive, Scan::InclusiveRight, Scan::ExclusiveRight}) {
    const auto function = raido::compile(device(), [&](Mat<Affine> functions, Vec<int> lengths) {
      return std::tuple(raido::scan(then, start, functions, mode),
                        raido::scan_all(std::plus{}, 10, get<0>(raido::unzip(functions)), mode),
                        raido::scan_segments(then, start, functions, lengths, mode));
    });
    for (const auto& shape : {std::pair(0, 3), {2, 0}, {1, 1}, {2, many()}, {many() / 9, 9}}) {
      const int n = shape.first;
      const int m = shape.second;
      SCOPED_TRACE(testing::Message()
                   << "mode " << static_cast<int>(mode) << ", " << n << " x " << m);
      const std::vector<Affine> functions = random_functions(n * m);
      const auto scales = tabulated(n * m, 1, [&](int k, int) { return get<0>(functions[k]); });
      const Ints lengths = random_lengths(m);
      const auto [rows, all, segments] =
          function(raido::View<Affine, 2>({n, m}, functions), lengths);
      EXPECT_TRUE(
          holds(rows, {n, m}, Reference<Affine>{functions, {m}, n}.scan(then, start, mode)));
      EXPECT_TRUE(
          holds(all, {n, m}, Reference<unsigned>{scales, {n * m}}.scan(std::plus{}, 10, mode)));
      EXPECT_TRUE(holds(segments, {n, m},
                        Reference<Affine>{functions, lengths, n}.scan(then, start, mode)));
    }
  }
}

TEST_P(Folds, ScanWithoutAnInitialValue) {
  const auto function = raido::compile(device(), [](Vec<Affine> functions) {
    return std::tuple(raido::scan1(then, functions),
                      raido::scan1(then, functions, Scan::InclusiveRight));
  });
  const Reference<Affine> reference{random_functions(many()), {many()}};
  const auto [left, right] = function(reference.elements);
  EXPECT_TRUE(holds(left, reference.scan(then, identity, Scan::Inclusive)));
  EXPECT_TRUE(holds(right, reference.scan(then, identity, Scan::InclusiveRight)));
}
