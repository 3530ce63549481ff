#include "driver/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <filesystem>

#include "support/error.h"
#include "support/file.h"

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

struct TemporaryFolder {
  std::string path = fs::temp_directory_path() / "raido-XXXXXX";
  pid_t owner = getpid();  ///< A forked child must leave the folder to its parent.

  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr) {
      throw UserError(fmt::format("cannot make a cache in {}: {}", path, std::strerror(errno)));
    }
  }
  ~TemporaryFolder() {
    if (std::error_code ignored; getpid() == owner) {
      fs::remove_all(path, ignored);
    }
  }
};

fs::path writable_folder() {
  fs::path folder = shared_folder();
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  if (fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0) {
    return folder;
  }
  static const TemporaryFolder temporary;
  return temporary.path;
}

/// Held while an entry is built. It only saves work, so a file system without locks is no fault.
class Lock {
 public:
  explicit Lock(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    while (flock(file_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  Lock(const Lock&) = delete;
  ~Lock() {
    unlink(path_.c_str());
    flock(file_, LOCK_UN);  // Closing is not enough if a forked child shares the descriptor.
    close(file_);
  }

 private:
  std::string path_;
  int file_;
};

/// Depends on the name too, so that one entry cannot pass for another.
std::string checksum(const std::string& name, std::string_view contents) {
  return fingerprint(name + fingerprint(contents));
}

}  // namespace

std::string fingerprint(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheEntry::CacheEntry(std::string_view kind, std::string_view extension, std::string_view key)
    : name_(fmt::format("{}-{}.{}", kind, fingerprint(key), extension)) {}

std::string CacheEntry::fetch(const std::function<void(const std::string&)>& build,
                              const std::function<bool(std::string_view)>& is_current) const {
  const auto is_usable = [&](const std::string& path) {
    constexpr std::size_t checksum_size = 32;
    const std::string stored = access(path.c_str(), R_OK) == 0 ? read_file(path) : "";
    const std::string_view contents(stored.data(),
                                    stored.size() - std::min(stored.size(), checksum_size));
    return stored.ends_with(checksum(name_, contents)) && (!is_current || is_current(contents));
  };
  if (const fs::path shared = shared_folder(); !shared.empty() && is_usable(shared / name_)) {
    return shared / name_;
  }
  std::string path = writable_folder() / name_;
  const Lock lock(path + ".lock");
  if (!is_usable(path)) {
    const std::string draft = fmt::format("{}.{}.draft", path, gettid());
    build(draft);
    const std::string contents = read_file(draft);
    std::remove(draft.c_str());
    write_file(path, contents + checksum(name_, contents));
  }
  return path;
}

}  // namespace raido::driver
