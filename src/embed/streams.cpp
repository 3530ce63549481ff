#include "embed/streams.h"

#include <fmt/format.h>

#include "support/error.h"

namespace raido::embed {

void StreamGpu::check(const char* name, int code) const {
  if (code != 0) {
    const char* reason = reason_for(code);
    throw UserError(fmt::format("The {} call {} failed with error {}: {}.", vendor_.platform, name,
                                code, reason != nullptr ? reason : "unknown"));
  }
}

int StreamGpu::attribute(int which) const {
  int value = 0;
  check(vendor_.get_attribute,
        call_driver(library_, vendor_.get_attribute, &value, which, device_));
  return value;
}

void StreamGpu::open(int index, DeviceInfo& info) {
  const auto ask = [&](const char* function, auto... arguments) {
    check(function, call_driver(library_, function, arguments...));
  };
  char name[256] = "";
  std::size_t memory = 0;
  ask(vendor_.get_device, &device_, index);
  ask(vendor_.get_name, name, static_cast<int>(sizeof name), device_);
  ask(vendor_.get_memory, &memory, device_);
  info.name = name;
  info.platform = vendor_.platform;
  info.version = version();
  info.is_gpu = true;
  info.compute_units = attribute(vendor_.processors);
  info.max_block_size = attribute(vendor_.threads_per_block);
  info.memory_bytes = static_cast<std::int64_t>(memory);
  info.local_memory_bytes = attribute(vendor_.shared_memory_per_block);
}

template <class... Arguments>
void StreamGpu::run(const char* name, Arguments... arguments) {
  check(name, on_device([&] {
          const int code = call_driver(library_, name, arguments..., nullptr);
          return code != 0 ? code : call_driver(library_, vendor_.wait, nullptr);
        }));
}

std::uint64_t StreamGpu::allocate(std::size_t bytes) {
  constexpr int out_of_memory = 2;
  std::uint64_t buffer = 0;
  const int code =
      on_device([&] { return call_driver(library_, vendor_.allocate, &buffer, bytes); });
  check(vendor_.allocate, code == out_of_memory ? 0 : code);
  return code == 0 ? buffer : 0;
}

void StreamGpu::free(std::uint64_t buffer) noexcept {
  on_device([&] { return call_driver(library_, vendor_.release, buffer); });
}

void StreamGpu::write(std::uint64_t buffer, const void* data, std::size_t bytes) {
  run(vendor_.write, buffer, data, bytes);
}

void StreamGpu::read(std::uint64_t buffer, std::size_t offset, void* data, std::size_t bytes) {
  run(vendor_.read, data, buffer + offset, bytes);
}

void StreamGpu::copy(std::uint64_t to, std::uint64_t from, std::size_t offset, std::size_t bytes) {
  run(vendor_.copy, to, from + offset, bytes);
}

void StreamGpu::clear(std::uint64_t buffer, std::size_t bytes) {
  run(vendor_.clear, buffer, static_cast<unsigned char>(0), bytes);
}

void StreamGpu::finish() {
  check(vendor_.wait_for_all_streams,
        on_device([&] { return call_driver(library_, vendor_.wait_for_all_streams); }));
}

}  // namespace raido::embed
