#pragma once

// Descriptions of the machines that Raido compiles for. They are data: a pass asks what the machine
// has and what things cost there, never which machine it is.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/scalar.h"

namespace raido::target {

/// A processor's vector unit and caches. Generated C suits any processor, so its true number of
/// lanes is known only to the C compiler, and these describe a typical one. Costs are in cycles.
struct Processor {
  bool has_vectors = true;
  /// The costs of vector code are for this many lanes.
  int lanes = 16;
  /// The bytes of one lane. A wider value takes two registers.
  int lane_bytes = 4;
  /// The registers that a tile may fill with sums, which leaves room for its operands.
  int tile_registers = 12;
  /// The independent sums that it takes to hide the latency of an addition, in registers.
  int sums_in_flight = 4;
  /// The runs of consecutive loads that it foresees as well by itself as with prefetches.
  int followed_streams = 3;
  int prefetch_bytes = 2048;  ///< How far ahead of such a run a prefetch goes.
  /// The greatest constant stride that is loaded by shuffling whole vectors.
  int widest_spacing = 4;
  /// The iterations whose scalar state stays in the first-level cache.
  int cached_iterations = 1024;
  /// The most bytes that the arrays of the iterations in all lanes should take together.
  std::int64_t cached_bytes = 1 << 20;
  /// Up to this many, the arrays are still worth interleaving, though the code is that much slower.
  std::int64_t uncached_bytes = 16 << 20;
  double uncached_slowdown = 2.5;
  /// The most bytes of one iteration's array that go on the stack.
  std::int64_t stack_bytes = 1024;

  double scalar_access = 0.5;
  double vector_access = 1.25;  ///< For each register of consecutive elements.
  double gather = 36;           ///< Or a scatter.
  double vector_operation = 0.7;
  double dependent_load = 9;  ///< Of an element whose address comes from the iteration before.
  double look_ahead = 120;    ///< The longest chain of operations that it overlaps with the next.
  double varying_branch = 2;  ///< Testing whether any lane takes a side.
  double scalar_library_call = 20;
  double vector_library_call = 35;
  double scalar_integer_division = 8;
  double vector_integer_division = 20;
  bool divides_large_lanes = true;  ///< Otherwise lanes gain nothing on numbers beyond 2^50.
  /// The work below which waking other threads costs more than it saves.
  double worth_sharing = 12000;

  /// How many registers a vector of this type takes.
  int registers_for(Scalar type) const { return size_in_bytes(type) > lane_bytes ? 2 : 1; }
};

/// A processor without AVX-512. Its masks take vector registers, and it gathers lane by lane.
inline constexpr Processor eight_lanes{.lanes = 8,
                                       .gather = 22,
                                       .varying_branch = 6,
                                       .vector_library_call = 25,
                                       .vector_integer_division = 14,
                                       .divides_large_lanes = false};

/// WebAssembly's vectors have 128 bits on every processor. They have no masks and no gathers, and
/// the engine keeps a few registers for itself.
inline constexpr Processor four_lanes{.lanes = 4,
                                      .tile_registers = 8,
                                      .vector_access = 0.6,
                                      .gather = 10,
                                      .vector_operation = 0.45,
                                      .varying_branch = 5,
                                      .vector_library_call = 22,
                                      .vector_integer_division = 14,
                                      .divides_large_lanes = false};

/// The threads of a block along each of the three axes of an explicit kernel.
struct BlockShape {
  int x = 1, y = 1, z = 1;

  int threads() const { return x * y * z; }
  auto operator<=>(const BlockShape&) const = default;
};

/// The language of a GPU's kernels.
enum class Dialect : std::uint8_t { OpenCL, Cuda, Hip, Glsl };

struct Gpu {
  Dialect dialect;
  /// A warp's threads can pass values to each other without shared memory.
  bool has_shuffles;
  /// A block may wait for another that has started.
  bool blocks_may_wait;
  /// A thread has registers to spare for taller tiles, and for keeping what it has read.
  bool has_many_registers;
  /// The bytes that a thread can move with one instruction; 0 if nothing is gained by trying.
  int widest_access;

  // The bytes that a kernel keeps in shared memory for each thread or warp, however wide its
  // elements are. With these, blocks of 1024 threads fit CUDA's 48 KiB, and blocks of 256 fit the
  // 32 KiB that OpenCL promises. They also leave room for a block's own arrays.
  int most_staged_bytes;
  int most_offered_bytes = 48;
  int most_warp_bytes = 128;

  /// The bytes that a program's tables of constants may take together.
  std::int64_t most_constant_bytes;

  /// The threads in a warp, which AMD calls a wavefront. Plans are for the widest, since they then
  /// suit the others too. Where devices differ, kernels learn the width when they are compiled.
  int narrowest_warp = 32;
  int warp = 32;
  /// A loop on the host gains from starting the launches of several trips together.
  bool has_graphs = false;
  /// Otherwise a kernel can view its own and its block's arrays only as they were declared, has no
  /// `goto`, and has atomic updates only of whole integer words.
  bool has_pointers = true;
  /// An element of a shared array takes at least this many bytes.
  int narrowest_shared = 1;
  /// The most elements of an array that a thread keeps to itself, and not on the heap.
  int private_elements = 64;
  /// The side of a tile that is transposed.
  int square = 32;

  /// In a tiled contraction, a block's threads stand in rows of `tile_threads`. Each keeps a square
  /// of results with side `tile_registers`, and the block loads `tile_steps` terms at once.
  int tile_threads = 16;
  int tile_registers = 4;
  int tile_steps = 16;
  int largest_tiled_block = 256;
  /// Where the usual block is smaller than this, a tiled kernel has this many threads instead.
  int smallest_tiled_block = 0;

  int shared_size(Scalar element) const {
    return std::max(size_in_bytes(element), narrowest_shared);
  }
};

struct Target {
  std::string_view name;  ///< That of its subcommand.
  bool has_threads = false;
  Processor processor;
  /// Code runs on this one too, and uses lanes there only where they win there.
  Processor narrower = eight_lanes;
  std::optional<Gpu> gpu;
  /// Its C goes to Emscripten, and its libraries are called from JavaScript.
  bool is_webassembly = false;
};

inline constexpr Target c{"c"};
inline constexpr Target multicore{"multicore", true};
inline constexpr Target wasm{
    .name = "wasm", .processor = four_lanes, .narrower = four_lanes, .is_webassembly = true};
inline constexpr Target wasm_multicore{.name = "wasm-multicore",
                                       .has_threads = true,
                                       .processor = four_lanes,
                                       .narrower = four_lanes,
                                       .is_webassembly = true};
inline constexpr Target opencl{
    .name = "opencl",
    .gpu = Gpu{.dialect = Dialect::OpenCL,
               .has_shuffles = false,
               .blocks_may_wait = false,
               .has_many_registers = false,
               .widest_access = 0,
               .most_staged_bytes = 28,
               // OpenCL promises 64 KiB, of which its compiler takes some.
               .most_constant_bytes = 48 << 10}};
inline constexpr Target cuda{.name = "cuda",
                             .gpu = Gpu{.dialect = Dialect::Cuda,
                                        .has_shuffles = true,
                                        .blocks_may_wait = true,
                                        .has_many_registers = true,
                                        .widest_access = 16,
                                        .most_staged_bytes = 32,
                                        .most_constant_bytes = INT64_MAX,
                                        .has_graphs = true}};
/// HIP has the kernels of CUDA, with wider warps and without graphs.
inline constexpr Target hip = [] {
  Gpu gpu = *cuda.gpu;
  gpu.dialect = Dialect::Hip;
  gpu.warp = 64;
  gpu.has_graphs = false;
  return Target{.name = "hip", .gpu = gpu};
}();
inline constexpr Target vulkan{.name = "vulkan",
                               .gpu = Gpu{.dialect = Dialect::Glsl,
                                          .has_shuffles = false,
                                          .blocks_may_wait = false,
                                          .has_many_registers = false,
                                          .widest_access = 0,
                                          .most_staged_bytes = 28,
                                          // A driver may copy a table for each thread.
                                          .most_constant_bytes = 1 << 10,
                                          .has_pointers = false,
                                          .narrowest_shared = 4,
                                          // A processor's usual block holds no tile.
                                          .smallest_tiled_block = 64}};

/// Null if there is none.
const Target* target_named(std::string_view name);

/// Whether processors have the operation for whole vectors. The others go lane by lane.
bool has_vector_form(ir::Op op, Scalar operand, Scalar result);

/// Whether a GPU can apply the operation to memory with one atomic update.
bool has_device_atomic(ir::Op op, Scalar type);
/// The same for a processor.
bool has_host_atomic(ir::Op op, Scalar type);

}  // namespace raido::target
