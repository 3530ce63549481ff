#pragma once

// Running ffmpeg and gnuplot, which Raido needs only for some kinds of media. Neither is run
// through a shell. If one is missing or fails, a UserError says so, with what it printed.

#include <optional>

#include "tools/system.h"

namespace raido::tools {

/// Runs a program to its end, and gives its standard output.
std::string run_media_program(const Words& command);

/// The command for ffmpeg with these options, and with those that keep it quiet.
Words ffmpeg_command(const Words& options);

/// A path as ffmpeg's argument, so that it is taken neither for an option nor for an address.
std::string ffmpeg_file(const std::string& path);

/// An ffmpeg that encodes what it is sent as it arrives. The same input gives the same file.
class FfmpegEncoder {
 public:
  /// Unless the options name a format, the extension of `path` does.
  FfmpegEncoder(const Words& input_options, const Words& output_options, const std::string& path);
  FfmpegEncoder(const FfmpegEncoder&) = delete;
  ~FfmpegEncoder();

  void send(std::string_view bytes);
  /// Waits until the file is complete.
  void finish();

 private:
  ScratchFolder scratch_;
  Connection connection_{"ffmpeg"};
  std::optional<Process> process_;
};

}  // namespace raido::tools
