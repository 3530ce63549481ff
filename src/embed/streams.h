#pragma once

// CUDA and HIP have the same calls for memory, under other names. cuda.cpp and hip.cpp each add
// what is the vendor's own.

#include <functional>

#include "embed/gpu.h"

namespace raido::embed {

/// A vendor's names for its functions, and its numbers for a device's attributes.
struct Vendor {
  const char* platform;
  const char *init, *count_devices, *get_device, *get_name, *get_attribute, *get_memory;
  const char *allocate, *release, *write, *read, *copy, *clear, *wait, *wait_for_all_streams;
  int threads_per_block, shared_memory_per_block, processors;
};

/// A device whose work goes to its default stream.
class StreamGpu : public Gpu {
 public:
  StreamGpu(const Vendor& vendor, void* library) : library_(library), vendor_(vendor) {}

  /// Takes the device with this index, and fills in its description.
  void open(int index, DeviceInfo& info);

  std::uint64_t allocate(std::size_t bytes) override;
  void free(std::uint64_t buffer) noexcept override;
  void write(std::uint64_t buffer, const void* data, std::size_t bytes) override;
  void read(std::uint64_t buffer, std::size_t offset, void* data, std::size_t bytes) override;
  void copy(std::uint64_t to, std::uint64_t from, std::size_t offset, std::size_t bytes) override;
  void clear(std::uint64_t buffer, std::size_t bytes) override;
  void finish() override;

 protected:
  /// Calls `work` with the device current, and gives its status. The thread is left with the device
  /// that it had.
  virtual int on_device(const std::function<int()>& work) = 0;
  /// May give null.
  virtual const char* reason_for(int code) const = 0;
  virtual std::string version() const = 0;

  void check(const char* name, int code) const;
  int attribute(int which) const;

  void* library_;
  int device_ = 0;

 private:
  /// Queues a call on the default stream, and waits for it.
  template <class... Arguments>
  void run(const char* name, Arguments... arguments);

  const Vendor& vendor_;
};

/// Lists the devices of a driver, which may be null.
template <class VendorGpu>
std::vector<DeviceState> list_devices(const Vendor& vendor, void* library) {
  int count = 0;
  if (library == nullptr || call_driver(library, vendor.init, 0U) != 0 ||
      call_driver(library, vendor.count_devices, &count) != 0) {
    return {};
  }
  std::vector<DeviceState> found(count);
  for (int index = 0; index < count; ++index) {
    auto gpu = std::make_unique<VendorGpu>(vendor, library);
    gpu->open(index, found[index]);
    found[index].gpu = std::move(gpu);
  }
  return found;
}

}  // namespace raido::embed
