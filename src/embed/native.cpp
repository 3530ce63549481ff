// Runs a module as machine code, in a shared object with the interface of runtime/hosts/embedded.h.

#include <algorithm>

#include "driver/c_compiler.h"
#include "driver/cache.h"
#include "embed/executor.h"
#include "embed/instance.h"
#include "embed/storage.h"
#include "support/file.h"

namespace raido::embed {
namespace {

using detail::Hold;
using detail::Leaf;
using detail::Leaves;

/// Whether another argument lies in the same memory, as two views of one NumPy array may.
bool overlaps_another(const Leaf& leaf, const Placement& own, const Leaves& arguments) {
  return std::ranges::any_of(arguments, [&](const Leaf& other) {
    const Placement* theirs =
        &other != &leaf && other.storage != nullptr ? other.storage->find(own.gpu) : nullptr;
    return theirs != nullptr &&
           theirs->buffer + theirs->offset < own.buffer + own.offset + leaf.storage->bytes &&
           own.buffer + own.offset < theirs->buffer + theirs->offset + other.storage->bytes;
  });
}

rd_exchange exchange_for(const detail::Place& place) {
  return {.shape = const_cast<std::int64_t*>(place.shape.data()),
          .data = place.is_on_gpu ? nullptr : reinterpret_cast<void*>(place.address),
          .buffer = place.is_on_gpu ? place.address : 0,
          .access = RD_SHARE};
}

class Native : public Executor {
 public:
  Native(const Device& device, SharedObject code)
      : device_(device), gpu_(gpu_of(device)), code_(std::move(code)) {
    instances_.push_back(std::make_shared<Instance>(code_, device_));
  }

  Leaves call(int index, const detail::EntryPoint& entry, const Leaves& arguments,
              detail::StopFlag stop) override {
    if (gpu_ != nullptr) {
      refuse_gpu_after_fork();
    }
    const std::vector<detail::Type::Leaf>& types = entry.result.type.leaves;
    std::vector<rd_exchange> exchanges;
    exchanges.reserve(arguments.size() + types.size());
    for (const detail::Parameter& parameter : entry.parameters) {
      for (std::size_t leaf = 0; leaf < parameter.type.leaves.size(); ++leaf) {
        exchanges.push_back(lend(arguments[exchanges.size()], parameter.is_consumed, arguments));
      }
    }
    Leaves results(types.size());
    for (std::size_t leaf = 0; leaf < types.size(); ++leaf) {
      results[leaf] = {types[leaf].element, detail::Sizes(types[leaf].rank)};
      exchanges.push_back({.shape = results[leaf].shape.data()});
    }
    rd_exchange* given = exchanges.data() + arguments.size();
    auto [instance, lock] = acquire(stop);
    instance->call(std::move(lock), index, exchanges.data(), given, {.stop = stop});
    for (Leaf& result : results) {
      receive(result, *given++, instance, arguments);
    }
    return results;
  }

  void fill(const detail::Invocation& invocation) override {
    if (gpu_ != nullptr) {
      refuse_gpu_after_fork();
    }
    std::vector<rd_exchange> exchanges;
    exchanges.reserve(invocation.arguments.size() + invocation.results.size());
    for (const auto places : {invocation.arguments, invocation.results}) {
      std::ranges::transform(places, std::back_inserter(exchanges), exchange_for);
    }
    auto [instance, lock] = acquire(invocation.stop);
    instance->call(std::move(lock), 0, exchanges.data(), &exchanges[invocation.arguments.size()],
                   {invocation.stop, invocation.stream, /*has_places=*/true});
  }

  std::string kernel_source() const override {
    return gpu_ != nullptr ? code_->kernel_source() : "";
  }

 private:
  /// Describes an argument to the program, and decides whether the call may use its memory in
  /// place. An argument that the entry point consumes is copied, unless nothing else can see its
  /// memory.
  rd_exchange lend(const Leaf& leaf, bool is_consumed, const Leaves& arguments) const {
    rd_exchange lent{leaf.scalar, const_cast<std::int64_t*>(leaf.shape.data())};
    if (leaf.shape.empty()) {
      return lent;
    }
    detail::Storage& storage = *leaf.storage;
    const bool is_last_use = leaf.storage.use_count() == 1;
    // An array that nobody keeps is not worth a device buffer of its own. It is copied to one of
    // the program's, which the program's allocator reuses.
    if (storage.bytes == 0 || (gpu_ != nullptr && is_last_use && storage.find(gpu_) == nullptr)) {
      lent.data = storage.place(nullptr).data();
      lent.access = RD_COPY;
      return lent;
    }
    const Placement& placement = storage.place(gpu_);
    const bool may_overwrite = is_consumed && storage.hold == Hold::Given && is_last_use &&
                               placement.keeper.use_count() == 1 &&
                               !overlaps_another(leaf, placement, arguments);
    lent.access = is_consumed && !may_overwrite    ? RD_COPY
                  : storage.hold == Hold::Borrowed ? RD_BORROW
                                                   : RD_SHARE;
    lent.data = gpu_ != nullptr ? nullptr : placement.data();
    lent.buffer = gpu_ != nullptr ? placement.buffer : 0;
    lent.offset = placement.offset;
    return lent;
  }

  /// Fills in a result, which keeps alive either the argument that it lies in or its own block.
  void receive(Leaf& result, const rd_exchange& given, const std::shared_ptr<Instance>& instance,
               const Leaves& arguments) const {
    if (result.shape.empty()) {
      result.scalar = given.scalar;
      return;
    }
    Placement placement{
        gpu_, gpu_ != nullptr ? given.buffer : reinterpret_cast<std::uintptr_t>(given.data),
        given.offset};
    if (given.lender >= 0) {
      placement.keeper = arguments[given.lender].storage->find(gpu_)->keeper;
    } else {
      placement.keeper = {given.block, [instance](void* block) { instance->give_back(block); }};
    }
    result = make_leaf(result.element, std::move(result.shape), std::move(placement));
  }

  /// Gives an instance, with the lock on its `busy`. Sequential code gets an instance for each
  /// thread that calls it at once. Any other code fills its device, so its callers take turns.
  std::pair<std::shared_ptr<Instance>, Turn> acquire(detail::StopFlag stop) {
    std::unique_lock lock(mutex_);
    std::erase_if(instances_, std::mem_fn(&Instance::is_inherited));
    for (const std::shared_ptr<Instance>& instance : instances_) {
      if (std::unique_lock idle(instance->busy, std::try_to_lock); idle) {
        return {instance, std::move(idle)};
      }
    }
    if (instances_.empty() || device_.backend() == Backend::C) {
      instances_.push_back(std::make_shared<Instance>(code_, device_));
    }
    const std::shared_ptr<Instance> chosen = instances_.back();
    lock.unlock();
    Turn turn(chosen->busy, std::defer_lock);
    while (!turn.try_lock_for(std::chrono::milliseconds(10))) {
      if (stop != nullptr && *stop != 0) {
        throw Cancelled();
      }
    }
    return {chosen, std::move(turn)};
  }

  Device device_;
  Gpu* gpu_;
  SharedObject code_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Instance>> instances_;
};

}  // namespace

std::unique_ptr<Executor> load_native(const Device& device, const std::string& key,
                                      const std::function<const api::Generated&()>& generate) {
  const driver::CCompiler compiler(driver::CCompiler::Output::SharedObject);
  const driver::CacheEntry entry(backend_name(device.backend()), "so", compiler.identity() + key);
  const std::string path = entry.fetch([&](const std::string& output) {
    const api::Generated& generated = generate();
    write_file(output + ".c", generated.source);
    compiler.build(generated, output + ".c", output);
  });
  return std::make_unique<Native>(device, open_shared_object(path));
}

}  // namespace raido::embed
