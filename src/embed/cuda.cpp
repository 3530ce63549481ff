// Lists CUDA's devices, through the driver API. The constants are those of cuda.h.

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>

#include "embed/streams.h"

namespace raido::embed {
namespace {

constexpr Vendor nvidia = {.platform = "CUDA",
                           .init = "cuInit",
                           .count_devices = "cuDeviceGetCount",
                           .get_device = "cuDeviceGet",
                           .get_name = "cuDeviceGetName",
                           .get_attribute = "cuDeviceGetAttribute",
                           .get_memory = "cuDeviceTotalMem_v2",
                           .allocate = "cuMemAlloc_v2",
                           .release = "cuMemFree_v2",
                           .write = "cuMemcpyHtoDAsync_v2",
                           .read = "cuMemcpyDtoHAsync_v2",
                           .copy = "cuMemcpyDtoDAsync_v2",
                           .clear = "cuMemsetD8Async",
                           .wait = "cuStreamSynchronize",
                           .wait_for_all_streams = "cuCtxSynchronize",
                           .threads_per_block = 1,
                           .shared_memory_per_block = 8,
                           .processors = 16};

class Cuda : public StreamGpu {
 public:
  using StreamGpu::StreamGpu;

 protected:
  int on_device(const std::function<int()>& work) override {
    if (const int code = call_driver(library_, "cuCtxPushCurrent_v2", context()); code != 0) {
      return code;
    }
    const int code = work();
    void* popped = nullptr;
    call_driver(library_, "cuCtxPopCurrent_v2", &popped);
    return code;
  }

  const char* reason_for(int code) const override {
    const char* reason = nullptr;
    call_driver(library_, "cuGetErrorString", code, &reason);
    return reason;
  }

  std::string version() const override {
    constexpr int capability_major = 75;
    constexpr int capability_minor = 76;
    return fmt::format("{}.{}", attribute(capability_major), attribute(capability_minor));
  }

 private:
  /// The primary context, which other libraries use too. Listing a device does not create it.
  void* context() {
    const std::lock_guard lock(mutex_);
    if (context_ == nullptr) {
      check("cuDevicePrimaryCtxRetain",
            call_driver(library_, "cuDevicePrimaryCtxRetain", &context_, device_));
    }
    return context_;
  }

  std::mutex mutex_;
  void* context_ = nullptr;
};

}  // namespace

std::vector<DeviceState> find_cuda_devices() {
  return list_devices<Cuda>(nvidia, dlopen("libcuda.so.1", RTLD_NOW));
}

}  // namespace raido::embed
