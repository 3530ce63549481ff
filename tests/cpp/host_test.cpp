// The host's side: devices, arrays, calls and `.fut` programs. CUDA and HIP are simulated.

#include <malloc.h>

#include <list>

#include "support.h"

using Kind = raido::Error::Kind;

using Host = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, Host,
                         testing::Values(Backend::Interpreter, Backend::C, Backend::Multicore,
                                         Backend::OpenCL, Backend::Cuda, Backend::Hip),
                         [](const auto& each) { return raido::backend_name(each.param); });

namespace {

constexpr const char* program_text = R"(
type point = {y: f32, x: f32}
type state = #empty | #holding f32 i64

entry table: []i32 = map (* 10) [1, 2, 3]

entry bump (xs: *[]i32) (at: i64): []i32 = xs with [at] = xs[at] + 1
entry rest (xs: []i32): ([]i32, []i32) = (xs[1:], xs[1:])
entry farthest (points: []point): (point, i64) = (last points, length points)
entry hold (x: f32): (state, bool) = (#holding x 2, true)
entry release (s: state): f32 = match s case #empty -> 0 case #holding x n -> x * f32.i64 n
entry huge (n: i64): []i64 = iota n
)";

auto scaled(const Device& device, int factor) {
  return raido::compile<Vec<int>>(
      device, [=](auto xs) { return raido::map([=](auto x) { return x * factor; }, xs); });
}

bool has_own_memory(const Device& device) {
  return device.backend() == Backend::OpenCL || device.info().is_gpu;
}

}  // namespace

TEST_P(Host, TakesAnyRange) {
  const auto doubled = scaled(device(), 2);
  const int plain[] = {1, 2, 3};
  EXPECT_TRUE(holds(doubled(plain), {2, 4, 6}));
  EXPECT_TRUE(holds(doubled(std::span(plain).subspan(1)), {4, 6}));
  EXPECT_TRUE(holds(doubled(std::list{4, 5}), {8, 10}));
  EXPECT_TRUE(holds(doubled(Array(Ints{7})), {14}));
  EXPECT_TRUE(holds(doubled(Ints()), {}));
}

TEST_P(Host, ArraysMoveOnlyWhenNeeded) {
  const Device host(Backend::C);
  const bool moves = has_own_memory(device());
  const Array<int> xs = {1, 2, 3};
  EXPECT_EQ(xs.is_on(device()), !moves);
  const Array<int> doubled = scaled(device(), 2)(xs);
  EXPECT_TRUE(xs.is_on(device()));
  const Array<int> tripled = scaled(device(), 3)(doubled);
  EXPECT_TRUE(tripled.is_on(device()));
  EXPECT_EQ(doubled.is_on(host), !moves);
  EXPECT_EQ(tripled.is_on(host), !moves);
  EXPECT_EQ(tripled.at({2}), 18);
  EXPECT_TRUE(tripled.is_on(host));
  EXPECT_TRUE(holds(scaled(host, 2)(doubled), {4, 8, 12}));
  EXPECT_TRUE(Array<int>({1, 2}).place_on(device()).is_on(device()));
}

TEST_P(Host, RunsAsynchronously) {
  const auto doubled = scaled(device(), 2);
  Ints xs(many());
  std::vector<std::future<Array<int>>> futures;
  for (int round = 0; round < 6; ++round) {
    std::ranges::fill(xs, round);
    futures.push_back(doubled.async(xs));
  }
  for (int round = 0; round < 6; ++round) {
    EXPECT_TRUE(holds(futures[round].get(), Ints(many(), 2 * round)));
  }
  const auto bump =
      raido::load_source(device(), program_text).entry<Array<int>(Array<int>, long)>("bump");
  EXPECT_EQ(error_of([&] { bump.async({1}, 1).get(); }).kind(), Kind::Run);
}

TEST_P(Host, ShowsItsKernels) {
  const std::map<Backend, std::string> marks = {{Backend::Interpreter, "soac"},
                                                {Backend::C, "rd_worker* worker"},
                                                {Backend::Multicore, "rd_worker* worker"},
                                                {Backend::OpenCL, "RD_KERNEL"},
                                                {Backend::Cuda, "RD_KERNEL"},
                                                {Backend::Hip, "RD_KERNEL"}};
  EXPECT_THAT(scaled(device(), 2).prepare().kernel_source(), HasSubstr(marks.at(GetParam())));
}

TEST_P(Host, ConsumesOnlyWhatIsGivenUp) {
  const auto bump =
      raido::load_source(device(), program_text).entry<Array<int>(Array<int>, long)>("bump");
  const Ints borrowed = {1, 2};
  EXPECT_TRUE(holds(bump(borrowed, 0), {2, 2}));
  EXPECT_EQ(borrowed, (Ints{1, 2}));
  Array<int> kept = bump(borrowed, 1);
  const Array<int> once = bump(kept, 1);
  EXPECT_TRUE(holds(kept, {1, 3}));
  const int* before = kept.elements().data();
  const Array<int> in_place = bump(std::move(kept), 0);
  EXPECT_TRUE(holds(in_place, {2, 3}));
  EXPECT_TRUE(holds(once, {1, 4}));
  if (GetParam() == Backend::C || GetParam() == Backend::Multicore) {
    EXPECT_EQ(in_place.elements().data(), before);
  }
  EXPECT_THAT(error_of([&] { bump(kept, 0); }).message(), HasSubstr("moved from"));  // NOLINT
}

TEST_P(Host, ResultsShareNothingThatChanges) {
  const raido::Program program = raido::load_source(device(), program_text);
  const auto bump = program.entry<Array<int>(Array<int>, long)>("bump");
  const auto rest = program.entry<std::tuple<Array<int>, Array<int>>(Array<int>)>("rest");
  Ints borrowed = {1, 2, 3};
  const auto table = program.entry<Array<int>()>("table");
  auto [tail, twin] = rest(borrowed);
  borrowed[1] = 0;
  EXPECT_TRUE(holds(bump(std::move(twin), 0), {3, 3}));
  EXPECT_TRUE(holds(bump(get<0>(rest(tail)), 0), {4}));
  EXPECT_TRUE(holds(get<0>(rest(tail)), {3}));
  EXPECT_TRUE(holds(tail, {2, 3}));
  EXPECT_TRUE(holds(bump(table(), 0), {11, 20, 30}));
  EXPECT_TRUE(holds(table(), {10, 20, 30}));
}

TEST_P(Host, PassesRecordsAndOpaqueValues) {
  const raido::Program program = raido::load_source(device(), program_text);
  const auto farthest = program.entry<std::tuple<Point, long>(Array<Point>)>("farthest");
  EXPECT_EQ(farthest(std::vector<Point>{{1, 2}, {3, 4}}), std::tuple(Point{3, 4}, 2));
  const auto [state, flag] = program.entry<std::tuple<raido::Opaque, bool>(float)>("hold")(1.5);
  const auto release = program.entry<float(raido::Opaque)>("release");
  EXPECT_EQ(state.type_name(), "state");
  EXPECT_TRUE(flag);
  EXPECT_EQ(release(state), 3);
  const raido::Opaque other = program.entry<raido::Opaque(float)>("hold")(1);
  EXPECT_THAT(error_of([&] { release(other); }).message(),
              HasSubstr("opaque `state`, not a `(state, bool)`"));
  EXPECT_EQ(error_of([&] { program.entry<Array<long>(long)>("huge")(1L << 55); }).kind(),
            Kind::OutOfMemory);
}

TEST(Programs, RefuseWhatDoesNotFit) {
  const Device device(Backend::Interpreter);
  const raido::Program program = raido::load_source(device, program_text);
  EXPECT_EQ(program.entry_names().size(), 7);
  EXPECT_EQ(error_of([&] { program.entry<Array<int>(Array<float>, long)>("bump"); }).message(),
            "Parameter `xs` of `bump` has type *[]i32, but the signature has []f32.");
  EXPECT_THAT(error_of([&] { program.entry<Array<int>(Array<int>)>("rest"); }).message(),
              HasSubstr("The result of `rest`"));
  EXPECT_THAT(
      error_of([&] { program.entry<std::tuple<Array<int>>(Array<int>)>("rest"); }).message(),
      HasSubstr("{0: []i32}"));
  EXPECT_THAT(error_of([&] { program.entry<int()>("bump"); }).message(), HasSubstr("2 parameters"));
  EXPECT_THAT(error_of([&] { program.entry<int()>("main"); }).message(),
              HasSubstr("has: table, bump, "));
  const raido::Error ill_typed =
      error_of([&] { raido::load_source(device, "def main = 1 + true"); });
  EXPECT_EQ(ill_typed.kind(), Kind::Compile);
  EXPECT_EQ(ill_typed.line(), __LINE__ - 2);
  EXPECT_THAT(ill_typed.message(), HasSubstr("program.fut:1:"));
  EXPECT_EQ(error_of([&] { raido::load(device, "missing.fut"); }).kind(), Kind::Environment);
}

TEST(Devices, AreListedWithTheirCapabilities) {
  std::set<Backend> backends;
  for (const Device& device : raido::devices()) {
    const raido::DeviceInfo& info = device.info();
    backends.insert(info.backend);
    EXPECT_EQ(device, Device(info.backend, info.index));
    EXPECT_NE(info.name, "");
    EXPECT_GT(info.memory_bytes, 0);
    EXPECT_GT(info.compute_units, 0);
    EXPECT_EQ(info.local_memory_bytes > 0, has_own_memory(device));
  }
  EXPECT_EQ(backends.size(), 6);
  EXPECT_EQ(Device(Backend::Hip, 1).info().version, "gfx90a");
  EXPECT_EQ(raido::best_device().info().name, "Simulator");
  EXPECT_EQ(raido::best_device().info().version, "8.0");
  EXPECT_EQ(error_of([] { Device(Backend::Cuda, 1); }).kind(), Kind::Environment);
}

// The simulator has 4 GiB, which it takes from `malloc`.
TEST(Devices, IdleFunctionsGiveBackTheirMemory) {
  const std::vector<char> large(200 << 20);
  const std::size_t before = mallinfo2().hblkhd;
  std::vector<raido::Function<std::int64_t(Array<char>)>> functions;
  for (int offset = 0; offset < 4; ++offset) {
    functions.push_back(
        raido::compile(Device(Backend::Cuda), [=](Vec<char> xs) { return xs.size() + offset; }));
    EXPECT_EQ(functions.back()(large), large.size() + offset);
  }
  EXPECT_GT(mallinfo2().hblkhd - before, large.size());
  EXPECT_LT(mallinfo2().hblkhd - before, 3 * large.size());
}

TEST(Calls, CanBeCancelled) {
  const auto count = raido::compile(Device(Backend::Multicore), [](raido::Index trips) {
    return raido::for_loop(trips, raido::Exp<double>(1.0), [](auto, auto x) { return x / 2 + 1; });
  });
  const raido::Cancellation cancellation;
  const auto stoppable = count.cancelled_by(cancellation);
  EXPECT_EQ(stoppable(1), 1.5);
  auto endless = stoppable.async(std::int64_t{1} << 57);
  EXPECT_EQ(endless.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  const raido::Cancellation impatience;
  impatience.cancel();
  EXPECT_EQ(error_of([&] { count.cancelled_by(impatience)(1); }).kind(), Kind::Cancelled)
      << "A call that waits for its turn can be cancelled too.";
  cancellation.cancel();
  EXPECT_EQ(error_of([&] { endless.get(); }).kind(), Kind::Cancelled);
  EXPECT_EQ(error_of([&] { stoppable(1); }).kind(), Kind::Cancelled);
  EXPECT_EQ(count(1), 1.5);
}

TEST(Arrays, CheckTheirShapes) {
  Ints elements = {1, 2, 3, 4, 5, 6};
  const int* memory = elements.data();
  EXPECT_THAT(error_of([&] { Array<int, 2>({2, 2}, elements); }).message(),
              HasSubstr("[2][2] cannot have 6"));
  EXPECT_THAT(error_of([&] { raido::View<int, 2>({-2, -3}, elements); }).message(),
              HasSubstr("[-2][-3]"));
  const Array<int, 2> matrix({2, 3}, std::move(elements));
  EXPECT_EQ(matrix.elements().data(), memory);
  EXPECT_EQ(matrix.at({1, 0}), 4);
  EXPECT_THAT(error_of([&] { matrix.at({0, 3}); }).message(),
              HasSubstr("Index 3 is out of bounds"));
  EXPECT_TRUE(holds(Array(std::vector{true, false}), {true, false}));
}
