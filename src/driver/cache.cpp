#include "driver/cache.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <filesystem>

#include "driver/cache_space.h"
#include "support/error.h"
#include "support/file.h"
#include "support/scratch.h"

namespace raido::driver {
namespace {

namespace fs = std::filesystem;

/// Empty for a user without a home.
fs::path shared_folder() {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  return cache_home != nullptr && *cache_home == '/' ? fs::path(cache_home) / "raido"
         : home != nullptr && *home == '/'           ? fs::path(home) / ".cache/raido"
                                                     : fs::path();
}

fs::path writable_folder() {
  fs::path folder = shared_folder();
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  if (fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0) {
    return folder;
  }
  static const ScratchFolder temporary;
  return temporary.path("");
}

/// A file's bytes, or none if it cannot be read. Copying a precompiled header into memory would
/// take a sixth of a small compilation. Entries are replaced whole, never changed, so a mapping is
/// safe.
class MappedFile {
 public:
  explicit MappedFile(int file) {
    if (file >= 0) {
      size_ = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
      start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    }
  }
  MappedFile(const MappedFile&) = delete;
  ~MappedFile() {
    if (start_ != MAP_FAILED) {
      munmap(start_, size_);
    }
  }

  std::string_view bytes() const {
    return start_ != MAP_FAILED ? std::string_view(static_cast<char*>(start_), size_) : "";
  }

 private:
  void* start_ = MAP_FAILED;
  std::size_t size_ = 0;
};

/// Depends on the name too, so that one entry cannot pass for another.
std::string checksum(const std::string& name, std::string_view contents) {
  return fingerprint(name + fingerprint(contents));
}

}  // namespace

std::string shared_cache_folder() {
  return shared_folder();
}

std::string cache_folder() {
  return writable_folder();
}

std::string fingerprint(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheEntry::CacheEntry(std::string_view kind, std::string_view extension, std::string_view key)
    : name_(fmt::format("{}-{}.{}", kind, fingerprint(key), extension)) {}

bool CacheEntry::is_usable(const std::string& path,
                           const std::function<bool(std::string_view)>& accepts) const {
  constexpr std::size_t checksum_size = 32;
  held_ = std::make_shared<HeldFile>(path);
  const MappedFile file(held_->descriptor());
  const std::string_view stored = file.bytes();
  const std::string_view contents =
      stored.substr(0, stored.size() - std::min(stored.size(), checksum_size));
  return stored.ends_with(checksum(name_, contents)) && (!accepts || accepts(contents));
}

std::optional<std::string> CacheEntry::find() const {
  const fs::path shared = shared_folder();
  return !shared.empty() && is_usable(shared / name_, nullptr)
             ? std::optional<std::string>(shared / name_)
             : std::nullopt;
}

std::optional<std::string> CacheEntry::read() const {
  std::optional<std::string> found;
  if (const fs::path shared = shared_folder(); !shared.empty()) {
    is_usable(shared / name_, [&](std::string_view contents) {
      found = contents;
      return true;
    });
  }
  return found;
}

std::string CacheEntry::fetch(const std::function<void(const std::string&)>& build,
                              const std::function<bool(std::string_view)>& is_current) const {
  if (const fs::path shared = shared_folder();
      !shared.empty() && is_usable(shared / name_, is_current)) {
    return shared / name_;
  }
  const fs::path folder = writable_folder();
  std::string path = folder / name_;
  // The lock only saves work, so a file system without locks is no fault.
  const ScratchLock lock(folder, name_);
  if (!is_usable(path, is_current)) {
    const std::uint64_t limit = cache_limit();
    const ScratchFolder scratch(path);
    const std::string draft = scratch.path(name_);
    build(draft);
    std::string contents = read_file(draft);
    contents += checksum(name_, contents);
    write_file(draft, contents);
    // The new file is held before it has its name, so that it cannot be removed before its use.
    const auto written = std::make_shared<HeldFile>(draft);
    if (std::rename(draft.c_str(), path.c_str()) != 0) {
      throw UserError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
    }
    held_ = written;
    count_new_entry(folder, contents.size(), limit);
  }
  return path;
}

}  // namespace raido::driver
