#pragma once

// Reading and writing sound files. WAV needs no other program, and the rest go through ffmpeg.

#include "tools/values.h"

namespace raido::tools {

/// Samples from -1 to 1: the first of each channel, then the second of each, and so on.
struct Sound {
  std::int64_t channels = 0;
  std::int64_t frequency = 0;
  std::vector<double> samples;
};

/// An integer or a float as a sample. Silence is the middle of an integer type's range.
double sample_of(const Value& scalar);

/// The samples of a file, as a `[][]f64` with a row for each channel.
Value load_sound(const std::string& path);

/// Writes a file in the format that the path's extension names. WAV has 16 bits a sample.
void write_sound(const Sound& sound, const std::string& path);

}  // namespace raido::tools
