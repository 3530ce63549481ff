#pragma once

// Reading and writing image files.

#include "tools/values.h"

namespace raido::tools {

/// Pixels in rows from the top. Each is one byte of grey, or three of red, green and blue.
struct Picture {
  int width = 0;
  int height = 0;
  int channels = 0;
  std::string bytes;
};

/// The most pixels that a picture may have, since the libraries count its bytes in an `int`.
constexpr std::int64_t most_pixels = std::int64_t{1} << 28;

/// The pixels of a PNG, JPEG, GIF, BMP, TGA or PNM file, as a `[][]u32` of ARGB.
Value load_picture(const std::string& path);

/// The bytes of a file. The extensions `jpg`, `jpeg`, `bmp` and `tga` choose those formats, and any
/// other gives PNG.
std::string encode_picture(const Picture& picture, std::string_view extension);

}  // namespace raido::tools
