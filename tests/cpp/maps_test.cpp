#include "support.h"

ON_EACH_DEVICE(Maps);

TEST_P(Maps, ComputeEachElement) {
  const auto function = raido::compile(device(), [](Mat<int> xs, Mat<int> ys) {
    const auto [negated, is_odd] = raido::unzip(raido::map(
        [](auto pair) { return std::tuple(-std::get<0>(pair), std::get<1>(pair) % 2 != 0); },
        raido::zip(xs, ys)));
    return std::tuple(
        raido::generate(xs.shape(), [](Index i, Index j) { return 10 * i - j; }),
        raido::fill(xs.shape(), Point{1, 2}), raido::iota(xs.size()),
        raido::imap([](Index i, Index j, Exp<int> x) { return x * raido::cast<int>(i + j); }, xs),
        raido::zip_with([](auto x, auto y, auto z) { return x * y - z; }, xs, ys, xs), negated,
        is_odd, raido::zip(xs, ys));
  });
  for (const auto& shape : {std::pair(0, 3), {3, 0}, {1, 1}, {many() / 7, 7}}) {
    const int n = shape.first;
    const int m = shape.second;
    const Ints xs = random_ints(n * m, -99, 99);
    const Ints ys = random_ints(n * m, -50, 50);
    const auto each = [&](const auto& element) {
      return tabulated(n, m,
                       [&](int i, int j) { return element(xs[i * m + j], ys[i * m + j], i, j); });
    };
    const auto [generated, filled, iota, indexed, combined, negated, is_odd, zipped] =
        function(raido::View<int, 2>({n, m}, xs), Array<int, 2>({n, m}, ys));
    EXPECT_TRUE(
        holds(generated, {n, m}, tabulated(n, m, [](long i, long j) { return 10 * i - j; })));
    EXPECT_TRUE(holds(filled, {n, m}, std::vector(xs.size(), Point{1, 2})));
    EXPECT_TRUE(holds(iota, tabulated(n, 1, [](long i, long) { return i; })));
    EXPECT_TRUE(holds(indexed, {n, m}, each([](int x, int, int i, int j) { return x * (i + j); })));
    EXPECT_TRUE(holds(combined, {n, m}, each([](int x, int y, int, int) { return x * y - x; })));
    EXPECT_TRUE(holds(negated, {n, m}, each([](int x, int, int, int) { return -x; })));
    EXPECT_TRUE(holds(is_odd, {n, m}, each([](int, int y, int, int) { return y % 2 != 0; })));
    EXPECT_TRUE(
        holds(zipped, {n, m}, each([](int x, int y, int, int) { return std::tuple(x, y); })));
  }
}

TEST_P(Maps, Rearrange) {
  using raido::Range;
  const auto function = raido::compile(device(), [](Mat<int> xs) {
    const auto [n, m] = xs.shape();
    return std::tuple(raido::reshape(raido::shape(m, n), xs), raido::flatten(raido::transpose(xs)),
                      raido::replicate(2, xs), raido::replicate<-1>(2, xs),
                      raido::slice(xs, std::tuple(Range(), m - 1)),
                      raido::slice(xs, std::tuple(Range(n - 1, -1, -2), Range(1, m))),
                      raido::slice(raido::flatten(xs), Range(0, n * m, 3)),
                      raido::concatenate(xs, raido::reverse(xs)),
                      raido::concatenate<0>(xs, raido::reverse<0>(xs)));
  });
  for (const auto& shape : {std::pair(0, 2), {1, 1}, {many() / 5, 5}}) {
    const int n = shape.first;
    const int m = shape.second;
    const Ints xs = random_ints(n * m, -99, 99);
    const auto x = [&](int i, int j) { return xs[i * m + j]; };
    const auto [reshaped, transposed, stacked, doubled, column, block, thirds, wide, tall] =
        function(raido::View<int, 2>({n, m}, xs));
    EXPECT_TRUE(holds(reshaped, {m, n}, xs));
    EXPECT_TRUE(holds(transposed, tabulated(m, n, [&](int j, int i) { return x(i, j); })));
    EXPECT_TRUE(holds(stacked, {2, n, m}, tabulated(2, n * m, [&](int, int k) { return xs[k]; })));
    EXPECT_TRUE(holds(doubled, {n, m, 2}, tabulated(n * m, 2, [&](int k, int) { return xs[k]; })));
    EXPECT_TRUE(holds(column, tabulated(n, 1, [&](int i, int) { return x(i, m - 1); })));
    EXPECT_TRUE(holds(block, {(n + 1) / 2, m - 1}, tabulated((n + 1) / 2, m - 1, [&](int i, int j) {
                        return x(n - 1 - 2 * i, j + 1);
                      })));
    EXPECT_TRUE(
        holds(thirds, tabulated((n * m + 2) / 3, 1, [&](int k, int) { return xs[3 * k]; })));
    EXPECT_TRUE(holds(wide, {n, 2 * m}, tabulated(n, 2 * m, [&](int i, int j) {
                        return x(i, j < m ? j : 2 * m - 1 - j);
                      })));
    EXPECT_TRUE(holds(tall, {2 * n, m}, tabulated(2 * n, m, [&](int i, int j) {
                        return x(i < n ? i : 2 * n - 1 - i, j);
                      })));
  }
}

/// Differs for any two integers.
constexpr auto distance = [](auto x) { return (4 * x + 1) * (4 * x + 1); };

TEST_P(Maps, MoveElements) {
  const raido::Shape<2> bins = raido::shape(3, 4);
  const auto function = raido::compile(device(), [&](Vec<int> xs, Vec<int> places) {
    const Index n = xs.size();
    const auto farther = [](auto a, auto b) {
      return raido::select(distance(a) > distance(b), a, b);
    };
    return std::tuple(
        raido::gather(places, xs),
        raido::backpermute(
            n, [&](Index i) { return (i + 2) % n; }, xs),
        raido::scatter(raido::map([](auto place) { return 2 * place - 3; }, places), xs, places),
        raido::filter([](auto x) { return x > 3; }, xs),
        raido::expand([](auto x) { return x & 3; },
                      [](auto x, Index j) { return 10 * x + raido::cast<int>(j); }, xs),
        raido::permute(
            std::plus{}, raido::fill(bins, 100),
            [&](Index i) { return std::tuple(xs[i] % 5, i % 4); }, xs),
        raido::permute(
            farther, raido::constant(Ints{5, 5, 77}), [](Index i) { return i % 4; }, xs));
  });
  for (const int n : {0, 1, many()}) {
    const Ints xs = random_ints(n, -20, 20);
    const Ints places = random_ints(n, 0, std::max(n - 1, 0));
    Ints scattered = xs;
    Ints kept;
    Ints expanded;
    Ints sums(12, 100);
    Ints farthest = {5, 5, 77};
    for (int i = 0; i < n; ++i) {
      if (const int place = 2 * places[i] - 3; place >= 0 && place < n) {
        scattered[place] = places[i];
      }
      kept.insert(kept.end(), xs[i] > 3 ? 1 : 0, xs[i]);
      for (int j = 0; j < (xs[i] & 3); ++j) {
        expanded.push_back(10 * xs[i] + j);
      }
      if (const int row = xs[i] % 5; row >= 0 && row < 3) {
        sums[row * 4 + i % 4] += xs[i];
      }
      if (i % 4 < 3 && distance(xs[i]) > distance(farthest[i % 4])) {
        farthest[i % 4] = xs[i];
      }
    }
    const auto results = function(xs, places);
    EXPECT_TRUE(holds(get<0>(results), tabulated(n, 1, [&](int i, int) { return xs[places[i]]; })));
    EXPECT_TRUE(
        holds(get<1>(results), tabulated(n, 1, [&](int i, int) { return xs[(i + 2) % n]; })));
    EXPECT_TRUE(holds(get<2>(results), scattered));
    EXPECT_TRUE(holds(get<3>(results), kept));
    EXPECT_TRUE(holds(get<4>(results), expanded));
    EXPECT_TRUE(holds(get<5>(results), {3, 4}, sums));
    EXPECT_TRUE(holds(get<6>(results), farthest));
  }
}

TEST_P(Maps, StencilsSeeEachBoundary) {
  using raido::Boundary;
  const auto weigh = [](const auto& at) {
    return at(0, 0) + 2 * at(-1, 0) + 3 * at(1, -2) + 5 * at(0, 3);
  };
  const auto function = raido::compile(device(), [&](Mat<int> xs) {
    const auto outside = [](Index i, Index j) { return raido::cast<int>(i * 7 - j); };
    return std::tuple(
        raido::stencil(weigh, Boundary::Clamp, xs), raido::stencil(weigh, Boundary::Mirror, xs),
        raido::stencil(weigh, Boundary::Wrap, xs), raido::stencil(weigh, outside, xs));
  });
  const auto clamp = [](int i, int size) { return std::clamp(i, 0, size - 1); };
  const auto wrap = [](int i, int size) { return (i + 6 * size) % size; };
  const auto mirror = [](int i, int size) {
    while (size > 1 && (i < 0 || i >= size)) {
      i = i < 0 ? -i : 2 * (size - 1) - i;
    }
    return size > 1 ? i : 0;
  };
  for (const auto& shape : {std::pair(0, 4), {1, 1}, {3, 2}, {many() / 41, 41}}) {
    const int n = shape.first;
    const int m = shape.second;
    const Ints xs = random_ints(n * m, -99, 99);
    const auto expected = [&](const auto& read) {
      return tabulated(n, m, [&](int i, int j) {
        return weigh([&](int down, int right) { return read(i + down, j + right); });
      });
    };
    const auto through = [&](const auto& rule) {
      return expected([&](int i, int j) { return xs[rule(i, n) * m + rule(j, m)]; });
    };
    const auto [clamped, mirrored, wrapped, computed] = function(raido::View<int, 2>({n, m}, xs));
    EXPECT_TRUE(holds(clamped, {n, m}, through(clamp)));
    EXPECT_TRUE(holds(mirrored, {n, m}, through(mirror)));
    EXPECT_TRUE(holds(wrapped, {n, m}, through(wrap)));
    EXPECT_TRUE(holds(computed, {n, m}, expected([&](int i, int j) {
                        return i == clamp(i, n) && j == clamp(j, m) ? xs[i * m + j] : i * 7 - j;
                      })));
  }
}

TEST_P(Maps, StencilsTakeTracedOffsets) {
  using raido::Boundary;
  using Wide = __int128;
  const auto function = raido::compile(device(), [&](Mat<int> xs, Index far, Exp<int> radius) {
    // An argument, a loop's index and the data each give an offset, beside one of the host's.
    const auto weigh = [&](const auto& at) {
      const auto add = [&](auto step, Exp<int> total) { return total + at(step - radius, -1); };
      return raido::for_loop(2 * radius + 1, 3 * at(at(0, 0), far), add);
    };
    const auto outside = [](Index i, Index) { return raido::cast<int>(i); };
    return std::tuple(
        raido::stencil(weigh, Boundary::Clamp, xs), raido::stencil(weigh, Boundary::Mirror, xs),
        raido::stencil(weigh, Boundary::Wrap, xs), raido::stencil(weigh, outside, xs));
  });
  const auto clamp = [](Wide i, int size) { return std::clamp<Wide>(i, 0, size - 1); };
  const auto wrap = [](Wide i, int size) { return (i % size + size) % size; };
  const auto mirror = [&](Wide i, int size) {
    const Wide phase = size > 1 ? wrap(i, 2 * size - 2) : 0;
    return phase < size ? phase : 2 * size - 2 - phase;
  };
  for (const auto& shape : {std::pair(4, 0), {1, 1}, {3, 2}, {many() / 41, 41}}) {
    const int n = shape.first;
    const int m = shape.second;
    const Ints xs = random_ints(n * m, -9, 9);
    for (const std::int64_t far : {INT64_MIN, -43L, 0L, 1L, INT64_MAX}) {
      const auto expected = [&](const auto& read) {
        return tabulated(n, m, [&](int i, int j) {
          int total = 3 * read(i + xs[i * m + j], Wide{j} + far);
          for (int down = -2; down <= 2; ++down) {
            total += read(i + down, j - 1);
          }
          return total;
        });
      };
      const auto through = [&](const auto& rule) {
        return expected([&](int i, Wide j) { return xs[rule(i, n) * m + rule(j, m)]; });
      };
      const auto [clamped, mirrored, wrapped, computed] =
          function(raido::View<int, 2>({n, m}, xs), far, 2);
      EXPECT_TRUE(holds(clamped, {n, m}, through(clamp)));
      EXPECT_TRUE(holds(mirrored, {n, m}, through(mirror)));
      EXPECT_TRUE(holds(wrapped, {n, m}, through(wrap)));
      EXPECT_TRUE(holds(computed, {n, m}, expected([&](int i, Wide j) {
                          return i == clamp(i, n) && j == clamp(j, m) ? xs[i * m + j] : i;
                        })));
    }
  }
}

TEST_P(Maps, Nest) {
  const auto function = raido::compile(device(), [](Mat<int> a, Mat<int> b) {
    const auto times_b = [&](Vec<int> row) {
      return raido::map_rows(
          [&](Vec<int> column) {
            return raido::sum(raido::zip_with(std::multiplies{}, row, column));
          },
          raido::transpose(b));
    };
    const auto twice_and_positives = [](Vec<int> row) {
      return std::tuple(raido::concatenate(row, row),
                        raido::sum(raido::filter([](auto x) { return x > 0; }, row)));
    };
    return std::tuple(raido::map_rows(times_b, a), raido::map_rows(twice_and_positives, a));
  });
  for (const int n : {0, many() / 50}) {
    const Ints a = random_ints(n * 9, -9, 9);
    const Ints b = random_ints(9 * 5, -9, 9);
    const auto add_up = [](const auto& term) {
      int total = 0;
      for (int k = 0; k < 9; ++k) {
        total += term(k);
      }
      return total;
    };
    const auto [product, rows] =
        function(raido::View<int, 2>({n, 9}, a), raido::View<int, 2>({9, 5}, b));
    EXPECT_TRUE(holds(product, {n, 5}, tabulated(n, 5, [&](int i, int j) {
                        return add_up([&](int k) { return a[i * 9 + k] * b[k * 5 + j]; });
                      })));
    EXPECT_TRUE(holds(get<0>(rows), {n, 18},
                      tabulated(n, 18, [&](int i, int j) { return a[i * 9 + j % 9]; })));
    EXPECT_TRUE(holds(get<1>(rows), tabulated(n, 1, [&](int i, int) {
                        return add_up([&](int k) { return std::max(a[i * 9 + k], 0); });
                      })));
  }
}

TEST_P(Maps, SkeletonsTakeOneCall) {
  const std::vector<Particle> particles = {{{1, 2}, true, 3}, {{-4, 0.5}, false, -2}};
  const auto pushed = [](Exp<Particle> particle, Exp<float> force) {
    particle.position.x += force * raido::cast<float>(particle.charge);
    particle.is_alive = !particle.is_alive;
    return particle;
  };
  EXPECT_TRUE(holds(raido::zip_with(device(), pushed, particles, std::vector{2.0F, 0.25F}),
                    {{{7, 2}, false, 3}, {{-4.5, 0.5}, true, -2}}));
  for (const int n : {3, 4}) {
    EXPECT_TRUE(
        holds(raido::map(device(), [](auto x) { return x * x; }, Ints(n, n)), Ints(n, n * n)));
  }
}
