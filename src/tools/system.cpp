// Implements system.h with POSIX processes and sockets.

#include "tools/system.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <future>
#include <utility>

#include "runtime/threads/processors.h"
#include "support/error.h"
#include "support/file.h"
#include "support/stack.h"

namespace raido::tools {

namespace fs = std::filesystem;

Outcome run_program(const Words& command, std::string_view input) {
  const ScratchFolder scratch;
  write_file(scratch.path("input"), input);
  Redirections streams;
  streams.to_file(STDIN_FILENO, scratch.path("input"));
  streams.to_file(STDOUT_FILENO, scratch.path("output"));
  streams.to_file(STDERR_FILENO, scratch.path("errors"));
  const int status = Process(command, streams).wait();
  return {status, read_file(scratch.path("output")), read_file(scratch.path("errors"))};
}

Connection::Connection(std::string_view program) {
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_) != 0) {
    throw UserError(fmt::format("cannot connect to {}: {}", program, std::strerror(errno)));
  }
}

Connection::~Connection() {
  close(ours());
  close_theirs();
}

void Connection::close_theirs() {
  if (theirs() >= 0) {
    close(std::exchange(ends_[1], -1));
  }
}

Child::Child(const Words& command, const std::string& errors) : connection_(command[0]) {
  Redirections streams;
  streams.to_descriptor(STDIN_FILENO, connection_.theirs());
  streams.to_descriptor(STDOUT_FILENO, connection_.theirs());
  if (!errors.empty()) {
    streams.to_file(STDERR_FILENO, errors);
  }
  process_.emplace(command, streams);
  connection_.close_theirs();
}

Child::~Child() {
  process_->kill();
  finish();
}

int Child::finish() {
  shutdown(connection_.ours(), SHUT_WR);
  return process_->wait();
}

void Child::send(const std::string& line) const {
  const std::string text = line + "\n";
  // A failure shows when the answer does not come.
  ::send(connection_.ours(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Child::receive(Deadline deadline) {
  while (received_.find('\n') == std::string::npos) {
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(
          *deadline - std::chrono::steady_clock::now());
      pollfd ready{connection_.ours(), POLLIN, 0};
      if (left.count() <= 0 ||
          poll(&ready, 1, static_cast<int>(std::min<std::int64_t>(left.count(), INT32_MAX))) == 0) {
        process_->kill();
        finish();
        throw UserError("it ran out of time");
      }
    }
    char block[4096];
    const ssize_t size = read(connection_.ours(), block, sizeof block);
    if (size <= 0) {
      return std::nullopt;
    }
    received_.append(block, size);
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

std::string own_executable() {
  return fs::read_symlink("/proc/self/exe");
}

Words find_programs(const Words& paths) {
  Words programs;
  for (const std::string& path : paths) {
    try {
      if (!fs::is_directory(fs::canonical(path))) {
        programs.push_back(path);
        continue;
      }
      Words found;
      for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
        if (is_scratch(entry->path().filename().native())) {
          entry.disable_recursion_pending();  // It may vanish at any time.
        } else if (entry->path().extension() == ".fut" && entry->is_regular_file()) {
          found.push_back(entry->path());
        }
      }
      std::sort(found.begin(), found.end());
      programs = std::move(programs) + found;
    } catch (const fs::filesystem_error& error) {
      throw UserError(fmt::format("cannot read {}: {}", path, error.code().message()));
    }
  }
  if (programs.empty()) {
    throw UserError("there are no programs; name .fut files, or folders that hold some");
  }
  return programs;
}

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work) {
  threads = std::min<std::size_t>(threads == 0 ? rd_available_processors() : threads, count);
  const std::size_t stack_size = stack_size_for_each(std::max(static_cast<int>(threads), 1));
  std::atomic<std::size_t> next = 0;
  const std::function<void()> take_work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < threads) {
    workers.push_back(std::async(std::launch::async, [&] { run_on_stack(stack_size, take_work); }));
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

}  // namespace raido::tools
