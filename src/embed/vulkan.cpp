// Lists Vulkan's devices, GPUs first, and implements `Gpu` for them with the run-time system's own
// code.

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "embed/gpu.h"
#include "runtime/vulkan/device.h"
#include "support/error.h"

namespace raido::embed {
namespace {

class Vulkan : public Gpu {
 public:
  Vulkan(const rd_vk_calls& calls, const rd_vulkan_traits& traits)
      : state_{.calls = calls, .traits = traits, .lock = PTHREAD_MUTEX_INITIALIZER} {}

  std::uint64_t allocate(std::size_t bytes) override {
    std::uint64_t buffer = 0;
    locked([&] { buffer = rd_vulkan_allocate(&state_, bytes); });
    if (buffer == 0) {
      finish();
      locked([&] { buffer = rd_vulkan_allocate(&state_, bytes); });
    }
    return buffer;
  }

  void free(std::uint64_t buffer) noexcept override {
    pthread_mutex_lock(&state_.lock);
    rd_vulkan_free(&state_, buffer);
    pthread_mutex_unlock(&state_.lock);
  }

  void write(std::uint64_t buffer, const void* data, std::size_t bytes) override {
    locked([&] { rd_vulkan_transfer(&state_, buffer, const_cast<void*>(data), bytes, true); });
  }

  void read(std::uint64_t buffer, std::size_t offset, void* data, std::size_t bytes) override {
    locked([&] { rd_vulkan_transfer(&state_, buffer + offset, data, bytes, false); });
    finish();
  }

  void copy(std::uint64_t to, std::uint64_t from, std::size_t offset, std::size_t bytes) override {
    locked([&] { rd_vulkan_copy(&state_, to, from + offset, bytes); });
  }

  void clear(std::uint64_t buffer, std::size_t bytes) override {
    locked([&] { rd_vulkan_clear(&state_, buffer, bytes); });
  }

  void finish() override {
    locked([&] { rd_vulkan_wait(&state_); });
  }

  void* queue() override {
    locked([] {});
    return &state_;
  }

 private:
  /// Opens the device when it is first used.
  void locked(const std::function<void()>& work) {
    pthread_mutex_lock(&state_.lock);
    if (state_.device == nullptr && state_.failed_call == nullptr) {
      rd_vulkan_open(&state_);
    }
    work();
    const char* const failed_call = state_.failed_call;
    pthread_mutex_unlock(&state_.lock);
    if (failed_call != nullptr) {
      throw UserError(
          fmt::format("The Vulkan call {} failed with error {}.", failed_call, state_.error));
    }
  }

  rd_vulkan state_;
};

DeviceState describe(const rd_vk_calls& calls, const rd_vulkan_traits& traits) {
  constexpr std::uint32_t minor_mask = 0x3FF;
  DeviceState state;
  state.name = traits.basic.name;
  state.platform = "Vulkan";
  state.version = fmt::format("{}.{}", traits.basic.api_version >> 22,
                              traits.basic.api_version >> 12 & minor_mask);
  state.is_gpu = !rd_vulkan_is_processor(&traits);
  state.has_f64 = traits.has_f64;
  state.runs_any_program = traits.has_f64 && traits.has_wide_atomics;
  state.max_block_size = static_cast<int>(rd_vulkan_most_threads(&traits));
  state.memory_bytes = static_cast<std::int64_t>(traits.memory_bytes);
  state.local_memory_bytes = traits.basic.most_shared_bytes;
  state.gpu = std::make_unique<Vulkan>(calls, traits);
  return state;
}

}  // namespace

std::vector<DeviceState> find_vulkan_devices() {
  rd_vk_calls calls;
  std::array<rd_vulkan_traits, RD_VULKAN_MOST_DEVICES> all;
  void* const instance = rd_vulkan_start(&calls);
  std::vector<DeviceState> found;
  for (const rd_vulkan_traits& traits : std::span(all).first(
           instance != nullptr ? rd_vulkan_list(&calls, instance, all.data()) : 0)) {
    if (rd_vulkan_missing_basics(&traits) == nullptr) {
      found.push_back(describe(calls, traits));
    }
  }
  std::stable_partition(found.begin(), found.end(), std::mem_fn(&DeviceInfo::is_gpu));
  return found;
}

}  // namespace raido::embed
