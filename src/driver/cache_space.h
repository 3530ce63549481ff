#pragma once

// Keeps the cache's folder within its limit, by removing the entries that were used longest ago.
//
// An entry's time of modification is that of its last use. Whoever is using one holds a shared lock
// on it, and removal needs an exclusive lock, so no compilation loses a file that it has found.
// Listing the folder at each write would be slow, so the file `usage` holds a running total. The
// folder is listed only when that passes the limit, or is a day old.

#include <cstdint>
#include <map>
#include <string>

namespace raido::driver {

/// The bytes that `RAIDO_CACHE_LIMIT` allows. Throws a UserError if it is not a size.
std::uint64_t cache_limit();

inline constexpr std::uint64_t no_cache_limit = UINT64_MAX;

/// An open entry, which is not removed until it is closed.
class HeldFile {
 public:
  /// Records a use of the file.
  explicit HeldFile(const std::string& path);
  HeldFile(const HeldFile&) = delete;
  ~HeldFile();

  /// Negative if there is no such file.
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

struct CacheUsage {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;  ///< With each file rounded up to whole blocks of a disk.
};

/// By the kind of entry.
std::map<std::string, CacheUsage> cache_usage(const std::string& folder);

/// Counts a new entry of this size, and makes room if the folder is now over the limit.
void count_new_entry(const std::string& folder, std::uint64_t bytes, std::uint64_t limit);

/// Removes entries until at most `bytes` are left, or all that are left are in use. Gives what was
/// removed.
CacheUsage shrink_cache(const std::string& folder, std::uint64_t bytes);

}  // namespace raido::driver
