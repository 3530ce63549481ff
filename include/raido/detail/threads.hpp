// What the templates of explicit kernels ask of the library.
#pragma once

#include "raido/detail/trace.hpp"

namespace raido {

/// The sizes of a grid, in blocks, or of a block, in threads.
struct Extent3 {
  std::int64_t x, y, z;

  Extent3(std::int64_t x, std::int64_t y = 1, std::int64_t z = 1) : x(x), y(y), z(z) {}
};

namespace detail {

// ---- Tracing. A *cell* is a mutable scalar, or one leaf of a mutable array and then its indices.

enum class Coordinate { ThreadIndex, BlockIndex, BlockSize, GridSize };

RAIDO_EXPORT Node coordinate(Coordinate which, int axis);
/// An array for each of the model's leaves.
RAIDO_EXPORT Nodes mutable_array(bool is_shared, const Nodes& model, const Nodes& shape,
                                 Location where);
RAIDO_EXPORT Nodes declare(const Nodes& initial, Location where);
/// Gives the indices, which from now on stand for their check too.
RAIDO_EXPORT Nodes check_indices(Node array, const Nodes& indices, Location where);
/// These take the cells of a value's leaves, which have the same indices.
RAIDO_EXPORT Nodes load(const Nodes& leaves, const Nodes& indices, Location where);
RAIDO_EXPORT void store(const Nodes& leaves, const Nodes& indices, const Nodes& values,
                        Location where);
/// `name` is that of a scalar operation, `exchange`, or `compare_exchange`, for which the expected
/// value comes last. Gives the old value.
RAIDO_EXPORT Node update_atomically(const char* name, Node array, const Nodes& indices,
                                    const Nodes& values, Location where);
RAIDO_EXPORT void barrier(Location where);
RAIDO_EXPORT Nodes shuffle(const Nodes& values, Node lane, Location where);
RAIDO_EXPORT Node vote(Node condition, Location where);

// ---- Running

/// A kernel for one device. It is compiled for each shape of block that it is launched with.
class TracedKernel;

RAIDO_EXPORT std::shared_ptr<TracedKernel> trace_kernel(const Device& device,
                                                        const Slots& parameters, Callback function,
                                                        Location where);

/// An argument's leaves, and if it is a buffer, where the buffer keeps them.
struct KernelArgument {
  Leaves leaves;
  Leaves* buffer = nullptr;
};

RAIDO_EXPORT void launch(TracedKernel& kernel, Extent3 grid, Extent3 block,
                         std::vector<KernelArgument> arguments, Location where);
RAIDO_EXPORT std::string kernel_source(TracedKernel& kernel, Extent3 block, Location where);

/// An array of zeros on the device.
RAIDO_EXPORT Leaf zero_leaf(const Device& device, Element element, Sizes shape, Location where);

}  // namespace detail
}  // namespace raido
