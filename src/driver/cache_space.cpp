#include "driver/cache_space.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <ctime>
#include <filesystem>
#include <optional>

#include "support/error.h"
#include "support/text.h"

namespace raido::driver {
namespace {

constexpr std::uint64_t default_cache_limit = std::uint64_t{2} << 30;

/// GPU programs and earlier releases add entries without counting them, so a total gets stale.
constexpr std::int64_t seconds_between_listings = std::int64_t{24} * 60 * 60;

/// The locks only order the users of the cache, so a file system without them is no fault.
void wait_for_lock(int file, int kind) {
  while (flock(file, kind) != 0 && errno == EINTR) {
  }
}

bool has_a_name(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && status.st_nlink > 0;
}

std::uint64_t in_whole_blocks(std::uint64_t bytes) {
  constexpr std::uint64_t block = 4096;
  return (bytes + block - 1) / block * block;
}

struct StoredEntry {
  std::string path;
  std::string kind;
  std::uint64_t bytes;
  std::pair<std::int64_t, std::int64_t> last_use;  ///< Seconds and nanoseconds.
};

/// The `KIND` of a name like `KIND-HASH.EXTENSION`. It is empty for a file that is no entry, and so
/// is not ours to remove.
std::string kind_of_entry(const std::string& name) {
  const std::size_t dash = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (dash == std::string::npos || name[dash] != '-') {
    return "";
  }
  const std::string hash = name.substr(dash + 1, name.find('.') - dash - 1);
  const bool is_hash = (hash.size() == 16 || hash.size() == 32) &&
                       hash.find_first_not_of("0123456789abcdef") == std::string::npos;
  // A GPU program drafts its kernels under a longer name.
  return is_hash && !name.ends_with(".tmp") ? name.substr(0, dash) : "";
}

std::vector<StoredEntry> list_entries(const std::string& folder) {
  std::vector<StoredEntry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator each(folder, error), end; each != end;
       each.increment(error)) {
    const std::string kind = kind_of_entry(each->path().filename());
    struct stat status{};
    if (!kind.empty() && lstat(each->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      entries.push_back({each->path(),
                         kind,
                         in_whole_blocks(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
    }
  }
  return entries;
}

bool remove_unless_held(const std::string& path) {
  // NFS gives an exclusive lock only on a file that is open for writing.
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) {
    return false;
  }
  const bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  const bool is_removed = !is_held && has_a_name(file) && unlink(path.c_str()) == 0;
  close(file);
  return is_removed;
}

/// The file `usage`, locked. It holds the folder's size, and the time of the last listing.
class Ledger {
 public:
  explicit Ledger(const std::string& folder)
      : folder_(folder),
        file_(open((folder + "/usage").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) {
    wait_for_lock(file_, LOCK_EX);
    char text[line_length + 1] = {};
    if (pread(file_, text, line_length, 0) != line_length ||
        std::sscanf(text, "%" SCNu64 " %" SCNd64, &bytes_, &listed_at_) != 2) {
      listed_at_ = 0;
    }
  }
  Ledger(const Ledger&) = delete;

  /// If the line cannot be written, the next user finds none, and lists the folder.
  ~Ledger() {
    const std::string line = fmt::format("{:20} {:20}\n", bytes_, listed_at_);
    [[maybe_unused]] const ssize_t written = pwrite(file_, line.data(), line.size(), 0);
    flock(file_, LOCK_UN);  // Closing is not enough if a forked child shares the descriptor.
    close(file_);
  }

  /// Says whether the total can be trusted, and is within the limit.
  bool add(std::uint64_t bytes, std::uint64_t limit) {
    bytes_ += bytes;
    const std::int64_t now = std::time(nullptr);
    return bytes_ <= limit && listed_at_ <= now && listed_at_ > now - seconds_between_listings;
  }

  /// Lists the folder. If it holds more than `limit`, removes entries until `goal` is left.
  CacheUsage shrink(std::uint64_t limit, std::uint64_t goal) {
    std::vector<StoredEntry> entries = list_entries(folder_);
    listed_at_ = std::time(nullptr);
    bytes_ = 0;
    for (const StoredEntry& entry : entries) {
      bytes_ += entry.bytes;
    }
    CacheUsage removed;
    if (bytes_ <= limit && limit > 0) {
      return removed;
    }
    std::ranges::sort(entries, {}, &StoredEntry::last_use);
    for (const StoredEntry& entry : entries) {
      if ((bytes_ > goal || goal == 0) && remove_unless_held(entry.path)) {
        bytes_ -= entry.bytes;
        removed.bytes += entry.bytes;
        ++removed.entries;
      }
    }
    return removed;
  }

 private:
  static constexpr int line_length = 42;

  std::string folder_;
  int file_;
  std::uint64_t bytes_ = 0;
  std::int64_t listed_at_ = 0;
};

/// The power of two that a unit such as `M`, `MB` or `MiB` stands for, in either case.
std::optional<int> exponent_of_unit(std::string unit) {
  std::ranges::transform(unit, unit.begin(), [](unsigned char each) { return std::tolower(each); });
  if (unit.empty() || unit == "b") {
    return 0;
  }
  const std::size_t position = std::string_view("kmgt").find(unit[0]);
  const std::string rest = unit.substr(1);
  if (position == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
    return std::nullopt;
  }
  return 10 * static_cast<int>(position + 1);
}

}  // namespace

std::uint64_t cache_limit() {
  const char* given = std::getenv("RAIDO_CACHE_LIMIT");
  const std::string_view text = trimmed(given != nullptr ? given : "");
  if (text.empty()) {
    return default_cache_limit;
  }
  if (text == "none") {
    return no_cache_limit;
  }
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [unit, error] = std::from_chars(text.data(), end, number);
  const std::optional<int> exponent = exponent_of_unit(std::string(trimmed({unit, end})));
  if (error != std::errc() || !exponent || number > no_cache_limit >> *exponent) {
    throw UserError(fmt::format(
        "RAIDO_CACHE_LIMIT is `{}`; give a whole number with a unit, such as 500M or 4G, or `none`",
        text));
  }
  return number << *exponent;
}

HeldFile::HeldFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    return;
  }
  wait_for_lock(descriptor_, LOCK_SH);
  if (has_a_name(descriptor_)) {
    futimens(descriptor_, nullptr);
  } else {
    // It was removed between the opening and the lock.
    close(descriptor_);
    descriptor_ = -1;
  }
}

HeldFile::~HeldFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::map<std::string, CacheUsage> cache_usage(const std::string& folder) {
  std::map<std::string, CacheUsage> kinds;
  for (const StoredEntry& entry : list_entries(folder)) {
    ++kinds[entry.kind].entries;
    kinds[entry.kind].bytes += entry.bytes;
  }
  return kinds;
}

void count_new_entry(const std::string& folder, std::uint64_t bytes, std::uint64_t limit) {
  Ledger ledger(folder);
  if (!ledger.add(in_whole_blocks(bytes), limit)) {
    // The spare tenth lets many more entries in before the next listing.
    ledger.shrink(limit, limit - limit / 10);
  }
}

CacheUsage shrink_cache(const std::string& folder, std::uint64_t bytes) {
  return Ledger(folder).shrink(bytes, bytes);
}

}  // namespace raido::driver
