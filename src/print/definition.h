#pragma once

#include <string>

namespace raido::print {

/// A function or a table, in C.
struct Definition {
  std::string name;
  std::string declaration;  ///< What other code needs of it. For a table, that is everything.
  std::string body;         ///< The rest, which is compiled only once.
  /// It is a task, a piece or a table. Those use no globals, so they tend to stay the same when
  /// other parts of the program change.
  bool stands_alone = false;
};

}  // namespace raido::print
