// Lists OpenCL's devices, GPUs first, and implements `Gpu` for them. Handles are pointers, and the
// constants are those of CL/cl.h.

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "embed/gpu.h"
#include "support/error.h"

namespace raido::embed {
namespace {

enum Query : std::uint32_t {
  PlatformName = 0x0902,
  DeviceType = 0x1000,
  ComputeUnits = 0x1002,
  MaxGroupSize = 0x1004,
  GlobalMemory = 0x101F,
  LocalMemory = 0x1023,
  DeviceName = 0x102B,
  DeviceVersion = 0x102F,
  Extensions = 0x1030,
  DoubleSupport = 0x1032,
};

constexpr std::uint64_t processor_type = 2;
constexpr std::uint64_t all_types = 0xFFFFFFFF;
constexpr std::uint64_t read_write = 1;
constexpr std::uint32_t blocking = 1;
constexpr std::uint32_t no_events = 0;
constexpr int allocation_failure = -4;
constexpr int out_of_resources = -5;
constexpr int out_of_host_memory = -6;
constexpr int invalid_buffer_size = -61;

/// Looks in the whole process, so that a preloaded implementation such as Oclgrind is used.
template <class Result = int, class... Arguments>
Result call_opencl(const char* name, Arguments... arguments) {
  return call_driver<Result>(RTLD_DEFAULT, name, arguments...);
}

void check_opencl(const char* name, int code) {
  if (code == allocation_failure) {
    throw std::bad_alloc();
  }
  if (code != 0) {
    throw UserError(fmt::format("The OpenCL call {} failed with error {}.", name, code));
  }
}

/// Calls a function that gives a handle, and reports its status through its last parameter.
template <class... Arguments>
void* create(const char* name, Arguments... arguments) {
  int code = 0;
  void* made = call_opencl<void*>(name, arguments..., &code);
  check_opencl(name, code);
  return made;
}

/// Calls a function that lists handles twice: for their number, and then for the handles.
template <class... Arguments>
std::vector<void*> list_handles(const char* name, Arguments... arguments) {
  std::uint32_t count = 0;
  if (call_opencl(name, arguments..., count, nullptr, &count) != 0 || count == 0) {
    return {};
  }
  std::vector<void*> handles(count);
  check_opencl(name, call_opencl(name, arguments..., count, handles.data(), nullptr));
  return handles;
}

/// A number that describes the device, or zero if the device does not know the query.
template <class T>
T number_of(void* device, Query query) {
  T value = 0;
  call_opencl("clGetDeviceInfo", device, query, sizeof value, &value, nullptr);
  return value;
}

std::string text_of(const char* name, void* subject, Query query) {
  std::size_t size = 0;
  call_opencl(name, subject, query, size, nullptr, &size);
  std::vector<char> text(size + 1);
  call_opencl(name, subject, query, size, text.data(), nullptr);
  return text.data();
}

class OpenCL : public Gpu {
 public:
  explicit OpenCL(void* device) : device_(device) {}

  /// A driver may find a buffer's memory only when it is first used. Writing a byte makes it fail
  /// here, where the caller can make room.
  std::uint64_t allocate(std::size_t bytes) override {
    queue();
    int code = 0;
    void* buffer =
        call_opencl<void*>("clCreateBuffer", context_, read_write, bytes, nullptr, &code);
    if (code == 0) {
      code = call_opencl("clEnqueueWriteBuffer", queue_, buffer, blocking, std::size_t{0},
                         std::size_t{1}, "", no_events, nullptr, nullptr);
      if (code == 0) {
        return reinterpret_cast<std::uintptr_t>(buffer);
      }
      call_opencl("clReleaseMemObject", buffer);
    }
    if (code != allocation_failure && code != out_of_resources && code != out_of_host_memory &&
        code != invalid_buffer_size) {
      check_opencl("clCreateBuffer", code);
    }
    return 0;
  }

  void free(std::uint64_t buffer) noexcept override {
    call_opencl("clReleaseMemObject", reinterpret_cast<void*>(buffer));
  }

  void write(std::uint64_t buffer, const void* data, std::size_t bytes) override {
    transfer("clEnqueueWriteBuffer", buffer, 0, data, bytes);
  }

  void read(std::uint64_t buffer, std::size_t offset, void* data, std::size_t bytes) override {
    transfer("clEnqueueReadBuffer", buffer, offset, data, bytes);
  }

  void copy(std::uint64_t to, std::uint64_t from, std::size_t offset, std::size_t bytes) override {
    check_opencl("clEnqueueCopyBuffer",
                 call_opencl("clEnqueueCopyBuffer", queue(), reinterpret_cast<void*>(from),
                             reinterpret_cast<void*>(to), offset, std::size_t{0}, bytes, no_events,
                             nullptr, nullptr));
    finish();
  }

  void clear(std::uint64_t buffer, std::size_t bytes) override {
    check_opencl("clEnqueueFillBuffer",
                 call_opencl("clEnqueueFillBuffer", queue(), reinterpret_cast<void*>(buffer), "",
                             std::size_t{1}, std::size_t{0}, bytes, no_events, nullptr, nullptr));
    finish();
  }

  void finish() override { check_opencl("clFinish", call_opencl("clFinish", queue())); }

  void* queue() override {
    const std::lock_guard lock(mutex_);
    if (queue_ == nullptr) {
      context_ = create("clCreateContext", nullptr, 1U, &device_, nullptr, nullptr);
      queue_ = create("clCreateCommandQueue", context_, device_, std::uint64_t{0});
    }
    return queue_;
  }

 private:
  void transfer(const char* name, std::uint64_t buffer, std::size_t offset, const void* data,
                std::size_t bytes) {
    check_opencl(name, call_opencl(name, queue(), reinterpret_cast<void*>(buffer), blocking, offset,
                                   bytes, data, no_events, nullptr, nullptr));
  }

  void* device_;
  std::mutex mutex_;
  void* context_ = nullptr;
  void* queue_ = nullptr;
};

DeviceState describe(void* platform, void* device) {
  DeviceState state;
  state.name = text_of("clGetDeviceInfo", device, DeviceName);
  state.platform = text_of("clGetPlatformInfo", platform, PlatformName);
  state.version = text_of("clGetDeviceInfo", device, DeviceVersion);
  state.is_gpu = (number_of<std::uint64_t>(device, DeviceType) & processor_type) == 0;
  state.has_f64 = number_of<std::uint64_t>(device, DoubleSupport) != 0;
  state.runs_any_program =
      state.has_f64 &&
      text_of("clGetDeviceInfo", device, Extensions).find("cl_khr_int64_base_atomics") !=
          std::string::npos;
  state.compute_units = number_of<std::int32_t>(device, ComputeUnits);
  state.max_block_size = static_cast<int>(number_of<std::size_t>(device, MaxGroupSize));
  state.memory_bytes = number_of<std::int64_t>(device, GlobalMemory);
  state.local_memory_bytes = number_of<std::int64_t>(device, LocalMemory);
  state.gpu = std::make_unique<OpenCL>(device);
  return state;
}

}  // namespace

std::vector<DeviceState> find_opencl_devices() {
  std::vector<DeviceState> found;
  if (dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) == nullptr) {
    return found;
  }
  for (void* platform : list_handles("clGetPlatformIDs")) {
    for (void* device : list_handles("clGetDeviceIDs", platform, all_types)) {
      found.push_back(describe(platform, device));
    }
  }
  std::stable_partition(found.begin(), found.end(), std::mem_fn(&DeviceInfo::is_gpu));
  return found;
}

}  // namespace raido::embed
