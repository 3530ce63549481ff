#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "raido/error.hpp"

namespace raido {

enum class Backend { Interpreter, C, Multicore, OpenCL, Cuda, Hip, Vulkan };

/// `interpreter`, `c`, `multicore`, `opencl`, `cuda`, `hip` or `vulkan`.
RAIDO_EXPORT const char* backend_name(Backend backend);

struct DeviceInfo {
  Backend backend = Backend::C;
  int index = 0;  ///< Among the back end's devices. Processors come after GPUs.
  std::string name;
  std::string platform;
  /// OpenCL's or Vulkan's version, a CUDA compute capability such as `9.0`, or for HIP, `gfx90a` or
  /// so.
  std::string version;
  bool is_gpu = false;  ///< Or another accelerator.
  bool has_f64 = true;
  int compute_units = 1;
  int max_block_size = 1;
  std::int64_t memory_bytes = 0;
  std::int64_t local_memory_bytes = 0;  ///< That the threads of a block share.
};

/// Where a function runs. Cheap to copy.
class RAIDO_EXPORT Device {
 public:
  /// Throws an Error if there is no such device.
  explicit Device(Backend backend, int index = 0, Location where = {});

  const DeviceInfo& info() const { return *info_; }
  Backend backend() const { return info_->backend; }

  /// How many threads `Multicore` uses; 0 for all the processors that the process may use.
  int threads() const { return threads_; }
  Device with_threads(int threads, Location where = {}) const;

  bool operator==(const Device&) const = default;

 private:
  const DeviceInfo* info_;
  int threads_ = 0;
};

/// None if the back end's driver is not installed.
RAIDO_EXPORT std::vector<Device> devices(Backend backend);
RAIDO_EXPORT std::vector<Device> devices();

/// The first CUDA or HIP device, else the first OpenCL GPU that can run any program, else
/// `Multicore`.
RAIDO_EXPORT Device best_device();

}  // namespace raido
