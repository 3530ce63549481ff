#include "support/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>

namespace raido {
namespace {

void show_until_stopped(const std::stop_token& stop, const std::string& activity) {
  constexpr int quiet_seconds = 2;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  const auto is_stopped = [&] { return stop.stop_requested(); };
  int seconds = 0;
  while (!timer.wait_for(lock, stop, std::chrono::seconds(1), is_stopped)) {
    if (++seconds >= quiet_seconds) {
      // The cursor goes back, so that a message from another program overwrites the line.
      fmt::print(stderr, "{}: {} s\r", activity, seconds);
    }
  }
  if (seconds >= quiet_seconds) {
    fmt::print(stderr, "\x1b[K");
  }
}

}  // namespace

Progress::Progress(std::string activity) {
  if (isatty(STDERR_FILENO) != 0) {
    thread_ = std::jthread(show_until_stopped, std::move(activity));
  }
}

}  // namespace raido
