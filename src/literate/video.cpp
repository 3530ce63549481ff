#include "literate/video.h"

#include <fmt/format.h>

#include "literate/pixels.h"
#include "support/file.h"
#include "tools/media_programs.h"
#include "tools/script_call.h"

namespace raido::literate {
namespace {

using tools::ScriptValue;
using tools::Server;

/// A GIF starts as a lossless video; see `convert_to_gif`.
Words video_options(const Directive& directive) {
  if (directive.extension == "gif") {
    return {"-c:v", "png", "-compression_level", "1", "-f", "nut"};
  }
  if (directive.extension == "webm") {
    return {"-pix_fmt", "yuv420p"};
  }
  // The codecs of other formats need even sides.
  return {"-pix_fmt", "yuv420p", "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"};
}

/// Replaces a lossless video by a GIF. Its palette depends on every frame, so doing this as the
/// frames came would keep them all in memory.
void convert_to_gif(const std::string& path, bool repeats) {
  const std::string video = tools::ffmpeg_file(path);
  const ScratchFolder scratch;
  const std::string palette = tools::ffmpeg_file(scratch.path("palette.nut"));
  tools::run_media_program(tools::ffmpeg_command(
      {"-f", "nut", "-i", video, "-vf", "palettegen", "-c:v", "png", palette}));
  write_file(path, tools::run_media_program(tools::ffmpeg_command(
                       {"-f", "nut", "-i", video, "-i", palette, "-lavfi", "paletteuse", "-loop",
                        repeats ? "0" : "-1", "-f", "gif", "pipe:1"})));
}

/// Starts ffmpeg at the first frame, which gives the size of all.
class VideoWriter {
 public:
  VideoWriter(const Directive& directive, std::string path)
      : directive_(directive), path_(std::move(path)) {}

  void add(const tools::Value& frame) {
    const tools::Picture picture = picture_of(frame);
    if (!encoder_) {
      frame_type_ = frame.type();
      encoder_.emplace(
          Words{"-f", "rawvideo", "-pixel_format", picture.channels == 1 ? "gray" : "rgb24",
                "-video_size", fmt::format("{}x{}", picture.width, picture.height), "-framerate",
                std::to_string(directive_.frames_a_second)},
          video_options(directive_), path_);
    }
    if (frame.type() != frame_type_) {
      throw UserError(
          fmt::format("the first frame is {}, but a later one is {}", frame_type_, frame.type()));
    }
    encoder_->send(picture.bytes);
  }

  void finish() {
    if (!encoder_) {
      throw UserError("a video needs at least one frame");
    }
    encoder_->finish();
    if (directive_.extension == "gif") {
      convert_to_gif(path_, directive_.repeats.value_or(true));
    }
  }

 private:
  const Directive& directive_;
  std::string path_;
  std::string frame_type_;
  std::optional<tools::FfmpegEncoder> encoder_;
};

void add_array(VideoWriter& writer, const tools::Value& frames) {
  for (std::int64_t frame = 0; frame < frames.shape[0]; ++frame) {
    const std::size_t size = frames.bytes.size() / frames.shape[0];
    writer.add({frames.element,
                {frames.shape[1], frames.shape[2]},
                frames.bytes.substr(frame * size, size)});
  }
}

/// Adds one frame, and gives the next state.
Server::Variable add_step(VideoWriter& writer, Server& server, const ScriptValue& step,
                          const ScriptValue& state, std::FILE* log) {
  const ScriptValue result = apply_function(server, step, {state}, log);
  const std::optional<ScriptValue> pair = as_record(server, result);
  const std::optional<tools::Value> frame =
      pair && pair->fields.size() == 2 ? as_data(server, pair->fields[0]) : std::nullopt;
  if (!frame) {
    throw UserError(fmt::format("`{}` should give a picture and the next state, but gives {}",
                                step.entry, type_of(server, result)));
  }
  writer.add(*frame);
  return pair->fields[1].remote;
}

void exchange_values(Server& server, const Server::Variable& first,
                     const Server::Variable& second) {
  server.ask({"rename", first.name, "spare"});
  server.ask({"rename", second.name, first.name});
  server.ask({"rename", "spare", second.name});
}

void add_steps(VideoWriter& writer, Server& server, const ScriptValue& triple, std::FILE* log) {
  const std::optional<tools::Value> count = as_data(server, triple.fields[2]);
  if (!count || !count->shape.empty() || !is_integer(count->element)) {
    throw UserError(fmt::format("the number of frames should be an integer, but is a {}",
                                type_of(server, triple.fields[2])));
  }
  const auto frames = static_cast<std::int64_t>(count->integer());
  if (frames < 1) {
    return;
  }
  const ScriptValue& step = triple.fields[0];
  const Server::Variable state = add_step(writer, server, step, triple.fields[1], log);
  // Variables are freed newest first, so each new state moves into this old variable.
  const std::size_t kept = server.variable_count();
  for (std::int64_t frame = 1; frame < frames; ++frame) {
    exchange_values(server, state, add_step(writer, server, step, ScriptValue::of(state), log));
    server.free_since(kept);
  }
}

}  // namespace

void write_video(Server& server, const ScriptValue& value, const Directive& directive,
                 const std::string& path, std::FILE* log) {
  VideoWriter writer(directive, path);
  if (value.kind == ScriptValue::Kind::Record && value.fields.size() == 3 &&
      value.fields[0].kind == ScriptValue::Kind::Function) {
    add_steps(writer, server, value, log);
  } else if (const auto frames = as_data(server, value); frames && frames->shape.size() == 3) {
    add_array(writer, *frames);
  } else {
    throw UserError(
        fmt::format("a video is an array of pictures or (function, state, frames), but this is {}",
                    type_of(server, value)));
  }
  writer.finish();
}

}  // namespace raido::literate
