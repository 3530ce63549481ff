// Lists HIP's devices. The constants are those of hip_runtime_api.h, from ROCm 6 on.

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "embed/streams.h"

namespace raido::embed {
namespace {

constexpr Vendor amd = {.platform = "HIP",
                        .init = "hipInit",
                        .count_devices = "hipGetDeviceCount",
                        .get_device = "hipDeviceGet",
                        .get_name = "hipDeviceGetName",
                        .get_attribute = "hipDeviceGetAttribute",
                        .get_memory = "hipDeviceTotalMem",
                        .allocate = "hipMalloc",
                        .release = "hipFree",
                        .write = "hipMemcpyHtoDAsync",
                        .read = "hipMemcpyDtoHAsync",
                        .copy = "hipMemcpyDtoDAsync",
                        .clear = "hipMemsetD8Async",
                        .wait = "hipStreamSynchronize",
                        .wait_for_all_streams = "hipDeviceSynchronize",
                        .threads_per_block = 56,
                        .shared_memory_per_block = 74,
                        .processors = 63};

class Hip : public StreamGpu {
 public:
  using StreamGpu::StreamGpu;

 protected:
  int on_device(const std::function<int()>& work) override {
    int earlier = 0;
    call_driver(library_, "hipGetDevice", &earlier);
    if (const int code = call_driver(library_, "hipSetDevice", device_); code != 0) {
      return code;
    }
    const int code = work();
    call_driver(library_, "hipSetDevice", earlier);
    return code;
  }

  const char* reason_for(int code) const override {
    return call_driver<const char*>(library_, "hipGetErrorString", code);
  }

  /// The architecture, such as `gfx90a`, without its features.
  std::string version() const override {
    struct Properties {  // hipDeviceProp_tR0600
      std::array<std::uint64_t, 145> before;
      std::array<char, 256> architecture;
      std::array<std::uint64_t, 7> after;
    } properties{};
    check("hipGetDeviceProperties",
          call_driver(library_, "hipGetDevicePropertiesR0600", &properties, device_));
    const std::string name = properties.architecture.data();
    return name.substr(0, name.find(':'));
  }
};

/// A program asks for the library by name, and so gets the one that is loaded here.
void* load_hip() {
  std::vector<std::string> folders = {""};
  for (const char* variable : {"HIP_PATH", "ROCM_PATH", "CONDA_PREFIX"}) {
    if (const char* root = std::getenv(variable)) {
      folders.push_back(fmt::format("{}/lib/", root));
    }
  }
  folders.emplace_back("/opt/rocm/lib/");
  for (const std::string& folder : folders) {
    for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6"}) {
      if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) {
        return library;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::vector<DeviceState> find_hip_devices() {
  return list_devices<Hip>(amd, load_hip());
}

}  // namespace raido::embed
