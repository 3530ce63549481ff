#include "tools/media_programs.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "support/error.h"
#include "support/file.h"

namespace raido::tools {
namespace {

/// Its standard output and error go to files in `scratch`.
void start_media_program(std::optional<Process>& process, const Words& command,
                         Redirections& streams, const ScratchFolder& scratch) {
  streams.to_file(STDOUT_FILENO, scratch.path("output"));
  streams.to_file(STDERR_FILENO, scratch.path("errors"));
  try {
    process.emplace(command, streams);
  } catch (const UserError& error) {
    throw UserError(fmt::format("{}; this needs {} to be installed, in a folder of PATH",
                                error.what(), command[0]));
  }
}

void await_media_program(Process& process, std::string_view name, const ScratchFolder& scratch) {
  if (const int status = process.wait(); status != 0) {
    throw UserError(fmt::format("{} failed with status {}\n{}", name, status,
                                trimmed(read_file(scratch.path("errors")))));
  }
}

}  // namespace

std::string run_media_program(const Words& command) {
  const ScratchFolder scratch;
  Redirections streams;
  streams.to_file(STDIN_FILENO, "/dev/null");
  std::optional<Process> process;
  start_media_program(process, command, streams, scratch);
  await_media_program(*process, command[0], scratch);
  return read_file(scratch.path("output"));
}

Words ffmpeg_command(const Words& options) {
  return Words{"ffmpeg", "-nostdin", "-loglevel", "error"} + options;
}

std::string ffmpeg_file(const std::string& path) {
  return "file:" + path;
}

FfmpegEncoder::FfmpegEncoder(const Words& input_options, const Words& output_options,
                             const std::string& path) {
  const Words command =
      ffmpeg_command(input_options + Words{"-i", "pipe:0"} + output_options +
                     Words{"-fflags", "+bitexact", "-flags", "+bitexact", "-y", ffmpeg_file(path)});
  Redirections streams;
  streams.to_descriptor(STDIN_FILENO, connection_.theirs());
  start_media_program(process_, command, streams, scratch_);
  connection_.close_theirs();
}

FfmpegEncoder::~FfmpegEncoder() {
  process_->kill();
}

void FfmpegEncoder::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(connection_.ours(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EINTR) {
      finish();
      throw UserError("ffmpeg ended before it had read all of its input");
    }
  }
}

void FfmpegEncoder::finish() {
  shutdown(connection_.ours(), SHUT_WR);
  await_media_program(*process_, "ffmpeg", scratch_);
}

}  // namespace raido::tools
