#include "support/file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/error.h"
#include "support/scratch.h"

namespace raido {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

UserError failure(std::string_view action, const std::string& path, int cause) {
  return UserError(fmt::format("cannot {} {}: {}", action, path, std::strerror(cause)));
}

bool write_in_place(const std::string& path, std::string_view text) {
  File file(std::fopen(path.c_str(), "wbe"), std::fclose);
  return file && (text.empty() || std::fwrite(text.data(), text.size(), 1, file.get()) == 1) &&
         std::fclose(file.release()) == 0;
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
  // A device or a pipe, such as /dev/null, must not be replaced by a file.
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    if (!write_in_place(path, text)) {
      throw failure("write", path, errno);
    }
    return;
  }
  const ScratchFolder scratch(path);
  const std::string draft = scratch.path("draft");
  if (!write_in_place(draft, text) || std::rename(draft.c_str(), path.c_str()) != 0) {
    throw failure("write", path, errno);
  }
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  return real != nullptr ? real.get() : path;
}

}  // namespace raido
