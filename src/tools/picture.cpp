// Implements picture.h with the stb libraries. The writer is compiled here rather than linked, so
// that it compresses with zlib, which makes much smaller files than its own compressor does.

#include "tools/picture.h"

#include <fmt/format.h>
#include <stb/stb_image.h>
#include <zlib.h>

#include <climits>
#include <cstring>
#include <memory>

#include "support/error.h"
#include "support/file.h"

namespace raido::tools {
namespace {

/// Gives memory from `malloc`, which stb frees, or null.
unsigned char* compress_for_stb(unsigned char* data, int size, int* compressed_size, int level) {
  uLongf room = compressBound(size);
  auto* compressed = static_cast<unsigned char*>(std::malloc(room));
  if (compressed == nullptr || compress2(compressed, &room, data, size, level) != Z_OK) {
    std::free(compressed);
    return nullptr;
  }
  *compressed_size = static_cast<int>(room);
  return compressed;
}

}  // namespace
}  // namespace raido::tools

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS raido::tools::compress_for_stb
#include <stb/stb_image_write.h>

namespace raido::tools {
namespace {

void append_to_string(void* string, void* data, int size) {
  static_cast<std::string*>(string)->append(static_cast<const char*>(data), size);
}

/// `filter` is one of PNG's ways to predict a pixel, or -1 to choose one for each row.
std::string encode_png(const Picture& picture, int filter) {
  stbi_write_force_png_filter = filter;
  stbi_write_png_compression_level = 6;
  std::string file;
  if (stbi_write_png_to_func(append_to_string, &file, picture.width, picture.height,
                             picture.channels, picture.bytes.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace

Value load_picture(const std::string& path) {
  const std::string file = read_file(path);
  int width = 0;
  int height = 0;
  int channels_in_file = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                            static_cast<int>(std::min<std::size_t>(file.size(), INT_MAX)), &width,
                            &height, &channels_in_file, STBI_rgb_alpha),
      stbi_image_free);
  if (pixels == nullptr) {
    const char* reason = stbi_failure_reason();
    throw UserError(fmt::format("cannot read {} as a PNG, JPEG, GIF, BMP, TGA or PNM picture: {}",
                                path, reason != nullptr ? reason : "it is damaged"));
  }
  const std::size_t size = std::size_t{4} * width * height;
  Value value{Scalar::U32, {height, width}, {reinterpret_cast<const char*>(pixels.get()), size}};
  // The bytes are red, green, blue and alpha, but a little-endian ARGB word starts with blue.
  for (std::size_t pixel = 0; pixel < size; pixel += 4) {
    std::swap(value.bytes[pixel], value.bytes[pixel + 2]);
  }
  return value;
}

std::string encode_picture(const Picture& picture, std::string_view extension) {
  if (extension != "jpg" && extension != "jpeg" && extension != "bmp" && extension != "tga") {
    // Prediction suits smooth pictures, but makes those with few colours much larger.
    const std::string predicted = encode_png(picture, -1);
    const std::string plain = encode_png(picture, 0);
    return plain.size() < predicted.size() ? plain : predicted;
  }
  const auto& [width, height, channels, bytes] = picture;
  if (std::max(width, height) > UINT16_MAX) {
    throw UserError(fmt::format("a side of a .{} picture can have at most {} pixels; use .png",
                                extension, UINT16_MAX));
  }
  // These fail only for a picture without pixels.
  std::string file;
  if (extension == "bmp") {
    stbi_write_bmp_to_func(append_to_string, &file, width, height, channels, bytes.data());
  } else if (extension == "tga") {
    stbi_write_tga_to_func(append_to_string, &file, width, height, channels, bytes.data());
  } else {
    constexpr int quality = 92;
    stbi_write_jpg_to_func(append_to_string, &file, width, height, channels, bytes.data(), quality);
  }
  return file;
}

}  // namespace raido::tools
