#pragma once

// What the library needs from a GPU's driver to hold arrays between calls. Running kernels is the
// job of each program's own run-time system.

#include <memory>

#include "raido/detail/leaves.hpp"

namespace raido::embed {

/// The memory of a GPU, for arrays that belong to no program. Programs on the
/// device use the same context and queue, so they can all use its buffers. Failures are UserErrors.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// Gives a buffer, or 0 if the device is full.
  virtual std::uint64_t allocate(std::size_t bytes) = 0;
  virtual void free(std::uint64_t buffer) noexcept = 0;
  /// These return when the data has moved.
  virtual void write(std::uint64_t buffer, const void* data, std::size_t bytes) = 0;
  virtual void read(std::uint64_t buffer, std::size_t offset, void* data, std::size_t bytes) = 0;
  virtual void copy(std::uint64_t to, std::uint64_t from, std::size_t offset,
                    std::size_t bytes) = 0;
  /// Fills it with zeros.
  virtual void clear(std::uint64_t buffer, std::size_t bytes) = 0;
  /// Waits for all that is queued, on the streams of other libraries too.
  virtual void finish() = 0;
  /// OpenCL's command queue, or Vulkan's `rd_vulkan`; null for the others.
  virtual void* queue() { return nullptr; }
};

/// What a `Device` refers to. It lasts as long as the process.
struct DeviceState : DeviceInfo {
  std::unique_ptr<Gpu> gpu;      ///< Null on the host.
  bool runs_any_program = true;  ///< It has double precision and 64-bit atomics.
};

inline Gpu* gpu_of(const Device& device) {
  return static_cast<const DeviceState&>(device.info()).gpu.get();
}

/// These give no devices if the driver is not installed.
std::vector<DeviceState> find_cuda_devices();
std::vector<DeviceState> find_hip_devices();
std::vector<DeviceState> find_opencl_devices();
std::vector<DeviceState> find_vulkan_devices();

/// Looks a function up in a driver. Throws a UserError if it is missing.
void* driver_function(void* library, const char* name);

/// Calls a driver's function, which takes exactly these types. Drivers are loaded at run time, so
/// that the library can be built and used without them.
template <class Result = int, class... Arguments>
Result call_driver(void* library, const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(driver_function(library, name))(arguments...);
}

}  // namespace raido::embed
