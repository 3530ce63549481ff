#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>

namespace raido::lsp {

/// Work that may be slow, or may never end. It runs in a copy of the process, which sees the
/// workspace as it was at the start and can be stopped at any moment.
class Job {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds time_limit{15};

  /// What `work` prints is collected, but no more than its last `room` bytes.
  Job(const std::function<void()>& work, std::size_t room);
  Job(const Job&) = delete;
  /// Stops it.
  ~Job();

  /// It is ready to read when `advance` has something to do.
  int descriptor() const { return output_; }
  Clock::time_point deadline() const { return deadline_; }

  enum class State : std::uint8_t { Running, Finished, Failed, OutOfTime };

  /// Collects what has been printed, without waiting.
  State advance();
  const std::string& printed() const { return printed_; }

 private:
  pid_t child_ = 0;
  int output_ = -1;
  std::size_t room_;
  Clock::time_point deadline_ = Clock::now() + time_limit;
  std::string printed_;
};

}  // namespace raido::lsp
