#include "lsp/job.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

namespace raido::lsp {
namespace {

/// An example that asks for more should fail, and not take the machine's memory from the editor.
constexpr rlim_t memory_limit = rlim_t{4} << 30;

[[noreturn]] void run_as_child(const std::function<void()>& work, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit limit{memory_limit, memory_limit};
  setrlimit(RLIMIT_DATA, &limit);
  // The editor's keystrokes come first.
  setpriority(PRIO_PROCESS, 0, 10);
  close(STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
  std::fflush(stdout);
  _exit(0);
}

}  // namespace

Job::Job(const std::function<void()>& work, std::size_t room) : room_(room) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  child_ = fork();
  if (child_ == 0) {
    run_as_child(work, ends[1]);
  }
  const int reason = errno;
  close(ends[1]);
  output_ = ends[0];
  if (child_ < 0) {
    close(output_);
    throw std::system_error(reason, std::generic_category(), "cannot start a process");
  }
  fcntl(output_, F_SETFL, O_NONBLOCK);
}

Job::~Job() {
  if (child_ != 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  close(output_);
}

Job::State Job::advance() {
  std::array<char, 65536> block;
  const ssize_t count = read(output_, block.data(), block.size());
  if (count == 0) {
    int status = 0;
    waitpid(std::exchange(child_, 0), &status, 0);
    return status == 0 ? State::Finished : State::Failed;
  }
  if (count > 0) {
    printed_.append(block.data(), count);
    printed_.erase(0, printed_.size() - std::min(printed_.size(), room_));
  }
  return Clock::now() < deadline_ ? State::Running : State::OutOfTime;
}

}  // namespace raido::lsp
