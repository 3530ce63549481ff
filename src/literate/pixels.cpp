#include "literate/pixels.h"

#include <fmt/format.h>

#include <cmath>

#include "support/error.h"

namespace raido::literate {
namespace {

/// NaN is black.
char grey_of(double brightness) {
  return static_cast<char>(brightness > 0 ? std::lround(255 * std::min(brightness, 1.0)) : 0);
}

}  // namespace

tools::Picture picture_of(const tools::Value& array) {
  const Scalar element = array.element;
  const bool has_colour = element == Scalar::I32 || element == Scalar::U32;
  const bool is_grey = is_float(element) || element == Scalar::U8 || element == Scalar::Bool;
  if (array.shape.size() != 2 || (!has_colour && !is_grey)) {
    throw UserError(fmt::format(
        "a picture is a two-dimensional array of i32, u32, u8, bool or floats, but this is {}",
        array.type()));
  }
  const std::size_t count = array.count();
  if (count == 0 || count > tools::most_pixels) {
    throw UserError(fmt::format("a picture has from 1 to {} pixels, but this is {}",
                                tools::most_pixels, array.type()));
  }
  tools::Picture picture{static_cast<int>(array.shape[1]), static_cast<int>(array.shape[0]),
                         has_colour ? 3 : 1};
  picture.bytes.resize(count * picture.channels);
  for (std::size_t pixel = 0; pixel < count; ++pixel) {
    if (has_colour) {
      // A little-endian ARGB word has the bytes blue, green, red and alpha.
      std::reverse_copy(&array.bytes[4 * pixel], &array.bytes[4 * pixel + 3],
                        &picture.bytes[3 * pixel]);
    } else if (element == Scalar::U8) {
      picture.bytes[pixel] = array.bytes[pixel];
    } else if (element == Scalar::Bool) {
      picture.bytes[pixel] = grey_of(array.bytes[pixel]);
    } else {
      picture.bytes[pixel] = grey_of(array.at(pixel).number());
    }
  }
  return picture;
}

}  // namespace raido::literate
