// Implements storage.h, and the functions of raido/detail/leaves.hpp that make and move arrays.

#include "embed/storage.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "embed/errors.h"
#include "embed/instance.h"
#include "ir/scalar.h"
#include "raido/detail/threads.hpp"

namespace raido {
namespace {

using embed::Gpu;
using embed::Placement;

/// Allocates as the run-time system does: aligned for vectors, and in huge pages if it is large.
Placement allocate_on_host(std::size_t bytes) {
  constexpr std::size_t line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  // The block is aligned here, since glibc's aligned allocations do not reuse the holes that they
  // leave.
  auto* memory = static_cast<char*>(std::malloc(bytes + line));
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  if (const std::size_t skipped = -address % huge_page; bytes >= 2 * huge_page) {
    madvise(memory + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
  return {nullptr, address + -address % line, 0, {memory, std::free}};
}

Placement allocate_on_gpu(Gpu* gpu, std::size_t bytes) {
  // An atomic update of a byte takes the word around it.
  const std::size_t capacity = bytes / 4 * 4 + 4;
  std::uint64_t buffer = gpu->allocate(capacity);
  if (buffer == 0) {
    embed::Instance::clear_idle_caches();
    buffer = gpu->allocate(capacity);
  }
  if (buffer == 0) {
    throw embed::OutOfMemory(
        fmt::format("Out of memory: the device has no room for {} more bytes.", bytes));
  }
  return {gpu, buffer, 0, {gpu, [buffer](Gpu* owner) { owner->free(buffer); }}};
}

Placement upload(Gpu* gpu, const void* data, std::size_t bytes) {
  Placement made = allocate_on_gpu(gpu, bytes);
  if (bytes > 0) {
    gpu->write(made.buffer, data, bytes);
  }
  return made;
}

/// The product of the sizes and `factor`, or nothing if a size is negative or it overflows.
std::optional<std::int64_t> product(const detail::Sizes& shape, std::int64_t factor) {
  bool overflows = false;
  bool is_empty = factor == 0;
  for (const std::int64_t size : shape) {
    if (size < 0) {
      return std::nullopt;
    }
    overflows |= __builtin_mul_overflow(factor, size, &factor);
    is_empty |= size == 0;
  }
  return overflows && !is_empty ? std::nullopt : std::optional(factor);
}

}  // namespace

Half::Half(double number)
    : bits(static_cast<std::uint16_t>(ir::Constant::of_float(Scalar::F16, number).bits)) {}

Half::operator float() const {
  return static_cast<float>(ir::Constant{Scalar::F16, bits}.number());
}

std::size_t embed::bytes_of(detail::Element element, const detail::Sizes& shape) {
  const std::optional bytes = product(shape, element == Scalar::Unit ? 0 : size_in_bytes(element));
  return bytes ? *bytes : throw std::bad_alloc();
}

detail::Leaf embed::make_leaf(detail::Element element, detail::Sizes shape, Placement placement,
                              detail::Hold hold) {
  const std::size_t bytes = bytes_of(element, shape);
  return {element, std::move(shape), 0,
          std::make_shared<detail::Storage>(bytes, std::move(placement), hold)};
}

void embed::make_writable(detail::Leaf& leaf, Gpu* gpu) {
  detail::Storage& storage = *leaf.storage;
  const Placement* held = storage.find(gpu);
  Placement own;
  if (held != nullptr && leaf.storage.use_count() == 1 && storage.hold == detail::Hold::Given &&
      held->keeper.use_count() == 1) {
    own = *held;
  } else if (gpu == nullptr) {
    own = storage.fetch();
  } else if (held == nullptr || storage.bytes == 0) {
    own = upload(gpu, storage.place(nullptr).data(), storage.bytes);
  } else {
    own = allocate_on_gpu(gpu, storage.bytes);
    gpu->copy(own.buffer, held->buffer, held->offset, storage.bytes);
  }
  leaf = make_leaf(leaf.element, leaf.shape, std::move(own));
}

namespace detail {

Leaf zero_leaf(const Device& device, Element element, Sizes shape, Location where) {
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; })) {
    throw Error(Error::Kind::Usage,
                fmt::format("An array cannot have the shape [{}].", fmt::join(shape, "][")), where);
  }
  return embed::guarded(where, [&] {
    Gpu* gpu = embed::gpu_of(device);
    const std::size_t bytes = embed::bytes_of(element, shape);
    Placement made = gpu != nullptr ? allocate_on_gpu(gpu, bytes) : allocate_on_host(bytes);
    if (gpu == nullptr) {
      std::memset(made.data(), 0, bytes);
    } else if (bytes > 0) {
      gpu->clear(made.buffer, bytes);
    }
    return embed::make_leaf(element, std::move(shape), std::move(made));
  });
}

const Placement* Storage::find(const Gpu* gpu) const {
  if (first_.gpu == gpu) {
    return &first_;
  }
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(copies_, gpu, &Placement::gpu);
  return found != copies_.end() ? found->get() : nullptr;
}

const Placement& Storage::place(Gpu* gpu) {
  const std::lock_guard lock(mutex_);
  if (const Placement* found = find(gpu)) {
    return *found;
  }
  Placement made = gpu != nullptr ? upload(gpu, place(nullptr).data(), bytes) : fetch();
  return *copies_.emplace_back(std::make_unique<Placement>(std::move(made)));
}

Placement Storage::fetch() const {
  Placement made = allocate_on_host(bytes);
  if (bytes > 0 && first_.gpu != nullptr) {
    first_.gpu->read(first_.buffer, first_.offset, made.data(), bytes);
  } else if (bytes > 0) {
    std::memcpy(made.data(), first_.data(), bytes);
  }
  return made;
}

void check_shape(const Sizes& shape, std::size_t count, Location where) {
  if (product(shape, 1) != static_cast<std::int64_t>(count)) {
    throw Error(Error::Kind::Usage,
                fmt::format("An array of shape [{}] cannot have {} elements.",
                            fmt::join(shape, "]["), count),
                where);
  }
}

std::int64_t element_count(const Sizes& shape) {
  return product(shape, 1).value_or(0);
}

Leaf host_leaf(Element element, Sizes shape, const void* data, Hold hold, Keeper keeper) {
  return embed::make_leaf(element, std::move(shape),
                          {nullptr, reinterpret_cast<std::uintptr_t>(data), 0, std::move(keeper)},
                          hold);
}

Leaf gpu_leaf(Element element, Sizes shape, const Device& device, std::uint64_t address, Hold hold,
              Keeper keeper) {
  return embed::make_leaf(element, std::move(shape),
                          {embed::gpu_of(device), address, 0, std::move(keeper)}, hold);
}

Leaf new_leaf(Element element, Sizes shape) {
  Placement memory = allocate_on_host(embed::bytes_of(element, shape));
  return embed::make_leaf(element, std::move(shape), std::move(memory));
}

void* host_data(const Leaf& leaf, Location where) {
  return embed::guarded(where, [&] { return leaf.storage->place(nullptr).data(); });
}

Leaf unshared_on_host(Leaf leaf, Location where) {
  const Placement* held = leaf.storage->find(nullptr);
  if (leaf.storage.use_count() == 1 && leaf.storage->hold == Hold::Given && held != nullptr &&
      held->keeper.use_count() == 1) {
    return leaf;
  }
  return embed::guarded(
      where, [&] { return embed::make_leaf(leaf.element, leaf.shape, leaf.storage->fetch()); });
}

void stop_borrowing(Leaves& leaves) {
  for (Leaf& leaf : leaves) {
    if (leaf.storage != nullptr && leaf.storage->hold == Hold::Borrowed) {
      leaf = unshared_on_host(std::move(leaf));
    }
  }
}

void place_on(const Device& device, const Leaf& leaf, Location where) {
  embed::guarded(where, [&] { leaf.storage->place(embed::gpu_of(device)); });
}

bool is_on(const Device& device, const Leaf& leaf) {
  return leaf.storage->find(embed::gpu_of(device)) != nullptr;
}

std::uint64_t gpu_address(const Device& device, const Leaf& leaf) {
  return embed::guarded({nullptr, 0}, [&] {
    const Placement& placement = leaf.storage->place(embed::gpu_of(device));
    return placement.buffer + placement.offset;
  });
}

void wait_for_all_streams(const Device& device) {
  embed::guarded({nullptr, 0}, [&] { embed::gpu_of(device)->finish(); });
}

const std::string& type_name(const Sealed& value) {
  return value.type_name;
}

}  // namespace detail
}  // namespace raido
