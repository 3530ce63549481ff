#include "support/file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/error.h"

namespace raido {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

UserError failure(std::string_view action, const std::string& path, int cause) {
  return UserError(fmt::format("cannot {} {}: {}", action, path, std::strerror(cause)));
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) {
    throw failure("read", path, errno);
  }
  std::string text;
  char block[1 << 16];
  while (const std::size_t count = std::fread(block, 1, sizeof block, file.get())) {
    text.append(block, count);
  }
  if (std::ferror(file.get()) != 0) {
    throw failure("read", path, errno);
  }
  return text;
}

void write_file(const std::string& path, std::string_view text) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, gettid());
  File file(std::fopen(temporary.c_str(), "wbe"), std::fclose);
  if (!file || (!text.empty() && std::fwrite(text.data(), text.size(), 1, file.get()) != 1) ||
      std::fclose(file.release()) != 0 || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    std::remove(temporary.c_str());
    throw failure("write", path, cause);
  }
}

}  // namespace raido
