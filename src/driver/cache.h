#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace raido::driver {

class HeldFile;

/// A file in the cache that holds what was built from `key`, followed by a checksum.
///
/// Any number of threads and processes may share the cache: an entry appears whole or not at all,
/// and only one of those that want it builds it. An entry that is damaged counts as absent. Where
/// the cache cannot be written, new entries last until the process ends.
///
/// Old entries are removed to make room; see cache_space.h. A path that `fetch` or `find` gives is
/// safe from that only while the `CacheEntry`, or a later copy of it, lives.
class CacheEntry {
 public:
  /// The file is called `KIND-HASH.EXTENSION`.
  CacheEntry(std::string_view kind, std::string_view extension, std::string_view key);

  /// Calls `build`, with a path to write, unless the entry is there and `is_current` accepts its
  /// contents. The path is absolute, and its folder is removed afterwards. Gives the entry's path.
  std::string fetch(const std::function<void(const std::string& path)>& build,
                    const std::function<bool(std::string_view contents)>& is_current = {}) const;

  /// The entry's path, if it is there.
  std::optional<std::string> find() const;
  /// What was built, if the entry is there.
  std::optional<std::string> read() const;

 private:
  /// Whether the file is whole, and `accepts`, unless that is null, accepts its contents.
  bool is_usable(const std::string& path,
                 const std::function<bool(std::string_view contents)>& accepts) const;

  std::string name_;
  mutable std::shared_ptr<HeldFile> held_;  ///< The file that was last looked at or written.
};

/// Where the cache belongs, whether or not it is there. It is empty for a user without a home.
std::string shared_cache_folder();

/// The cache's folder, or a temporary one where that cannot be written.
std::string cache_folder();

/// 32 hexadecimal digits that stand for the bytes.
std::string fingerprint(std::string_view bytes);

}  // namespace raido::driver
