#include <numeric>

#include "support.h"

using raido::Buffer;
using raido::Mutable;
using raido::Thread;
using raido::Var;
using raido::when;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::UnorderedElementsAreArray;

using Longs = std::vector<std::int64_t>;

namespace {

Ints counting(int count) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string message_of(const std::function<void()>& work) {
  return error_of(work).what();
}

std::string line_text(int line) {
  return "kernel_test.cpp:" + std::to_string(line);
}

}  // namespace

using Kernels = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, Kernels,
                         testing::Values(Backend::Interpreter, Backend::C, Backend::Multicore,
                                         Backend::OpenCL, Backend::Cuda, Backend::Hip,
                                         Backend::Vulkan),
                         [](const auto& each) { return raido::backend_name(each.param); });

TEST_P(Kernels, ThreadsKnowWhereTheyAre) {
  const auto locate = raido::kernel(device(), [](Thread thread, Mutable<std::int64_t, 3> places) {
    const auto digits = [](const raido::Index3& at) { return at.x + 10 * at.y + 100 * at.z; };
    places(thread.global.z, thread.global.y, thread.global.x) =
        digits(thread.index) + 1000 * digits(thread.block) + 1000000 * thread.number +
        1000000000 * (digits(thread.block_size) + 1000 * digits(thread.grid_size));
  });
  for (const int width : {3, 9}) {
    Buffer<std::int64_t, 3> places(device(), {8, 6, 2 * width});
    locate({2, 3, 2}, {width, 2, 4}, places);
    Longs expected;
    for (int z = 0; z < 8; ++z) {
      for (int y = 0; y < 6; ++y) {
        for (int x = 0; x < 2 * width; ++x) {
          expected.push_back(x % width + 10 * (y % 2) + 100 * (z % 4) +
                             1000 * (x / width + 10 * (y / 2) + 100 * (z / 4)) +
                             1000000 * (x % width + width * (y % 2 + 2 * (z % 4))) +
                             std::int64_t{1000000000} * (width + 420 + 232000));
        }
      }
    }
    EXPECT_EQ(places.to_vector(), expected);
  }
}

TEST_P(Kernels, ThreadsBranchLoopAndKeepArrays) {
  const auto run =
      raido::kernel(device(), [](Thread thread, Vec<int> starts, Mutable<int, 2> found) {
        const Index own = thread.global.x;
        when(own < starts.size(), [&] {
          const auto remainders = thread.local<int>(5);
          raido::for_range(5, [&](Index i) { remainders[i] = 0; });
          Var<int> value = starts[own];
          Var<int> steps;
          raido::repeat_while(
              [&] { return value != 1; },
              [&] {
                when(value % 2 == 0, [&] { value /= 2; }, [&] { value = 3 * value + 1; });
                remainders[value % 5] += 1;
                steps += 1;
              });
          Var<std::int64_t> strided;
          raido::for_range(own % 7 - 3, own % 11, 1 + own % 3, [&](Index i) { strided += i; });
          found(own, 0) = steps;
          found(own, 1) = remainders[own % 5];
          found(own, 2) = raido::cast<int>(*strided);
        });
      });
  const Ints starts = random_ints(211, 1, 300);
  Buffer<int, 2> found(device(), {211, 3});
  run(5, 50, starts, found);
  EXPECT_EQ(found.to_vector(), tabulated(211, 3, [&](int own, int column) {
              Ints results(3);
              for (int value = starts[own]; value != 1; ++results[0]) {
                value = value % 2 == 0 ? value / 2 : 3 * value + 1;
                results[1] += value % 5 == own % 5 ? 1 : 0;
              }
              for (int i = own % 7 - 3; i < own % 11; i += 1 + own % 3) {
                results[2] += i;
              }
              return results[column];
            }));
}

TEST_P(Kernels, AGridStridesThroughAnArray) {
  const auto run =
      raido::kernel(device(), [](Thread thread, Vec<int> xs, Mutable<int> ys, Mutable<int> sums) {
        const Index stride = thread.grid_size.x * thread.block_size.x;
        Var<int> sum;
        raido::for_range(thread.global.x, xs.size(), stride, [&](Index i) {
          sum += xs[i];
          ys[i] = sum;
        });
        raido::for_range(3, [&](Index row) { sum += xs[row * stride + thread.global.x]; });
        sums[thread.global.x] = sum;
      });
  const Ints xs = random_ints(1009, 0, 99);
  Buffer<int> ys(device(), {1009});
  Buffer<int> sums(device(), {120});
  run(3, 40, xs, ys, sums);
  Ints expected = xs;
  Ints expected_sums(120);
  for (int i = 0; i < 1009; ++i) {
    expected[i] += i < 120 ? 0 : expected[i - 120];
    expected_sums[i % 120] += xs[i] * (i < 360 ? 2 : 1);
  }
  EXPECT_EQ(ys.to_vector(), expected);
  EXPECT_EQ(sums.to_vector(), expected_sums);
}

TEST_P(Kernels, BarriersOrderABlockInBranchesAndLoops) {
  const auto scan = raido::kernel(device(), [](Thread thread, Mutable<int> xs, Exp<bool> reverses) {
    const Index own = thread.index.x;
    const auto tile = thread.shared<int>(thread.block_size.x);
    Var<int> sum = xs[thread.global.x];
    Var<std::int64_t> distance = 1;
    raido::repeat_while([&] { return distance < thread.block_size.x; },
                        [&] {
                          tile[own] = sum;
                          thread.barrier();
                          when(own >= distance, [&] { sum += tile[own - distance]; });
                          distance *= 2;
                          thread.barrier();
                        });
    when(reverses && thread.block.x % 2 == 1, [&] {
      tile[own] = sum;
      thread.barrier();
      sum = tile[thread.block_size.x - 1 - own];
    });
    xs[thread.global.x] = sum;
  });
  for (const int threads : {1, 37, 64}) {
    Ints expected = random_ints(3 * threads, 0, 99);
    Buffer<int> xs((Array<int>(expected)));
    scan(3, threads, xs, true);
    for (auto first = expected.begin(); first != expected.end(); first += threads) {
      std::inclusive_scan(first, first + threads, first);
    }
    std::reverse(expected.begin() + threads, expected.end() - threads);
    EXPECT_EQ(xs.to_vector(), expected);
  }
}

TEST_P(Kernels, StructsPassThroughEveryKindOfMemory) {
  const auto rotate = raido::kernel(
      device(), [](Thread thread, Vec<Particle> given, Exp<Point> shift, Mutable<Particle> moved) {
        const auto tile = thread.shared<Particle>(32);
        Var<Particle> own = given[thread.lane];
        when((*own).is_alive, [&] {
          const Exp<Particle> old = own;
          own = Exp<Particle>{Exp<Point>{old.position.x + shift.x, old.position.y + shift.y}, true,
                              old.charge};
        });
        tile[(thread.lane + 1) % 32] = own;
        thread.barrier();
        moved[thread.lane] = thread.shuffle(*tile[thread.lane], thread.lane - 1);
      });
  const auto given = tabulated(32, 1, [](int i, int) {
    return Particle{{static_cast<float>(i), 0.5F}, i % 3 == 0, static_cast<std::int16_t>(-i)};
  });
  Buffer<Particle> moved(device(), {32});
  rotate(1, 32, given, Point{100, 1}, moved);
  EXPECT_EQ(moved.to_vector(), tabulated(32, 1, [&](int i, int) {
              Particle old = given[(i + 30) % 32];
              old.position = old.is_alive ? Point{old.position.x + 100, 1.5F} : old.position;
              return old;
            }));
}

TEST_P(Kernels, AtomicUpdatesAreWhole) {
  const auto run = raido::kernel(device(), [](Thread thread, Mutable<int> ints,
                                              Mutable<double> doubles, Mutable<std::uint8_t> bytes,
                                              Mutable<std::int16_t> shorts, Mutable<int, 2> olds) {
    const Exp<int> own = raido::cast<int>(thread.global.x);
    olds(0, own) = ints[0].atomic_add(1);
    olds(1, own) = ints[1].atomic_exchange(own + 1);
    ints[2].atomic_min(5 - own);
    ints[3].atomic_or(1 << own % 9);
    ints[4].atomic_xor(own + 1);
    when(ints[5].atomic_compare_exchange(0, own + 1) == 0, [&] { ints[6].atomic_add(1); });
    doubles[0].atomic_add(0.5);
    doubles[1].atomic_max(raido::cast<double>(own));
    bytes[own % 3].atomic_add(1);
    shorts[own % 2].atomic_max(raido::cast<std::int16_t>(own));

    const auto tickets = thread.shared<int>(1);
    when(thread.number == 0, [&] { tickets[0] = 0; });
    thread.barrier();
    olds(2, own) = tickets[0].atomic_add(1) + raido::cast<int>(thread.block.x) * 60;
  });
  Buffer<int> ints(device(), {7});
  Buffer<double> doubles(device(), {2});
  Buffer<std::uint8_t> bytes(device(), {3});
  Buffer<std::int16_t> shorts(device(), {2});
  Buffer<int, 2> olds(device(), {3, 900});
  run(15, 60, ints, doubles, bytes, shorts, olds);
  const Ints found = ints.to_vector();
  EXPECT_THAT(found, testing::ElementsAre(900, testing::Gt(0), -894, 511, 900, testing::Gt(0), 1));
  EXPECT_EQ(doubles.to_vector(), (std::vector<double>{450, 899}));
  EXPECT_THAT(bytes.to_vector(), Each(300 % 256));
  EXPECT_EQ(shorts.to_vector(), (std::vector<std::int16_t>{898, 899}));
  const auto sorted_row = [&, all = olds.to_vector()](std::ptrdiff_t row, Ints more) {
    more.insert(more.end(), all.begin() + row * 900, all.begin() + (row + 1) * 900);
    std::ranges::sort(more);
    return more;
  };
  EXPECT_EQ(sorted_row(0, {}), counting(900));
  EXPECT_EQ(sorted_row(1, {found[1]}), counting(901));
  EXPECT_EQ(sorted_row(2, {}), counting(900));
}

TEST_P(Kernels, WarpsShuffleAndVoteUnderAnyCondition) {
  const auto run = raido::kernel(device(), [](Thread thread, Mutable<std::int64_t, 2> found) {
    const Index own = thread.number;
    found(own, 0) = thread.shuffle_up(own, 3) + 1000 * thread.shuffle_down(own, 5) +
                    1000000 * thread.shuffle_xor(own, 9);
    found(own, 1) = raido::cast<std::int64_t>(thread.ballot(own % 3 == 0));
    when(
        own % 2 == 0 || thread.warp == 1,
        [&] { found(own, 2) = thread.shuffle(own + 1, thread.lane / 2); },
        [&] { found(own, 2) = raido::cast<std::int64_t>(thread.ballot(true)); });
    Var<std::int64_t> company;
    raido::for_range(own % 5 + thread.warp, [&](Index /*trip*/) {
      company += raido::cast<std::int64_t>(popcount(thread.ballot(true)));
    });
    found(own, 3) = company;
    Var<std::int64_t> trips;
    raido::repeat_while([&] { return thread.any(trips < own); }, [&] { trips += 1; });
    found(own, 4) = trips + raido::cast<std::int64_t>(thread.all(own < 70)) * 1000;
  });
  const auto expected = tabulated(96, 5, [](int own, int column) {
    const int lane = own % 32;
    const int first = own - lane;
    Longs results(5);
    results[0] =
        (lane >= 3 ? own - 3 : own) + 1000 * (lane < 27 ? own + 5 : own) + 1000000 * (own ^ 9);
    for (int other = first; other < first + 32; ++other) {
      results[1] |= std::int64_t{other % 3 == 0} << other % 32;
      results[3] += std::min(own % 5, other % 5) + first / 32;
    }
    const bool source_comes = lane / 2 % 2 == 0 || first == 32;
    results[2] =
        own % 2 == 1 && first != 32 ? 0xAAAAAAAA : (source_comes ? first + lane / 2 + 1 : 0);
    results[4] = first + 31 + (first < 64 ? 1000 : 0);
    return results[column];
  });
  for (const raido::Extent3 block : {raido::Extent3(96), raido::Extent3(12, 4, 2)}) {
    Buffer<std::int64_t, 2> found(device(), {96, 5});
    run(1, block, found);
    EXPECT_EQ(found.to_vector(), expected);
  }
}

TEST_P(Kernels, AFailedCheckStopsALaunchAndNamesItsLine) {
  const int line = __LINE__ + 5;
  const auto follow = raido::kernel(device(), [](Thread thread, Vec<int> links, Mutable<int> ends) {
    const auto tile = thread.shared<int>(64);
    Var<int> at = raido::cast<int>(thread.index.x);
    // A thread that read zero for a missing link would never leave.
    raido::repeat_while([&] { return at != 63; }, [&] { at = links[at]; });
    tile[thread.index.x] = at;
    thread.barrier();
    ends[thread.index.x] = tile[63 - thread.index.x];
  });
  Ints links = tabulated(64, 1, [](int i, int) { return i + 1; });
  Buffer<int> ends(device(), {64});
  links[20] = 99;
  EXPECT_THAT(message_of([&] { follow(1, 64, links, ends); }),
              AllOf(HasSubstr("Index [99] out of bounds for array of shape [64]."),
                    HasSubstr(line_text(line))));
  links[20] = 21;
  Buffer<int> short_ends(device(), {63});
  EXPECT_THAT(message_of([&] { follow(1, 64, links, short_ends); }),
              HasSubstr("Index [63] out of bounds"));
  follow(1, 64, links, ends);
  EXPECT_THAT(ends.to_vector(), Each(63));
}

TEST_P(Kernels, AFailureEndsEveryLoop) {
  const auto run = raido::kernel(
      device(), [](Thread thread, Exp<int> fault, Vec<int> xs, Index many, Mutable<int> ys) {
        const auto tile = thread.shared<int>(4);
        tile[thread.number] = xs[thread.number + raido::cast<std::int64_t>(fault == 0)];
        thread.barrier();
        // A zero from a neighbour that has failed would never reach 1.
        Var<int> value = tile[3 - thread.number];
        raido::repeat_while([&] { return value != 1; }, [&] { value /= 2; });
        when(fault == 1,
             [&] { raido::for_range(many, [&](Index i) { ys[i * 4 + thread.number] = 1; }); });
        Var<int> rounds;
        raido::repeat_while([&] { return fault == 2 && rounds >= 0; },
                            [&] {
                              rounds = raido::require(rounds < 9, "It does not converge.",
                                                      raido::min(rounds + 1, 10));
                              thread.barrier();
                            });
        ys[thread.number] = rounds;
      });
  Buffer<int> ys(device(), {4});
  const auto message = [&](int fault) {
    return message_of([&] { run(1, 4, fault, Ints{5, 6, 7, 8}, std::int64_t{1} << 50, ys); });
  };
  EXPECT_THAT(message(0), HasSubstr("Index [4] out of bounds"));
  EXPECT_THAT(message(1), HasSubstr("out of bounds for array of shape [4]"));
  EXPECT_THAT(message(2), HasSubstr("It does not converge."));
}

TEST_P(Kernels, LongLoopsRunWhole) {
  const auto run =
      raido::kernel(device(), [](Thread thread, Index trips, Mutable<std::int64_t> ys) {
        const auto own = thread.local<std::int64_t>(1);
        own[0] = 0;
        raido::for_range(trips + thread.number, [&](Index i) { own[0].atomic_add(i); });
        raido::for_range(trips, [&](Index /*trip*/) {
          own[0] += 1;
          thread.barrier();
        });
        ys[thread.number] = own[0];
      });
  Buffer<std::int64_t> ys(device(), {2});
  run(1, 2, 2048, ys);
  EXPECT_EQ(ys.to_vector(), (Longs{2048 * 2049 / 2, 2048 * 2049 / 2 + 2048}));
}

TEST_P(Kernels, BuffersShareTheElementsOfArrays) {
  const auto squares = raido::compile(
      device(), [](Index count) { return raido::generate(count, [](Index i) { return i * i; }); });
  const auto sum = raido::compile(device(), [](Vec<std::int64_t> xs) { return raido::sum(xs); });
  const auto add_one = raido::kernel(
      device(), [](Thread thread, Mutable<std::int64_t> xs) { xs[thread.global.x] += 1; });
  Buffer<std::int64_t> xs(squares(4));
  add_one(2, 2, xs);
  const Array<std::int64_t> before = xs.array();
  add_one(2, 2, xs);
  add_one(0, 2, xs);
  EXPECT_TRUE(xs.array().is_on(device()));
  EXPECT_EQ(sum(xs.array()), 22);
  EXPECT_TRUE(holds(before, {1, 2, 5, 10}));
}

TEST(KernelBuffers, AreWrittenInPlace) {
  const Device device(Backend::Multicore);
  const auto add_one =
      raido::kernel(device, [](Thread thread, Mutable<int> xs) { xs[thread.global.x] += 1; });
  Array<int> given = raido::map(device, [](auto x) { return x + 1; }, Ints{1, 2});
  const int* const elements = given.elements().data();
  Buffer<int> xs(std::move(given));
  add_one(1, 2, xs);
  EXPECT_EQ(xs.array().elements().data(), elements);
  EXPECT_EQ(xs.to_vector(), (Ints{3, 4}));
}

TEST(KernelBuffers, MoveBetweenDevices) {
  const auto twice = [](Thread thread, Mutable<int> xs) { xs[thread.global.x] *= 2; };
  Buffer<int> xs(Array<int>{1, 2});
  for (const Backend backend :
       {Backend::Cuda, Backend::C, Backend::Cuda, Backend::OpenCL, Backend::Interpreter}) {
    raido::kernel(Device(backend), twice)(1, 2, xs);
    EXPECT_EQ(xs.array().at({1}), 2 * xs.array().at({0}));
  }
  EXPECT_EQ(xs.to_vector(), (Ints{32, 64}));
}

namespace {

/// What tracing a kernel and launching it on the interpreter throws.
std::string complaint(const std::function<void(Thread, Mutable<int>)>& body,
                      raido::Extent3 grid = 2, raido::Extent3 block = 32) {
  const Device device(Backend::Interpreter);
  Buffer<int> xs(device, {64});
  return message_of([&] {
    raido::kernel(device, [&](Thread thread, Mutable<int> given) { body(thread, given); })(
        grid, block, xs);
  });
}

}  // namespace

TEST(KernelChecks, EveryThreadMustReachABarrier) {
  const int line = __LINE__ + 2;
  const auto in_branch = [](Thread thread, Mutable<int> /*xs*/) {
    when(thread.index.x < 4,
         [&] { raido::for_range(2, [&](Index /*trip*/) { thread.barrier(); }); });
  };
  EXPECT_THAT(complaint(in_branch),
              AllOf(HasSubstr("under the condition at "), HasSubstr(line_text(line)),
                    HasSubstr(line_text(line + 1))));
  const auto through_variable = [](Thread thread, Mutable<int> /*xs*/) {
    Var<std::int64_t> trips = 1;
    when(thread.index.y == 0, [&] { trips = 2; });
    raido::for_range(trips, [&](Index /*trip*/) { thread.barrier(); });
  };
  EXPECT_THAT(complaint(through_variable), HasSubstr("under the loop at "));
  const auto under_check = [](Thread thread, Vec<int> xs) {
    const auto checked = raido::require(thread.number < xs.size(), "Too many threads.", xs);
    when(checked[0] > 0, [&] { thread.barrier(); });
  };
  EXPECT_THAT(message_of([&] { raido::kernel(Device(Backend::C), under_check); }),
              HasSubstr("must reach a barrier"));
  const auto after_atomic = [](Thread thread, Mutable<int> xs) {
    when(xs[0].atomic_add(1) == 0, [&] { thread.barrier(); });
  };
  EXPECT_THAT(complaint(after_atomic), HasSubstr("must reach a barrier"));
}

TEST(KernelChecks, TheInterpreterFindsRaces) {
  const int line = __LINE__ + 3;
  const auto without_barrier = [](Thread thread, Mutable<int> xs) {
    const auto tile = thread.shared<int>(32);
    tile[thread.index.x] = 1;
    xs[thread.global.x] = tile[31 - thread.index.x];
  };
  EXPECT_THAT(
      complaint(without_barrier),
      AllOf(HasSubstr("Data race on element 31 of a shared array: thread (31, 0, 0) of block (0, "
                      "0, 0) writes it at "),
            HasSubstr(line_text(line) + ", and thread (0, 0, 0) of block (0, 0, 0) reads it at "),
            HasSubstr(line_text(line + 1))));
  const auto between_blocks = [](Thread thread, Mutable<int> xs) {
    when(thread.block.x == 0, [&] { xs[thread.index.x] = 1; });
    thread.barrier();
    when(thread.block.x == 1, [&] { xs[thread.index.x].atomic_add(1); });
  };
  EXPECT_THAT(
      complaint(between_blocks),
      ContainsRegex("element 0 of a buffer.*writes it.*block .1, 0, 0. updates it atomically"));
  const auto unwritten = [](Thread thread, Mutable<int> xs) {
    xs[thread.global.x] = thread.shared<int>(4)[2];
  };
  EXPECT_THAT(complaint(unwritten), HasSubstr("Nothing has written element 2 of a shared array"));
}

TEST(KernelChecks, LimitsAreNamed) {
  const auto idle = [](Thread /*thread*/, Mutable<int> /*xs*/) {};
  EXPECT_THAT(complaint(idle, 1, {32, 33}), HasSubstr("from 1 to 1024 threads, not 32 by 33 by 1"));
  EXPECT_THAT(complaint(idle, 1, 0), HasSubstr("from 1 to 1024 threads"));
  EXPECT_THAT(complaint(idle, {-1, -1}), HasSubstr("A grid must have from 0 to"));
  EXPECT_THAT(complaint(idle, {1 << 20, 1 << 20}), HasSubstr("A grid must have from 0 to"));
  const auto with = [](const std::function<void(Thread, Mutable<int>)>& body) {
    return complaint(body, 1, 48);
  };
  EXPECT_THAT(
      with([](Thread thread, Mutable<int> xs) { xs[thread.number] = thread.shuffle(1, 0); }),
      HasSubstr("whole warps"));
  EXPECT_THAT(with([](Thread thread, Mutable<int> xs) { thread.shared<int>(xs.size()); }),
              HasSubstr("must follow from constants"));
  EXPECT_THAT(with([](Thread thread, Mutable<int> /*xs*/) { thread.shared<int>(1 << 19); }),
              HasSubstr("take 2097152 bytes"));
  EXPECT_THAT(with([](Thread thread, Mutable<int> /*xs*/) { thread.shared<int>(-2, -2); }),
              HasSubstr("must be positive"));
  EXPECT_THAT(with([](Thread thread, Mutable<int> /*xs*/) {
                thread.shared<int>(std::int64_t{1} << 62, 4, 5);
              }),
              HasSubstr("too large"));
  EXPECT_THAT(with([](Thread thread, Mutable<int> xs) {
                const auto own = thread.local<int>(5000);
                own[xs[0]] = 1;
                xs[thread.number] = own[0];
              }),
              HasSubstr("take 20000 bytes, but a thread of this block has 16384"));
  EXPECT_THAT(with([](Thread /*thread*/, Mutable<int> xs) {
                xs[0] = raido::cast<int>(raido::sum(raido::iota(xs.size())));
              }),
              HasSubstr("cannot make, fold or"));
}

TEST(KernelChecks, TheCompilersOwnArraysCount) {
  const Device device(Backend::Cuda);
  const auto fill = raido::kernel(device, [](Thread thread, Mutable<int> xs) {
    const auto tile = thread.shared<int>(12 << 10);
    tile[thread.number] = 1;
    raido::for_range(raido::cast<std::int64_t>(*xs[0]), [&](Index /*trip*/) { thread.barrier(); });
    xs[thread.number + 1] = tile[thread.number];
  });
  Buffer<int> xs(device, {2});
  EXPECT_THAT(message_of([&] { fill(1, 1, xs); }), HasSubstr("take 49168 bytes"));
}

TEST(KernelChecks, MutableThingsStayInKernels) {
  const Device device(Backend::Interpreter);
  EXPECT_THAT(message_of([&] { raido::compile(device, [](Exp<int> x) { return *Var<int>(x); }); }),
              HasSubstr("Only the thread of a raido::kernel"));
  const auto both =
      raido::kernel(device, [](Thread /*thread*/, Mutable<int> /*xs*/, Mutable<int> /*ys*/) {});
  Buffer<int> xs(device, {1});
  EXPECT_THAT(message_of([&] { both(1, 1, xs, xs); }), HasSubstr("the same buffer twice"));
}
