// Implements raido/device.hpp: lists the devices of each back end, and chooses the best.

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "embed/errors.h"
#include "embed/gpu.h"
#include "runtime/threads/processors.h"
#include "support/error.h"

namespace raido {
namespace {

using embed::DeviceState;

std::string processor_name() {
  std::ifstream information("/proc/cpuinfo");
  for (std::string line; std::getline(information, line) && !line.empty();) {
    if (line.starts_with("model name")) {
      return line.substr(std::min(line.find(':') + 2, line.size()));
    }
  }
  return "Processor";
}

std::vector<DeviceState> host_device(Backend backend) {
  std::vector<DeviceState> one(1);
  one[0].name = processor_name();
  one[0].platform = "Host";
  one[0].memory_bytes = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  one[0].compute_units = backend == Backend::Multicore ? rd_available_processors() : 1;
  return one;
}

/// Linux's GPU drivers are reached through these files. Without any, OpenCL can offer only the
/// processor, and loading it to find that out may take a tenth of a second.
bool may_have_gpu() {
  constexpr std::array files = {"/dev/dri",   "/dev/nvidiactl", "/dev/kfd",     "/dev/dxg",
                                "/dev/accel", "/dev/mali0",     "/dev/kgsl-3d0"};
  return std::ranges::any_of(files, [](const char* path) { return access(path, F_OK) == 0; });
}

std::vector<DeviceState> find_devices(Backend backend) {
  switch (backend) {
    case Backend::Cuda: return embed::find_cuda_devices();
    case Backend::Hip: return embed::find_hip_devices();
    case Backend::Vulkan: return embed::find_vulkan_devices();
    case Backend::OpenCL: return embed::find_opencl_devices();
    default: return host_device(backend);
  }
}

const char* advice_without_devices(Backend backend) {
  switch (backend) {
    case Backend::Cuda:
      return "There is no CUDA device. Check nvidia-smi and CUDA_VISIBLE_DEVICES.";
    case Backend::Hip:
      return "There is no HIP device. Install ROCm 6 or later, and check rocminfo, HIP_PATH and "
             "HIP_VISIBLE_DEVICES.";
    case Backend::Vulkan:
      return "There is no Vulkan device that has version 1.2, buffer addresses and 64-bit "
             "integers. Install Vulkan's loader and your GPU's driver, and check vulkaninfo.";
    default:
      return "There is no OpenCL device. Install an OpenCL loader and your GPU's driver, or PoCL "
             "to run on the processor.";
  }
}

/// The devices of a back end, whose driver is loaded only when it is first asked for. The list is
/// never freed, since static arrays may still use their devices while the process exits.
template <Backend backend>
const std::vector<DeviceState>& states() {
  static const auto& found = *[] {
    auto* all = new std::vector(find_devices(backend));
    for (int index = 0; index < std::ssize(*all); ++index) {
      (*all)[index].backend = backend;
      (*all)[index].index = index;
    }
    return all;
  }();
  return found;
}

const std::vector<DeviceState>& states(Backend backend, Location where) {
  constexpr std::array finders = {states<Backend::Interpreter>, states<Backend::C>,
                                  states<Backend::Multicore>,   states<Backend::OpenCL>,
                                  states<Backend::Cuda>,        states<Backend::Hip>,
                                  states<Backend::Vulkan>};
  return embed::guarded(where, finders.at(static_cast<int>(backend)));
}

}  // namespace

void* embed::driver_function(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) {
    throw UserError(fmt::format("The GPU driver has no function {}; install a newer one.", name));
  }
  return function;
}

const char* backend_name(Backend backend) {
  constexpr std::array names = {"interpreter", "c", "multicore", "opencl", "cuda", "hip", "vulkan"};
  return names.at(static_cast<int>(backend));
}

Device::Device(Backend backend, int index, Location where) {
  const std::vector<DeviceState>& all = states(backend, where);
  if (all.empty()) {
    throw Error(Error::Kind::Environment, advice_without_devices(backend), where);
  }
  if (index < 0 || index >= std::ssize(all)) {
    throw Error(Error::Kind::Environment,
                fmt::format("There is no {} device {}; they are numbered from 0 to {}.",
                            backend_name(backend), index, all.size() - 1),
                where);
  }
  info_ = &all[index];
}

Device Device::with_threads(int threads, Location where) const {
  if (threads < 0) {
    throw Error(Error::Kind::Usage, fmt::format("There cannot be {} threads.", threads), where);
  }
  Device changed = *this;
  changed.threads_ = threads;
  return changed;
}

std::vector<Device> devices(Backend backend) {
  std::vector<Device> all;
  for (const DeviceState& state : states(backend, {nullptr, 0})) {
    all.emplace_back(backend, state.index);
  }
  return all;
}

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const Backend backend : {Backend::Cuda, Backend::Hip, Backend::OpenCL, Backend::Vulkan,
                                Backend::Multicore, Backend::C, Backend::Interpreter}) {
    const std::vector<Device> more = devices(backend);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

Device best_device() {
  for (const Backend backend : {Backend::Cuda, Backend::Hip, Backend::OpenCL, Backend::Vulkan}) {
    // The program is not known yet, so a GPU that cannot run every program is passed over.
    for (const Device& device :
         backend == Backend::Cuda || may_have_gpu() ? devices(backend) : std::vector<Device>()) {
      if (device.info().is_gpu && static_cast<const DeviceState&>(device.info()).runs_any_program) {
        return device;
      }
    }
  }
  return Device(Backend::Multicore);
}

}  // namespace raido
