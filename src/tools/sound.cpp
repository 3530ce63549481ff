// Implements sound.h. A WAV file is `RIFF`, a size, `WAVE`, and then chunks, each of which is a
// name of four letters, a size, and that many bytes padded to an even number. All is little-endian.

#include "tools/sound.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/error.h"
#include "support/file.h"
#include "tools/media_programs.h"

namespace raido::tools {
namespace {

/// The start of the `fmt ` chunk.
struct WaveFormat {
  static constexpr std::uint16_t integers = 1;
  static constexpr std::uint16_t floats = 3;
  static constexpr std::uint16_t extensible = 0xFFFE;  ///< The true encoding comes later.

  std::uint16_t encoding;
  std::uint16_t channels;
  std::uint32_t frequency;
  std::uint32_t bytes_a_second;
  std::uint16_t bytes_a_frame;
  std::uint16_t bits_a_sample;
};
static_assert(sizeof(WaveFormat) == 16);

template <class T>
T read_plain(std::string_view bytes) {
  T result{};
  std::memcpy(&result, bytes.data(), std::min(sizeof result, bytes.size()));
  return result;
}

template <class T>
std::string plain_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string_view wave_chunk(std::string_view file, std::string_view name, const std::string& path) {
  // A program that writes to a pipe cannot know the size, and gives a huge one.
  constexpr std::size_t least_unknown_size = 0x7FFFF000;
  std::size_t start = 12;
  while (start + 8 <= file.size()) {
    const std::size_t size = read_plain<std::uint32_t>(file.substr(start + 4));
    if (file.substr(start, 4) == name) {
      const std::string_view rest = file.substr(start + 8);
      if (size > rest.size() && size < least_unknown_size) {
        break;
      }
      return rest.substr(0, size == UINT32_MAX ? rest.size() : size);
    }
    start += 8 + size + size % 2;
  }
  throw UserError(fmt::format("cannot read {}: the WAV file is cut short", path));
}

/// The type that holds the samples, if they are plain numbers. Those of 24 bits become `i32`.
std::optional<Scalar> sample_type(const WaveFormat& format) {
  const int bits = format.bits_a_sample;
  if (format.channels == 0 || format.bytes_a_frame * 8 != format.channels * bits) {
    return std::nullopt;
  }
  if (format.encoding == WaveFormat::floats) {
    return bits == 32 || bits == 64 ? scalar_named(fmt::format("f{}", bits)) : std::nullopt;
  }
  if (format.encoding != WaveFormat::integers) {
    return std::nullopt;
  }
  return bits == 8 ? Scalar::U8 : scalar_named(fmt::format("i{}", bits == 24 ? 32 : bits));
}

/// Gives nothing for a file of another kind, or whose samples are compressed.
std::optional<Value> read_wave(std::string_view file, const std::string& path) {
  if (file.size() < 12 || !file.starts_with("RIFF") || file.substr(8, 4) != "WAVE") {
    return std::nullopt;
  }
  const std::string_view description = wave_chunk(file, "fmt ", path);
  auto format = read_plain<WaveFormat>(description);
  if (constexpr std::size_t subformat = 24;
      format.encoding == WaveFormat::extensible && description.size() > subformat) {
    format.encoding = read_plain<std::uint16_t>(description.substr(subformat));
  }
  const std::optional<Scalar> type = sample_type(format);
  if (!type) {
    return std::nullopt;
  }
  const std::string_view data = wave_chunk(file, "data", path);
  const std::size_t frames = data.size() / format.bytes_a_frame;
  const std::size_t width = format.bits_a_sample / 8;
  Value sound{Scalar::F64, {format.channels, static_cast<std::int64_t>(frames)}, {}};
  sound.bytes.reserve(sizeof(double) * format.channels * frames);
  Value scalar{*type, {}, std::string(size_in_bytes(*type), '\0')};
  for (std::size_t channel = 0; channel < format.channels; ++channel) {
    for (std::size_t frame = 0; frame < frames; ++frame) {
      // A narrow sample fills the high bytes.
      data.copy(&scalar.bytes[scalar.bytes.size() - width], width,
                frame * format.bytes_a_frame + channel * width);
      sound.bytes += plain_bytes(sample_of(scalar));
    }
  }
  return sound;
}

std::string encode_wave(const Sound& sound) {
  const std::uint64_t size = 2 * sound.samples.size();
  const std::uint64_t bytes_a_second = 2 * sound.channels * sound.frequency;
  constexpr std::uint32_t header_size = 36;
  if (size > UINT32_MAX - header_size || bytes_a_second > UINT32_MAX) {
    throw UserError("the sound is too large for a WAV file, which holds at most 4 GiB");
  }
  const WaveFormat format{WaveFormat::integers,
                          static_cast<std::uint16_t>(sound.channels),
                          static_cast<std::uint32_t>(sound.frequency),
                          static_cast<std::uint32_t>(bytes_a_second),
                          static_cast<std::uint16_t>(2 * sound.channels),
                          16};
  std::string file = "RIFF" + plain_bytes<std::uint32_t>(header_size + size) + "WAVEfmt " +
                     plain_bytes<std::uint32_t>(sizeof format) + plain_bytes(format) + "data" +
                     plain_bytes<std::uint32_t>(size);
  for (const double sample : sound.samples) {
    file += plain_bytes(static_cast<std::int16_t>(std::min(std::round(sample * 32768), 32767.0)));
  }
  return file;
}

}  // namespace

double sample_of(const Value& scalar) {
  if (is_float(scalar.element)) {
    return scalar.number();
  }
  const double half_range = std::ldexp(1, size_in_bits(scalar.element) - 1);
  return is_signed(scalar.element)
             ? static_cast<double>(static_cast<std::int64_t>(scalar.integer())) / half_range
             : static_cast<double>(scalar.integer()) / half_range - 1;
}

Value load_sound(const std::string& path) {
  std::optional<Value> sound = read_wave(read_file(path), path);
  if (!sound) {
    const Words options = {"-i", ffmpeg_file(path), "-c:a", "pcm_f64le", "-f", "wav", "pipe:1"};
    sound = read_wave(run_media_program(ffmpeg_command(options)), path);
  }
  if (!sound) {
    throw UserError(fmt::format("cannot read {}: ffmpeg found no sound in it", path));
  }
  return std::move(*sound);
}

void write_sound(const Sound& sound, const std::string& path) {
  if (path.ends_with(".wav")) {
    write_file(path, encode_wave(sound));
    return;
  }
  FfmpegEncoder encoder({"-f", "f64le", "-ar", std::to_string(sound.frequency), "-ac",
                         std::to_string(sound.channels)},
                        {}, path);
  encoder.send(
      {reinterpret_cast<const char*>(sound.samples.data()), sizeof(double) * sound.samples.size()});
  encoder.finish();
}

}  // namespace raido::tools
