#pragma once

// Cuts a program's code into *units*: files that several C compilers take at once. The objects that
// hold a large program's tasks are kept in the cache, so that an edit recompiles only the tasks
// that it changes.

#include <map>

#include "api/product.h"
#include "driver/cache.h"

namespace raido::driver {

struct Unit {
  std::string text;  ///< C that is compiled as the whole source would be.
  /// If its object should be cached, the fingerprints of its tasks.
  std::vector<std::string> tasks;
};

struct Division {
  std::vector<Unit> units;  ///< None if the program is best compiled as it is.
  /// By their paths. They hold the tasks that no unit has.
  std::map<std::string, CacheEntry> cached_objects;
};

/// `identity` is all that decides the machine code, besides the program.
Division divide(const api::Generated& generated, const std::string& identity, int compilers);

/// Keeps the object file of a unit for later compilations, if it has `tasks`.
void remember(const Unit& unit, const std::string& object);

}  // namespace raido::driver
