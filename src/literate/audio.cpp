#include "literate/audio.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace raido::literate {

tools::Sound sound_of(const tools::Value& array, std::int64_t frequency) {
  const std::size_t rank = array.shape.size();
  if (rank < 1 || rank > 2 || array.element == Scalar::Bool || array.bytes.empty()) {
    throw UserError(fmt::format(
        "a sound is an array of one or more numbers, or an array of those, but this is {}",
        array.type()));
  }
  tools::Sound sound{rank == 1 ? 1 : array.shape[0], frequency};
  // This is as many as ffmpeg takes. More are nearly always an array that needs transposing.
  if (constexpr int most_channels = 64; sound.channels > most_channels) {
    throw UserError(fmt::format("each row is a channel, of which there may be {}, but this is {}",
                                most_channels, array.type()));
  }
  const std::int64_t length = array.shape.back();
  sound.samples.reserve(array.count());
  for (std::int64_t moment = 0; moment < length; ++moment) {
    for (std::int64_t channel = 0; channel < sound.channels; ++channel) {
      const double sample = tools::sample_of(array.at(channel * length + moment));
      sound.samples.push_back(std::isnan(sample) ? 0 : std::clamp(sample, -1.0, 1.0));
    }
  }
  return sound;
}

}  // namespace raido::literate
